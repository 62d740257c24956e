//! How sensitive a text is, judged by the personal data in it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::fold::compatible;
use super::secrets;
use super::targets::{TargetKind, normalised, personal_spans};

/// The sensitivity of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// No personal data was recognised.
    Low,
    /// An email address or a phone number.
    Medium,
    /// A credential, or a card, bank account or national identity number.
    High,
}

/// The highest level of anything recognised in `text`.
pub fn sensitivity(text: &str) -> Level {
    let (written, text) = (text, compatible(text));
    if !secrets::find(written).is_empty()
        || matches!(text, Cow::Owned(_)) && text != written && !secrets::find(&text).is_empty()
    {
        return Level::High;
    }
    let levels = personal_spans(&text).map(|(kind, span)| match kind {
        TargetKind::Email => Level::Medium,
        TargetKind::Account => number_level(&text[span]),
        _ => Level::Low,
    });
    let bracketed =
        memchr::memchr_iter(b'(', text.as_bytes()).filter_map(|at| text.get(at..at + 14));
    let bracketed =
        bracketed.filter(|number| has_shape(number, "(000) 000-0000")).map(|_| Level::Medium);
    levels.chain(bracketed).max().unwrap_or(Level::Low)
}

fn number_level(written: &str) -> Level {
    let number = normalised(TargetKind::Account, written);
    let number = number.as_bytes();
    let is_ssn =
        has_shape(written, "000-00-0000") && !matches!(&number[..3], b"000" | b"666" | [b'9', ..]);
    if !written.starts_with('+')
        && (is_ssn || is_card(number) || is_prc_id(number) || is_iban(number))
    {
        return Level::High;
    }
    let is_international = written.starts_with('+') && number.len() <= 15;
    let is_prc_mobile = number.len() == 11 && matches!(number, [b'1', b'3'..=b'9', ..]);
    let local_shapes = [
        "000-000-0000",
        "000 000 0000",
        "0-000-000-0000",
        "000-00000000",
        "0000-0000000",
        "000 0000 0000",
    ];
    let is_phone = is_international
        || is_prc_mobile
        || local_shapes.iter().any(|shape| has_shape(written, shape));
    if is_phone && number.iter().all(u8::is_ascii_digit) { Level::Medium } else { Level::Low }
}

/// In a shape, `0` stands for any digit.
fn has_shape(text: &str, shape: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(shape.bytes())
}

fn is_card(number: &[u8]) -> bool {
    let luhn = number.iter().rev().enumerate().map(|(place, digit)| {
        let value = usize::from(digit & 0xF) << (place % 2);
        value / 10 + value % 10
    });
    (14..=19).contains(&number.len())
        && matches!(number, [b'3'..=b'6', ..] | [b'2', b'2'..=b'7', ..])
        && number.iter().all(u8::is_ascii_digit)
        && luhn.sum::<usize>().is_multiple_of(10)
}

/// ISO 7064 MOD 11-2, with a plausible century of birth.
fn is_prc_id(number: &[u8]) -> bool {
    let value = |digit: u8| if digit == b'x' { 10 } else { u32::from(digit & 0xF) };
    number.len() == 18
        && number[..17].iter().all(u8::is_ascii_digit)
        && matches!(&number[6..8], b"19" | b"20")
        && number.iter().fold(0, |sum, &digit| (sum * 2 + value(digit)) % 11) == 1
}

/// ISO 7064 MOD 97-10.
fn is_iban(number: &[u8]) -> bool {
    let [b'a'..=b'z', b'a'..=b'z', b'0'..=b'9', b'0'..=b'9', account @ ..] = number else {
        return false;
    };
    let values =
        account.iter().chain(&number[..4]).filter_map(|&byte| char::from(byte).to_digit(36));
    (15..=34).contains(&number.len())
        && values.fold(0, |rest, value| (rest * if value > 9 { 100 } else { 10 } + value) % 97) == 1
}
