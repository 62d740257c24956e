//! Amounts, dates and times, in one form however they are written.

use super::numerals::{digits, number};
use super::term::Dimension::{self, *};
use super::term::{Kind, Term};
use crate::text::lexicon::{Forms, Key, Lexicon};
use crate::text::tokens::tokens;

#[derive(Clone, Copy)]
enum Unit {
    /// A multiple of the dimension's base unit.
    Of(Dimension, f64),
    /// Calendar months, which are no fixed number of days.
    Months(f64),
    Currency(char),
    Times(f64),
    MonthOfYear,
    DayOfMonth,
    /// Hours after midnight or noon.
    Clock(Option<f64>),
}

use Unit::{Clock, Currency, DayOfMonth, MonthOfYear, Months, Of, Times};

#[rustfmt::skip]
static UNITS: Lexicon<Unit, 512> = Lexicon::new(Forms::Stemmed, &[
    (Of(Time, 0.001), "ms millisecond 毫秒"), (Of(Time, 1.0), "s sec second 秒 秒钟"), (Of(Time, 60.0), "min minute 分钟"),
    (Of(Time, 3600.0), "h hr hrs hour 小时 个小时"), (Of(Time, 86400.0), "day 天"), (Of(Time, 604800.0), "week 周 个星期 星期"),
    (Months(1.0), "month 个月"), (Months(12.0), "year yr yrs 年 岁 周岁"),
    (Of(Length, 0.001), "mm millimeter millimetre 毫米"), (Of(Length, 0.01), "cm centimeter centimetre 厘米"),
    (Of(Length, 1.0), "m meter metre 米"), (Of(Length, 1000.0), "km kilometer kilometre 公里 千米"),
    (Of(Length, 1609.344), "mi mile 英里"), (Of(Length, 0.3048), "ft foot feet 英尺"), (Of(Length, 0.0254), "inch 英寸"),
    (Of(Mass, 0.001), "mg milligram 毫克"), (Of(Mass, 1.0), "g gram 克"), (Of(Mass, 500.0), "斤"),
    (Of(Mass, 1000.0), "kg kilo kilogram 公斤 千克"), (Of(Mass, 1e6), "tonne 吨"), (Of(Mass, 453.59237), "lb lbs 磅"),
    (Of(Data, 1.0), "byte 字节"), (Of(Data, 1024.0), "kb kib kilobyte"), (Of(Data, 1048576.0), "mb mib megabyte"),
    (Of(Data, 1073741824.0), "gb gib gigabyte"), (Of(Data, 1099511627776.0), "tb tib terabyte"),
    (Of(Share, 1.0), "% percent per_cent"),
    (Currency('$'), "usd dollar 美元"), (Currency('€'), "€ eur euro 欧元"), (Currency('£'), "gbp 英镑"),
    (Currency('¥'), "cny rmb yuan 元 块钱 元人民币"),
    (Times(1.0), "st nd rd th"), (Times(12.0), "dozen"), (Times(1000.0), "k"),
    (MonthOfYear, "月 月份"), (DayOfMonth, "日"),
    (Clock(Some(0.0)), "am a_._m"), (Clock(Some(12.0)), "pm p_._m"), (Clock(None), "o'clock 点 点钟"),
]);

/// What came just before a number and changes its reading.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Lead {
    #[default]
    None,
    Currency(char),
    Minus,
    Percent,
    Afternoon,
    Month,
}

pub(super) fn value(kind: Kind, amount: f64) -> Term {
    let class = match kind {
        Kind::Measure(dimension) => 8 + dimension as u64,
        Kind::Month => 1,
        Kind::Day => 2,
        Kind::Weekday => 3,
        Kind::Clock => 4,
        _ => 0,
    };
    // Rounding off the last bits makes 1.1 thousand equal 1,100.
    Term::new(Key::EMPTY.with(class).with(amount.to_bits().wrapping_add(4) >> 3).with(0), kind)
}

/// Reads the quantity that `text` starts with into `terms`, and returns its length.
pub(super) fn read(text: &str, lead: Lead, terms: &mut Vec<Term>) -> Option<usize> {
    if let Some(length) = numeric_date(text, terms) {
        return Some(length);
    }
    let (mut amount, mut end) = number(text)?;
    let minutes = text[end..]
        .strip_prefix(':')
        .and_then(digits)
        .filter(|&(_, length)| length == 2 && amount <= 24.0);
    end += minutes.map_or(0, |(_, length)| length + 1);
    let hyphen = usize::from(text[end..].starts_with('-'));
    let mut after = tokens(&text[end + hyphen..]);
    let unit = UNITS.longest(after.clone().map(|word| word.stem(&text[end + hyphen..])));
    // The 周 of 周一 begins a weekday.
    let is_weekday = |rest: &str| {
        rest.strip_prefix('周')
            .is_some_and(|day| day.starts_with(['一', '二', '三', '四', '五', '六', '日']))
    };
    let unit = unit.filter(|_| !is_weekday(text[end..].trim_start()));
    let unit_end =
        unit.and_then(|unit| after.nth(unit.words - 1)).map_or(end, |last| end + hyphen + last.end);
    amount *= if lead == Lead::Minus { -1.0 } else { 1.0 };
    let money = |amount, currency: char| {
        let term = value(Kind::Measure(Money), amount);
        Term { key: term.key.with(currency as u64), ..term }
    };
    let is_day = lead == Lead::Month && (1.0..=31.0).contains(&amount);
    let (term, end) = match (unit.map(|unit| unit.meaning), lead) {
        (Some(Clock(half)), _) if amount <= 24.0 => {
            let half = half.or((lead == Lead::Afternoon).then_some(12.0));
            let (han_minutes, length) = minutes_after_hour(&text[unit_end..]);
            let hour = half.map_or(amount, |half| amount % 12.0 + half);
            (
                value(
                    Kind::Clock,
                    hour * 60.0 + minutes.map_or(han_minutes, |(minutes, _)| minutes),
                ),
                unit_end + length,
            )
        }
        _ if let Some((minutes, _)) = minutes => {
            let hour = if lead == Lead::Afternoon { amount % 12.0 + 12.0 } else { amount };
            (value(Kind::Clock, hour * 60.0 + minutes), end)
        }
        (Some(Times(factor)), Lead::Currency(currency)) => {
            (money(amount * factor, currency), unit_end)
        }
        (Some(Of(Length, 1.0)), Lead::Currency(currency)) => {
            (money(amount * 1e6, currency), unit_end)
        }
        (Some(Currency(currency)), _) => (money(amount, currency), unit_end),
        (_, Lead::Currency(currency)) => (money(amount, currency), end),
        (_, Lead::Percent) => (value(Kind::Measure(Share), amount), end),
        (Some(MonthOfYear), _) => (value(Kind::Month, amount), unit_end),
        (Some(DayOfMonth | Times(1.0)), _) if is_day => (value(Kind::Day, amount), unit_end),
        _ if is_day => (
            value(Kind::Day, amount),
            end + if text[end..].starts_with('号') { '号'.len_utf8() } else { 0 },
        ),
        (Some(DayOfMonth), _) => (value(Kind::Measure(Time), amount * 86400.0), unit_end),
        // 2024年 is a date and 3年 a duration; "1990s" is a decade.
        (Some(Months(12.0)), _) if amount >= 1000.0 && text[end..unit_end].ends_with('年') => {
            (value(Kind::Number, amount), unit_end)
        }
        (Some(Of(Time, 1.0)), _) if end == 4 && unit_end == 5 => {
            (value(Kind::Number, amount + 0.5), unit_end)
        }
        (Some(Months(months)), _) => (value(Kind::Measure(Time), -amount * months), unit_end),
        (Some(Of(dimension, factor)), _) => {
            (value(Kind::Measure(dimension), amount * factor), unit_end)
        }
        (Some(Times(factor)), _) => (value(Kind::Number, amount * factor), unit_end),
        _ => (value(Kind::Number, amount), end),
    };
    terms.push(term);
    Some(end)
}

/// The 半 of 三点半, or the 十五分 of 三点十五分.
fn minutes_after_hour(text: &str) -> (f64, usize) {
    match number(text) {
        Some((minutes, length)) if text[length..].starts_with('分') => {
            (minutes, length + '分'.len_utf8())
        }
        _ if text.starts_with('半') => (30.0, '半'.len_utf8()),
        _ => (0.0, 0),
    }
}

/// `2024-03-05` or `2024/3/5`. Other orders are ambiguous, and are read as three numbers.
fn numeric_date(text: &str, terms: &mut Vec<Term>) -> Option<usize> {
    let (year, 4) = digits(text)? else { return None };
    let (month, month_length @ 1..=2) = digits(text[4..].strip_prefix(['-', '/'])?)? else {
        return None;
    };
    let (day, day_length @ 1..=2) = digits(text[5 + month_length..].strip_prefix(['-', '/'])?)?
    else {
        return None;
    };
    terms.extend([value(Kind::Number, year), value(Kind::Month, month), value(Kind::Day, day)]);
    Some(6 + month_length + day_length)
}

/// Puts a date that `terms` ends with in the order year, month, day.
pub(super) fn order_date(terms: &mut [Term]) {
    let day_for =
        |term: &Term| (1..=31).map(f64::from).find(|&day| value(Kind::Number, day).key == term.key);
    match terms {
        [.., before, month]
            if month.kind == Kind::Month
                && before.kind == Kind::Number
                && before.clause == month.clause =>
        {
            if let Some(day) = day_for(before) {
                (month.key, month.kind, before.key, before.kind) =
                    (value(Kind::Day, day).key, Kind::Day, month.key, Kind::Month);
            }
        }
        [.., month, day, year]
            if (month.kind, day.kind, year.kind) == (Kind::Month, Kind::Day, Kind::Number) =>
        {
            let first = *month;
            *month = Term { key: year.key, kind: Kind::Number, ..first };
            *year = Term {
                key: day.key,
                kind: Kind::Day,
                rank: year.rank,
                starts_phrase: false,
                ..first
            };
            *day = Term { rank: day.rank, starts_phrase: false, ..first };
        }
        _ => {}
    }
}
