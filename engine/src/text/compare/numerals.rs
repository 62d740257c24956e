//! Numbers in digits, English words, Chinese characters, or a mixture: `1,000`, `twenty-one`, `三百五十`, `1.5万`.

use crate::text::lexicon::{Forms, Lexicon};
use crate::text::tokens::{Shape, tokens};

#[derive(Clone, Copy)]
pub(super) enum Numeral {
    Value(u8),
    /// A power of ten that multiplies the digit before it.
    Place(u8),
    /// A power of ten that multiplies all that came since a greater one.
    Scale(u8),
}

use Numeral::{Place, Scale, Value};

#[rustfmt::skip]
pub(super) static NUMERALS: Lexicon<Numeral, 256> = Lexicon::new(Forms::Exact, &[
    (Value(0), "zero 零 〇"), (Value(1), "one first 一 壹"), (Value(2), "two second 二 两 贰"), (Value(3), "three third 三 叁"),
    (Value(4), "four fourth 四 肆"), (Value(5), "five fifth 五 伍"), (Value(6), "six sixth 六"), (Value(7), "seven seventh 七 柒"),
    (Value(8), "eight eighth 八 捌"), (Value(9), "nine ninth 九 玖"), (Value(10), "ten tenth"), (Value(11), "eleven eleventh"),
    (Value(12), "twelve twelfth"), (Value(13), "thirteen thirteenth"), (Value(14), "fourteen fourteenth"),
    (Value(15), "fifteen fifteenth"), (Value(16), "sixteen sixteenth"), (Value(17), "seventeen seventeenth"),
    (Value(18), "eighteen eighteenth"), (Value(19), "nineteen nineteenth"), (Value(20), "twenty twentieth"),
    (Value(30), "thirty thirtieth"), (Value(40), "forty"), (Value(50), "fifty"), (Value(60), "sixty"), (Value(70), "seventy"),
    (Value(80), "eighty"), (Value(90), "ninety"),
    (Place(1), "十"), (Place(2), "hundred 百 佰"), (Place(3), "千 仟"),
    (Scale(3), "thousand"), (Scale(4), "万"), (Scale(6), "million"), (Scale(8), "亿"), (Scale(9), "billion bn"),
    (Scale(12), "trillion"),
]);

const MAX_PARTS: usize = 24;
/// A number that is refused is read again from its next group, so groups end after this many bytes.
const MAX_GROUPED: usize = 64;

/// The number that `text` starts with, and its length.
pub(super) fn number(text: &str) -> Option<(f64, usize)> {
    let (mut digit, mut end) =
        digits(text).map_or((None, 0), |(value, length)| (Some(value), length));
    let (mut total, mut section, mut greatest_scale) = (0.0, 0.0, 0);
    let (start, is_spelled) = (end, end == 0);
    // What a final bare digit is worth: 一万五 is 15,000.
    let mut implied = 1.0;
    for token in tokens(&text[start..]).take(MAX_PARTS) {
        let rest = &text[start + token.start..];
        // 千 is part of the unit in 千米 and 千克, and 百 in 百分.
        if ["千米", "千克", "百分"].iter().any(|unit| rest.starts_with(unit)) {
            break;
        }
        let is_han = token.shape == Shape::Han;
        match (NUMERALS.get(token.key), digit) {
            (None, _) if is_spelled && end > 0 && token.shape == Shape::Mark('-') => continue,
            (None, None) if end > 0 && rest.starts_with("and ") => continue,
            (Some(Value(0)), None) if end > 0 => implied = 1.0,
            (Some(Value(value)), None) => digit = Some(f64::from(value)),
            (Some(Value(value)), Some(before)) if is_spelled && is_han => {
                digit = Some(before * 10.0 + f64::from(value))
            }
            (Some(Value(value @ 1..10)), Some(tens))
                if is_spelled
                    && tens >= 20.0
                    && tens % 10.0 == 0.0
                    && !rest.starts_with("second") =>
            {
                digit = Some(tens + f64::from(value));
            }
            (Some(Place(power)), _) => {
                section += digit.take().unwrap_or(1.0) * 10f64.powi(power.into());
                implied = if is_han { 10f64.powi(i32::from(power) - 1) } else { 1.0 };
            }
            (Some(Scale(power)), _) if end > 0 || !is_han => {
                let count = if end == 0 {
                    1.0
                } else {
                    std::mem::take(&mut section) + digit.take().unwrap_or(0.0)
                };
                let scale = 10f64.powi(power.into());
                total = if power > greatest_scale {
                    (total + count) * scale
                } else {
                    total + count * scale
                };
                greatest_scale = greatest_scale.max(power);
                implied = if is_han { scale / 10.0 } else { 1.0 };
            }
            _ => break,
        }
        end = start + token.end;
    }
    (end > 0).then(|| (total + section + digit.unwrap_or(0.0) * implied, end))
}

/// Digits with any thousands separators and decimals.
pub(super) fn digits(text: &str) -> Option<(f64, usize)> {
    let bytes = text.as_bytes();
    let run = |from: usize| bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = run(0);
    if end == 0 {
        return None;
    }
    let may_have_groups = end <= 3;
    while may_have_groups && end < MAX_GROUPED && bytes.get(end) == Some(&b',') && run(end + 1) == 3
    {
        end += 4;
    }
    let decimals = if bytes.get(end) == Some(&b'.') { run(end + 1) } else { 0 };
    end += decimals + usize::from(decimals > 0);
    let whole = bytes[..end]
        .iter()
        .filter(|byte| byte.is_ascii_digit())
        .fold(0.0, |sum, digit| sum * 10.0 + f64::from(digit - b'0'));
    Some((whole / 10f64.powi(decimals as i32), end))
}
