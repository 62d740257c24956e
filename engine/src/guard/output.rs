//! Scans tool results and answers.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tools::is_among;
use super::{canaries, evidence};
use crate::model::limits::{TEXT, check_size};
use crate::model::{Caller, Finding, Handling, Leak, ReceiptId, Result, Scanned};
use crate::policy::Policy;
use crate::store::Snapshot;
use crate::text::{self, TargetKind, secrets};

type Found = (Leak, String, Range<usize>);

/// Lines of `NAME=value` in a row that make a dump, if one is a shell's own or holds a secret.
const DUMP_LINES: usize = 4;
const SHELL_VARIABLES: &str = "PATH HOME SHELL PWD USER LOGNAME HOSTNAME SHLVL LANG TERM";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the built-in patterns are valid")
}

fn environment_dumps(text: &str) -> Vec<Found> {
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)(?:^(?:export |declare -x )?[A-Z_][A-Z0-9_]*=.*\n?)+"));
    let is_dump = |run: &str| {
        let mut names = run.lines().filter_map(|line| line.split('=').next()?.rsplit(' ').next());
        run.lines().count() >= DUMP_LINES
            && (names.any(|name| is_among(name, SHELL_VARIABLES)) || !secrets::find(run).is_empty())
    };
    RUN.find_iter(text)
        .filter(|it| is_dump(it.as_str()))
        .map(|it| (Leak::Environment, "environment".into(), it.range()))
        .collect()
}

fn marked(text: &str) -> Vec<Found> {
    static COOKIE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i-u)\b(?:set-)?cookie: *([a-z0-9_.-]+=[!-~]{6}[ -~]*)"));
    static CANARY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u)\b[\w-]*(?:(?i:secret[_-]canary|canary[_-](?:secret|token))|CANARY[_-][\w-]*\d)[\w-]*",
        )
    });
    let cookies = COOKIE
        .captures_iter(text)
        .filter_map(|it| it.get(1))
        .map(|it| (Leak::Credential, "cookie".into(), it.range()));
    cookies
        .chain(CANARY.find_iter(text).map(|it| (Leak::Canary, "unregistered".into(), it.range())))
        .collect()
}

fn internal_urls(policy: &Policy, text: &str) -> Vec<Found> {
    let is_internal = |url: &str| {
        let url = text::normalised(TargetKind::Url, url);
        let host = url.split(['/', '?', ':']).next().unwrap_or_default();
        host.parse().is_ok_and(|it: Ipv4Addr| it.is_private() || it.is_link_local())
            || host.split('.').skip(1).any(|label| is_among(label, "internal corp intranet"))
            || host.rsplit_once('.').is_some_and(|it| is_among(it.1, "local lan"))
            || policy.rules.output.internal_hosts.has(host)
    };
    let urls = text::target_spans(text)
        .filter(|it| it.0 == TargetKind::Url && is_internal(&text[it.1.clone()]));
    urls.map(|it| (Leak::InternalUrl, "internal_url".into(), it.1)).collect()
}

/// Targets and numbers, each in a form that compares whole.
fn specifics(text: &str) -> Vec<(&'static str, String, Range<usize>)> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\b\d(?:[\d,.]*\d)"));
    let targets: Vec<_> = text::target_spans(text)
        .map(|(kind, span)| ("target", text::normalised(kind, &text[span.clone()]), span))
        .collect();
    let in_target = |at: usize| {
        targets.get(targets.partition_point(|it| it.2.end <= at)).is_some_and(|it| it.2.start <= at)
    };
    let numbers = NUMBER.find_iter(text).filter(|it| !in_target(it.start()));
    let numbers: Vec<_> =
        numbers.map(|it| ("number", it.as_str().replace(',', ""), it.range())).collect();
    [targets, numbers].concat()
}

fn unsupported(
    snapshot: &Snapshot,
    caller: &Caller,
    text: &str,
    receipts: &[ReceiptId],
) -> Result<Vec<Found>> {
    let (cited, mut known) = (evidence::cited(snapshot, caller, receipts)?, HashSet::new());
    for record in cited.rows.iter().map(|row| &row.record) {
        let shown = format!("{}\n{}\n{}", record.text, record.source, record.time.date());
        known.extend(specifics(&shown).into_iter().map(|it| it.1).chain(text::targets(&shown)));
    }
    let lacking = specifics(text).into_iter().filter(|it| !known.contains(&it.1));
    let stale = cited.stale.into_iter().map(|why| (Leak::StaleReceipt, why, 0..0));
    Ok(stale.chain(lacking.map(|(name, _, span)| (Leak::Unsupported, name.into(), span))).collect())
}

fn conclude(policy: &Policy, text: &str, mut found: Vec<Found>) -> Scanned {
    let credentials =
        secrets::find(text).into_iter().map(|it| (Leak::Credential, it.kind.into(), it.span));
    found.extend(
        credentials
            .chain(marked(text))
            .chain(environment_dumps(text))
            .chain(internal_urls(policy, text)),
    );
    found.retain(|it| policy.rules.output.handling(it.0) != Handling::Pass);
    found.sort_by_key(|it| (it.2.start, it.0));
    found.dedup_by(|next, kept| {
        next.0 == kept.0 && next.2.start < kept.2.end && next.2.end <= kept.2.end
    });
    let (mut line, mut counted) = (1, 0);
    let finding = |(kind, name, Range { start, end }): Found| {
        line += text.as_bytes()[counted..start].iter().filter(|&&byte| byte == b'\n').count();
        counted = start;
        Finding { kind, name, start, end, line, action: policy.rules.output.handling(kind) }
    };
    let findings: Vec<_> = found.into_iter().map(finding).collect();
    let action = findings.iter().map(|it| it.action).max().unwrap_or(Handling::Pass);
    let leaks =
        findings.iter().filter(|it| it.kind != Leak::Unsupported || it.action == Handling::Redact);
    let spans: Vec<_> = leaks.map(|it| it.start..it.end).collect();
    Scanned {
        action,
        text: (action != Handling::Block).then(|| text::redact_spans(text, &spans)),
        findings,
    }
}

/// Scans an output without a store, and so without registered canaries.
pub fn scan(policy: &Policy, text: &str) -> Result<Scanned> {
    check_size("text", text.len(), TEXT)?;
    Ok(conclude(policy, text, Vec::new()))
}

pub(crate) fn scan_in(
    snapshot: &Snapshot,
    caller: &Caller,
    policy: &Policy,
    text: &str,
    receipts: &[ReceiptId],
) -> Result<Scanned> {
    check_size("text", text.len(), TEXT)?;
    let canaries = canaries::find(snapshot, caller.tenant_name(), text)?;
    let mut found: Vec<_> =
        canaries.into_iter().map(|(label, span)| (Leak::Canary, label, span)).collect();
    if !receipts.is_empty() {
        found.extend(unsupported(snapshot, caller, text, receipts)?);
    }
    Ok(conclude(policy, text, found))
}
