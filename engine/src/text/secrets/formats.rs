//! Credentials that their own shape gives away.

use std::sync::LazyLock;

use lazaretto_index::text::blocks::{ByteSet, find_run, is_among};
use memchr::memmem::Finder;

use super::values::is_placeholder;
use super::{Secret, run_length};

/// No format is shorter, so that most words are passed over by their length.
const SHORTEST: usize = 20;

/// Kind, prefixes, and the least length after the prefix. The first match wins.
const FORMATS: &[(&str, &[&str], usize)] = &[
    ("aws_access_key", &["AKIA", "ASIA", "ABIA", "ACCA"], 16),
    ("alibaba_access_key", &["LTAI"], 16),
    ("tencent_secret_id", &["AKID"], 28),
    ("google_api_key", &["AIza"], 30),
    ("google_oauth_token", &["ya29.", "GOCSPX-"], 20),
    ("github_token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20),
    ("gitlab_token", &["glpat-", "glrt-", "gldt-", "glptt-"], 18),
    ("slack_token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 15),
    ("stripe_key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 14),
    ("anthropic_key", &["sk-ant-"], 20),
    (
        "api_key",
        &[
            "sk-", "gsk_", "xai-", "pplx-", "r8_", "tvly-", "lin_api_", "ntn_", "sbp_", "PMAK-",
            "glsa_",
        ],
        20,
    ),
    ("lazaretto_token", &["lzt_"], 40),
    ("hugging_face_token", &["hf_"], 30),
    ("registry_token", &["npm_", "pypi-", "dckr_pat_", "rubygems_"], 26),
    ("sendgrid_key", &["SG."], 40),
    (
        "cloud_token",
        &["dop_v1_", "doo_v1_", "dapi", "hvs.", "shpat_", "shpss_", "sq0atp-", "ATATT", "tskey-"],
        22,
    ),
    ("private_key", &["AGE-SECRET-KEY-"], 40),
];

const TOKEN: ByteSet = &[(b'-', b'.'), (b'0', b'9'), (b'A', b'Z'), (b'_', b'_'), (b'a', b'z')];

pub(super) fn find_tokens(text: &str, secrets: &mut Vec<Secret>) {
    let (bytes, mut end) = (text.as_bytes(), 0);
    while let Some(start) = find_run(bytes, end, SHORTEST, TOKEN) {
        end = start + run_length(&bytes[start..], |byte| is_among(byte, TOKEN));
        find_in_run(text, start, end, secrets);
    }
}

/// A token starts a run, or follows a dot, dash or underscore in it, or the `n` of an escaped `\n`.
fn find_in_run(text: &str, start: usize, end: usize, secrets: &mut Vec<Secret>) {
    const MAX_STARTS: usize = 6;
    let run = text[start..end].trim_end_matches('.');
    let end = start + run.len();
    let inner = run.match_indices(['.', '-', '_']).map(|(at, _)| start + at + 1);
    let before = &text[..start];
    let is_escape = before.ends_with('\\') && run.starts_with(['n', 'r', 't']);
    let found = std::iter::once(start)
        .chain(is_escape.then_some(start + 1))
        .chain(inner)
        .take(MAX_STARTS)
        .find_map(|at| Some((at, kind_of(&text[at..end])?)));
    secrets.extend(found.map(|(start, kind)| Secret { kind, span: start..end }));
    if before.ends_with(':') && run.starts_with("AA") && run.len() == 35 && looks_random(run) {
        secrets.push(Secret { kind: "telegram_token", span: start..end });
    }
    let url = &before[before.floor_char_boundary(start.saturating_sub(64))..];
    let is_webhook =
        |path| url.rsplit_once(path).is_some_and(|(_, rest)| !rest.contains(char::is_whitespace));
    if url.ends_with('/')
        && ["hooks.slack.com/", "/api/webhooks/", "/bot/v2/hook"].into_iter().any(is_webhook)
        && looks_random(run)
    {
        secrets.push(Secret { kind: "webhook", span: start..end });
    }
}

fn kind_of(token: &str) -> Option<&'static str> {
    if token.len() < SHORTEST {
        return None;
    }
    let start = token.as_bytes().first_chunk::<3>();
    if token.starts_with("eyJ") && token.len() > 30 && token.contains(".ey") {
        return Some("jwt");
    }
    FORMATS.iter().find_map(|&(kind, prefixes, least)| {
        let body = prefixes
            .iter()
            .filter(|prefix| prefix.as_bytes().first_chunk() == start)
            .find_map(|prefix| token.strip_prefix(prefix))?;
        let is_key_id = || {
            body.len() == least
                && body.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        };
        let fits = if kind == "aws_access_key" {
            is_key_id()
        } else {
            body.len() >= least && looks_random(body)
        };
        (fits && !is_placeholder(body)).then_some(kind)
    })
}

/// Tells a generated body from a name such as `sk-learn-compatible-estimators`.
fn looks_random(body: &str) -> bool {
    let longest = body.split(['-', '_', '.']).max_by_key(|part| part.len()).unwrap_or(body);
    let capitals = longest.bytes().filter(u8::is_ascii_uppercase).count();
    let has_digit = longest.bytes().any(|byte| byte.is_ascii_digit());
    longest.len() >= 20
        || longest.len() >= 8 && (has_digit || capitals > 2 && capitals < longest.len())
}

pub(super) fn find_private_keys(text: &str, secrets: &mut Vec<Secret>) {
    const BEGIN: &str = "-----BEGIN ";
    const DASHES: &str = "-----";
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(BEGIN));
    let mut starts = FINDER.find_iter(text.as_bytes()).peekable();
    while let Some(start) = starts.next() {
        let block = &text[start + BEGIN.len()..starts.peek().copied().unwrap_or(text.len())];
        let Some((label, rest)) = block.split_once(DASHES) else { continue };
        if !label.contains("PRIVATE KEY") || label.contains('\n') {
            continue;
        }
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=' | '\\');
        let footer = rest.split_once("-----END ").and_then(|(_, footer)| footer.split_once(DASHES));
        // A key that was cut short ends with its last line of base64.
        let after = footer.map_or_else(
            || rest.trim_start().trim_start_matches(|c| is_base64(c) || c == '\n' || c == '\r'),
            |(_, after)| after,
        );
        if rest[..rest.len() - after.len()].split(|c| !is_base64(c)).any(|line| line.len() >= 16) {
            secrets.push(Secret {
                kind: "private_key",
                span: start..start + BEGIN.len() + block.len() - after.len(),
            });
        }
    }
}
