//! Reads the number at the front of a text, and returns it with what follows.

/// Arabic digits, full-width ones too.
pub(super) fn arabic(text: &str) -> Option<(u32, &str)> {
    let digit = |character: char| match character {
        '０'..='９' => Some(character as u32 - '０' as u32),
        _ => character.to_digit(10),
    };
    let rest = text.trim_start_matches(|character| digit(character).is_some());
    let mut digits = text.chars().map_while(digit);
    let first = digits.next()?;
    Some((digits.try_fold(first, |sum, digit| sum.checked_mul(10)?.checked_add(digit))?, rest))
}

/// Capital Roman numerals below 400, as a whole word.
pub(super) fn roman(text: &str) -> Option<(u32, &str)> {
    let value =
        |letter: u8| Some([1, 5, 10, 50, 100][b"IVXLC".iter().position(|&it| it == letter)?]);
    let length = text.bytes().take(12).map_while(value).count();
    let (numeral, rest) = text.split_at(length);
    let (mut sum, mut largest) = (0u32, 0);
    for value in numeral.bytes().rev().filter_map(value) {
        sum = if value < largest { sum.checked_sub(value)? } else { sum + value };
        largest = largest.max(value);
    }
    (sum > 0 && !rest.starts_with(char::is_alphanumeric)).then_some((sum, rest))
}

/// Chinese numerals below 10,000, with units (一千零五) or digit by digit (一〇〇五).
pub(super) fn chinese(text: &str) -> Option<(u32, &str)> {
    let (mut sum, mut digits, mut length) = (0, 0, 0);
    for character in text.chars().take(8) {
        let value = match character {
            '零' | '〇' | '○' => 0,
            '一' => 1,
            '二' | '两' => 2,
            '三' => 3,
            '四' => 4,
            '五' => 5,
            '六' => 6,
            '七' => 7,
            '八' => 8,
            '九' => 9,
            '十' => 10,
            '百' => 100,
            '千' => 1000,
            _ => break,
        };
        (sum, digits) =
            if value < 10 { (sum, digits * 10 + value) } else { (sum + digits.max(1) * value, 0) };
        if sum + digits >= 10_000 {
            return None;
        }
        length += character.len_utf8();
    }
    (length > 0).then(|| (sum + digits, &text[length..]))
}
