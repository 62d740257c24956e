//! Tells a real value from a placeholder or a piece of code.

const PLACEHOLDER_PARTS: [&str; 17] = [
    "xxxx",
    "your",
    "example",
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "redacted",
    "masked",
    "dummy",
    "...",
    "***",
    "_here",
    "-here",
    "replace",
    "insert",
    "todo",
];

pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_template = value.starts_with(['<', '{', '[', '('])
        || ["${", "$(", "{{", "%(", "%s"].iter().any(|part| value.contains(part));
    let is_variable = value
        .strip_prefix(['$', '%'])
        .is_some_and(|name| name.trim_end_matches('%').bytes().all(is_name_byte));
    is_template
        || is_variable
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
        || matches!(
            &*lower,
            "password"
                | "passwd"
                | "pass"
                | "pwd"
                | "secret"
                | "token"
                | "string"
                | "null"
                | "none"
        )
        || value.bytes().all(|byte| matches!(byte, b'x' | b'X' | b'*' | b'#' | b'.' | b'-'))
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// Whether `value` is an expression, a path or the name of a variable.
pub(super) fn is_code(value: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| is_name_byte(byte) || byte.is_ascii_digit());
    let is_one_case = !value.bytes().any(|byte| byte.is_ascii_lowercase())
        || !value.bytes().any(|byte| byte.is_ascii_uppercase());
    let few_digits = value.bytes().filter(u8::is_ascii_digit).count() <= 2;
    let is_call = value
        .split_once(['(', '[', '<'])
        .is_some_and(|(callee, _)| callee.split(['.', '!']).all(is_name) && few_digits);
    is_call
        || ["/", "./", "~/", "&", "*", "--", ":", "="].iter().any(|start| value.starts_with(start))
            && few_digits
        || ["://", "::", "->"].iter().any(|part| value.contains(part))
        || few_digits
            && (value.contains('.') || value.contains('_') && is_one_case)
            && value.split('.').all(is_name)
}

/// Whether `value` has what words lack: a digit, a symbol, or capitals scattered through it.
pub(super) fn is_unlike_a_word(value: &str) -> bool {
    let turns = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    value
        .trim_end_matches(['!', '?'])
        .bytes()
        .any(|byte| byte.is_ascii_digit() || b"!@#$%^&*+".contains(&byte))
        || turns.count() * 5 > value.len()
}
