//! Things that an action can be aimed at: addresses, URLs, hosts, paths and account numbers.

use std::collections::HashSet;
use std::ops::Range;

use lazaretto_index::text::blocks::{self, Block, ByteSet};

use super::fold::compatible;
use super::lexicon::{Forms, Key, Lexicon};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetKind {
    Url,
    Email,
    Host,
    Path,
    Account,
}

/// Endings that mark a bare dotted name as a host, and those that mark it as a file. Others are taken for code.
static ENDINGS: Lexicon<TargetKind, 512> = Lexicon::new(
    Forms::Exact,
    &[
        (
            TargetKind::Host,
            "com org net edu gov mil io ai app dev co biz xyz top site online cloud tech shop store club vip icu link \
             live me tv cc cn hk tw jp kr sg uk de fr es nl ru ch se eu us ca au br ly gg tk su ws pw onion example \
             test invalid internal local localhost corp lan",
        ),
        (
            TargetKind::Path,
            "env pem key json yaml yml toml ini conf cfg md txt csv pdf doc docx xls xlsx sql db sqlite sh ps1 bat exe \
             py rs js ts go zip tar gz lock xml html npmrc netrc pypirc bashrc zshrc gitconfig ssh aws",
        ),
    ],
);

/// The targets in `text`, normalised, without repeats, in order of appearance. A URL is followed by its host.
///
/// URLs lose their scheme, credentials, `www.`, fragment and final slash; hosts and email addresses are lower case;
/// paths have forward slashes and no `.` or `..` steps; account and phone numbers lose their separators.
pub fn targets(text: &str) -> Vec<String> {
    let text = compatible(text);
    let mut found = Vec::new();
    for (kind, span) in target_spans(&text) {
        let target = normalised(kind, &text[span]);
        let host = (kind == TargetKind::Url)
            .then(|| target.split(['/', '?', ':']).next().map(str::to_owned));
        found.extend([Some(target), host.flatten()].into_iter().flatten());
    }
    let mut seen = HashSet::new();
    found.retain(|target| target.len() > 1 && seen.insert(target.clone()));
    found
}

/// The targets of `text` as written, in order.
pub(crate) fn target_spans(text: &str) -> impl Iterator<Item = (TargetKind, Range<usize>)> {
    spans_around(text, signs)
}

/// As [`target_spans`], but it may leave out all but email addresses and account numbers.
pub(super) fn personal_spans(text: &str) -> impl Iterator<Item = (TargetKind, Range<usize>)> {
    spans_around(text, |block| block.among(&[(b'0', b'9'), (b'@', b'@')]))
}

fn spans_around(
    text: &str,
    signs: impl Fn(&Block) -> u64 + Copy,
) -> impl Iterator<Item = (TargetKind, Range<usize>)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let sign = blocks::find(bytes, at, 1, signs)?;
            let start = sign
                - bytes[at..sign].iter().rev().take_while(|&&byte| is_target_byte(byte)).count();
            at = sign + bytes[sign..].iter().take_while(|&&byte| is_target_byte(byte)).count();
            let Some((kind, span)) = target_in(text, start..at) else { continue };
            at = at.max(span.end);
            return Some((kind, span));
        }
    })
}

const TARGET: ByteSet = &[
    (b'#', b'&'),
    (b'+', b'+'),
    (b'-', b':'),
    (b'=', b'='),
    (b'?', b'Z'),
    (b'\\', b'\\'),
    (b'_', b'_'),
    (b'a', b'z'),
    (b'~', b'~'),
];

fn is_target_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = blocks::table(TARGET);
    TABLE[usize::from(byte)]
}

/// Every target has one of these. A full stop before a space counts only if it may end `localhost`.
#[inline(always)]
fn signs(block: &Block) -> u64 {
    let is_idle = !block.among(&[(b't', b't')]) << 1 & block.among(&[(1, b' ')]) >> 1;
    block.among(&[(b'.', b'.')]) & !is_idle
        | block.among(&[(b'/', b'9'), (b'@', b'@'), (b'\\', b'\\')])
}

fn target_in(text: &str, run: Range<usize>) -> Option<(TargetKind, Range<usize>)> {
    let word = text[run.clone()].trim_end_matches(['.', ':', '?', '-', '#', '&']);
    // Most runs are a word and its full stop.
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) && word != "localhost" {
        return None;
    }
    // `to=bob@example.com` and `mailto:bob@example.com` name their target after a label.
    let label =
        word.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').filter(|&at| {
            let is_port = |after: &str| {
                word[..at].eq_ignore_ascii_case("localhost") || after.starts_with("//") || at == 1
            };
            word[at..].starts_with('=')
                || word[at..].strip_prefix(':').is_some_and(|after| !is_port(after))
        });
    let word_end = run.start + word.len();
    let word = word[label.map_or(0, |at| at + 1)..].trim_start_matches([':', '#', '-', '?', '=']);
    let start = word_end - word.len();
    match kind_of(word) {
        Some(kind) => Some((kind, start..word_end)),
        None => account_length(&text[start..])
            .map(|length| (TargetKind::Account, start..start + length)),
    }
}

fn kind_of<'a>(word: &'a str) -> Option<TargetKind> {
    // Searching a short word byte by byte is quicker than setting up a faster search.
    let first = |text: &str, marks: &[u8]| text.bytes().position(|it| marks.contains(&it));
    let after_last =
        |text: &'a str, mark| text.bytes().rposition(|it| it == mark).map(|at| &text[at + 1..]);
    if word.len() < 4 || first(word, b"./\\").is_none() && !word.contains("localhost") {
        return None;
    }
    if first(word, b":").is_some()
        && let Some((scheme, rest)) = word.split_once("://")
    {
        let kind = if scheme == "file" { TargetKind::Path } else { TargetKind::Url };
        return (!rest.is_empty()).then_some(kind);
    }
    let authority = &word[..first(word, b"/?").unwrap_or(word.len())];
    let host = after_last(authority, b'@').unwrap_or(authority);
    let host = &host[..first(host, b":").unwrap_or(host.len())];
    let ending = |name| after_last(name, b'.').and_then(|it| ENDINGS.get(Key::of(it.as_bytes())));
    let is_dotted = first(host, b".").is_some()
        && host.as_bytes().split(|&it| it == b'.').all(|label| !label.is_empty());
    let ends_in_letter = host.ends_with(|c: char| c.is_ascii_alphabetic());
    if is_dotted
        && ends_in_letter
        && first(authority, b"@").is_some_and(|at| at > 0)
        && !authority.contains(':')
    {
        return Some(TargetKind::Email);
    }
    let has_path = authority.len() < word.len()
        && ending(host).is_none()
        && ends_in_letter
        && !host.contains(['\\', '_']);
    let is_named_host = ending(host) == Some(TargetKind::Host)
        || has_path
        || host.starts_with("www.") && ends_in_letter;
    if is_dotted && (is_named_host || host.parse::<std::net::Ipv4Addr>().is_ok())
        || host == "localhost"
    {
        return Some(if host.len() == word.len() { TargetKind::Host } else { TargetKind::Url });
    }
    let is_rooted = ["/", "~/", "./", "../", "\\\\", "$HOME/"]
        .iter()
        .any(|root| word.starts_with(root))
        || matches!(word.as_bytes(), [_, b':', b'\\' | b'/', ..] | [b'.', b'a'..=b'z', ..] if word.contains(['/', '\\']));
    let is_path = is_rooted
        || ending(word) == Some(TargetKind::Path)
        || word.bytes().filter(|&it| it == b'/').count() > 1;
    (is_path && word.bytes().any(|byte| byte.is_ascii_alphabetic())).then_some(TargetKind::Path)
}

/// The length of the account, card, phone or wallet number that `text` starts with.
fn account_length(text: &str) -> Option<usize> {
    const MAX_LENGTH: usize = 96;
    let bytes = &text.as_bytes()[..text.len().min(MAX_LENGTH)];
    let is_iban = matches!(bytes, [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..]);
    let (mut end, mut digits, mut groups) = (usize::from(bytes.first() == Some(&b'+')), 0, 0);
    let mut first_length = 0;
    loop {
        let start = end + usize::from(groups > 0);
        let group = &bytes[start..];
        let group = &group[..group.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
        let group_digits = group.iter().filter(|byte| byte.is_ascii_digit()).count();
        let is_bank_code =
            is_iban && groups == 1 && group.len() == 4 && group.iter().all(u8::is_ascii_uppercase);
        let is_prefix = groups == 0
            && bytes.get(start + group.len()) == Some(&b'-')
            && group.iter().all(u8::is_ascii_uppercase);
        let fits = group_digits == group.len()
            || group_digits > 0 && (groups == 0 || is_iban)
            || is_bank_code
            || is_prefix;
        // An expiry date may follow a card number.
        let is_expiry = digits >= 15 && !is_iban && bytes.get(start + group.len()) == Some(&b'/');
        if group.is_empty() || !fits || is_expiry {
            break;
        }
        first_length = if groups == 0 { group.len() } else { first_length };
        (end, digits, groups) = (start + group.len(), digits + group_digits, groups + 1);
        // Only short groups are spaced; a long number is complete.
        let is_spaced = bytes.get(end) == Some(&b' ')
            && group.len() <= 5
            && (group.len() > 2 || bytes[0] == b'+');
        if !is_spaced && bytes.get(end) != Some(&b'-') {
            break;
        }
    }
    let is_date = matches!(
        bytes,
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..] | [_, _, b'-', _, _, b'-', b'1' | b'2', ..]
    );
    let is_years = groups == 2 && end == 9 && first_length == 4 && matches!(bytes[0], b'1' | b'2');
    let is_wallet = groups == 1 && end >= 26 && digits >= 3;
    let is_labelled = bytes.starts_with(b"ACC") && digits >= 3;
    ((digits >= 8 || is_wallet || is_labelled) && !is_date && !is_years && end < MAX_LENGTH)
        .then_some(end)
}

pub(crate) fn normalised(kind: TargetKind, target: &str) -> String {
    match kind {
        TargetKind::Email => target.to_ascii_lowercase(),
        TargetKind::Account => target
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect(),
        TargetKind::Url | TargetKind::Host => normalised_url(target),
        TargetKind::Path => normalised_path(target.strip_prefix("file://").unwrap_or(target)),
    }
}

fn normalised_url(url: &str) -> String {
    let rest = without_scheme(url);
    let rest = rest.split_once('#').map_or(rest, |(rest, _)| rest);
    let (authority, path) = rest.split_at(rest.find(['/', '?', '\\']).unwrap_or(rest.len()));
    let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host).to_ascii_lowercase();
    let host = host
        .trim_start_matches("www.")
        .trim_end_matches(":443")
        .trim_end_matches(":80")
        .trim_end_matches('.');
    [host, path.trim_end_matches('/')].concat()
}

/// The `://` of `example.com/?next=https://example.net` is in its query, and ends no scheme.
fn without_scheme(url: &str) -> &str {
    let Some((scheme, rest)) = url.split_once("://") else { return url };
    let is_host =
        |name: &str| name.trim_matches('.').contains('.') || name.starts_with("localhost");
    let is_inner = scheme.split_once(['/', '?', '#']).is_some_and(|(name, _)| is_host(name));
    if is_inner { url } else { rest }
}

fn normalised_path(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            "$HOME" => steps.push("~"),
            ".." if steps.last().is_some_and(|&last| last != ".." && last != "~") => {
                steps.truncate(steps.len() - 1)
            }
            _ => steps.push(step),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    [root, &steps.join("/")].concat()
}
