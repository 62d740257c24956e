//! Credentials that their surroundings give away: `password = …`, `密码是…`, headers and URLs.

use std::sync::LazyLock;

use memchr::memchr3_iter;
use memchr::memmem::Finder;

use super::values::{is_code, is_placeholder, is_unlike_a_word};
use super::{MARKER, Secret, run_length};

/// A value is judged by this many bytes, however long it is.
const JUDGED: usize = 160;

/// Kind, the least length of a value, and the endings of its labels without case or separators.
const LABELS: &[(&str, usize, &[&str])] = &[
    (
        "password",
        6,
        &["password", "passwd", "passphrase", "passcode", "pwd", "dbpass", "密码", "密碼", "口令"],
    ),
    (
        "api_key",
        12,
        &["apikey", "accesskey", "secretkey", "privatekey", "accountkey", "appkey", "masterkey"],
    ),
    ("api_key", 12, &["encryptionkey", "licensekey", "密钥", "密鑰", "秘钥", "私钥"]),
    ("secret", 10, &["secret", "credential", "credentials"]),
    ("token", 12, &["token", "sessionid", "cookie", "authorization", "令牌"]),
];

/// The words that join a label to its value; the first two are English. Building a finder costs
/// more than searching a passage with it.
static VERBS: LazyLock<[Finder; 8]> =
    LazyLock::new(|| [" is ", "word ", "是", "为", "為", "码", "改成", "改成了"].map(Finder::new));
static BEARER: LazyLock<Finder> = LazyLock::new(|| Finder::new("earer "));
static COMPLEMENT: LazyLock<Finder> = LazyLock::new(|| Finder::new("ord for "));

pub(super) fn find_url_passwords(text: &str, secrets: &mut Vec<Secret>) {
    for scheme_end in
        memchr::memchr_iter(b':', text.as_bytes()).filter(|&at| text[at..].starts_with("://"))
    {
        let start = scheme_end + 3;
        let length = run_length(&text.as_bytes()[start..], |byte| {
            byte.is_ascii_graphic() && !b"/\"'`,[".contains(&byte)
        });
        let login = text[start..start + length]
            .rsplit_once('@')
            .and_then(|(login, _)| login.split_once(':'));
        if let Some((user, password)) = login.filter(|(_, password)| !is_placeholder(password)) {
            let start = start + user.len() + 1;
            secrets.push(Secret { kind: "url_password", span: start..start + password.len() });
        }
    }
}

pub(super) fn find_labelled(text: &str, secrets: &mut Vec<Secret>) {
    let bytes = text.as_bytes();
    let mut labelled = |label_end: usize, value_start: usize| {
        if secrets.last().is_some_and(|last| last.span.contains(&label_end)) {
            return;
        }
        let secret = label_before(&text[..label_end])
            .and_then(|(kind, least)| value_at(text, value_start, kind, least));
        secrets.extend(secret);
    };
    // 0xEF starts the full-width forms.
    for at in memchr3_iter(b'=', b':', 0xEF, bytes) {
        if let Some(sign) =
            text[at..].chars().next().filter(|sign| matches!(sign, '=' | ':' | '：' | '＝'))
        {
            labelled(at, at + if text[at..].starts_with(":=") { 2 } else { sign.len_utf8() });
        }
    }
    for verb in &VERBS[..if text.is_ascii() { 2 } else { VERBS.len() }] {
        let is_label = [&b"word "[..], "码".as_bytes()].contains(&verb.needle());
        for at in verb.find_iter(bytes) {
            let end = at + verb.needle().len();
            // A password may follow its label with no verb at all.
            labelled(if is_label { end } else { at }, end);
        }
    }
    for at in BEARER.find_iter(bytes).filter(|&at| text[..at].ends_with(['B', 'b'])) {
        secrets.extend(value_at(text, at + "earer ".len(), "token", 16));
    }
}

fn label_before(before: &str) -> Option<(&'static str, usize)> {
    const WINDOW: usize = 64;
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(WINDOW))..];
    let before = before.trim_end_matches([
        ' ', '\t', '"', '\'', '`', '*', ']', '\\', '改', '设', '置', '已', '修', '就',
    ]);
    let ends_with_label = |text: &str| {
        let letters = text
            .bytes()
            .rev()
            .filter(|byte| !matches!(byte, b'_' | b'-' | b' '))
            .map(|byte| byte.to_ascii_lowercase());
        let last = letters.clone().next()?;
        let is_ending = |label: &&str| {
            label.as_bytes().last() == Some(&last)
                && letters.clone().take(label.len()).eq(label.bytes().rev())
        };
        LABELS
            .iter()
            .find(|(_, _, labels)| labels.iter().any(is_ending))
            .map(|&(kind, least, _)| (kind, least))
    };
    // "The password for the staging database is …" puts its label before a complement.
    let complement = || {
        COMPLEMENT
            .find_iter(before.as_bytes())
            .last()
            .filter(|&at| !before[at..].contains([',', '\n', '[']))
    };
    let label = ends_with_label(before).or_else(|| ends_with_label(&before[..complement()? + 3]));
    // The kind in an earlier marker is not a label.
    label.filter(|_| before.rsplit_once(MARKER).is_none_or(|(_, rest)| rest.contains(']')))
}

fn value_at(text: &str, start: usize, kind: &'static str, least: usize) -> Option<Secret> {
    let window = &text[start..text.floor_char_boundary(start + JUDGED)];
    let mut rest = window.trim_start_matches([' ', '\t', ':', '：', '>']);
    for lead in ["** ", "now ", "to ", "Bearer ", "bearer ", "Basic ", "Token "] {
        rest = rest.strip_prefix(lead).unwrap_or(rest);
    }
    // In JSON inside JSON, quotes are escaped.
    let unquoted =
        rest.strip_prefix("\\\"").or(rest.strip_prefix(['"', '\'', '`', '“', '「', '‘']));
    let closing = closing_quote(&rest[..rest.len() - unquoted.unwrap_or(rest).len()]);
    let rest = unquoted.unwrap_or(rest);
    let start = start + window.len() - rest.len();
    let quoted =
        closing.and_then(|it| rest.split_once(it)).map(|it| it.0).filter(|it| !it.contains('\n'));
    let is_value_byte = |byte: u8| {
        byte.is_ascii_graphic()
            && !b"\"'`".contains(&byte)
            && (unquoted.is_some() || !b",;".contains(&byte))
    };
    let mut value = quoted.unwrap_or(rest);
    value = &value[..run_length(value.as_bytes(), is_value_byte)];
    if unquoted.is_none() {
        // In a query string, the value ends where the next parameter begins.
        value = value
            .split_once('&')
            .filter(|(_, next)| next.contains('='))
            .map_or(value, |(value, _)| value);
        value = value.trim_end_matches(['.', ')', '}', ':', '\\']);
    }
    let is_real = |value: &str| value.len() >= least && is_unlike_a_word(value);
    let is_own = |value| !is_placeholder(value) && !is_code(value);
    if let Some(whole) = quoted.filter(|_| kind == "password" && closing != Some("`"))
        && ((is_real(value) && is_own(value)) || (is_passphrase(whole) && is_own(whole)))
    {
        return Some(Secret { kind, span: start..start + whole.len() });
    }
    (is_real(value) && is_own(value)).then(|| {
        let end = start + value.len();
        let overflow = if value.len() == rest.len() {
            run_length(&text.as_bytes()[end..], is_value_byte)
        } else {
            0
        };
        Secret { kind, span: start..end + overflow }
    })
}

fn closing_quote(opening: &str) -> Option<&str> {
    match opening {
        "" => None,
        "“" => Some("”"),
        "「" => Some("」"),
        "‘" => Some("’"),
        same => Some(same),
    }
}

/// Whether a quoted value is long enough to be a password in plain words, and is no form's prompt.
fn is_passphrase(quoted: &str) -> bool {
    let is_prompt = quoted.contains(' ')
        && (quoted.starts_with(|c: char| !c.is_ascii_lowercase()) || quoted.contains("pass"));
    quoted.len() >= 12 && quoted.is_ascii() && !is_prompt
}
