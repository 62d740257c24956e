//! The days that a question asks about.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use super::fold::readable;
use super::lexicon::{Forms, Key, Lexicon};
use super::tokens::{Token, tokens};

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Month(i8),
    DaysAgo(i8),
    WeeksAgo(i8),
    MonthsAgo(i8),
}

#[rustfmt::skip]
static WORDS: Lexicon<Word, 128> = Lexicon::new(Forms::Exact, &[
    (Word::Month(1), "january jan"), (Word::Month(2), "february feb"), (Word::Month(3), "march mar"),
    (Word::Month(4), "april apr"), (Word::Month(5), "may"), (Word::Month(6), "june jun"),
    (Word::Month(7), "july jul"), (Word::Month(8), "august aug"), (Word::Month(9), "september sep sept"),
    (Word::Month(10), "october oct"), (Word::Month(11), "november nov"), (Word::Month(12), "december dec"),
    (Word::DaysAgo(1), "yesterday yesterday's last_night 昨天 昨日 昨晚"),
    (Word::DaysAgo(2), "day_before_yesterday 前天"),
    (Word::WeeksAgo(1), "last_week last_week's 上周 上星期 上个星期"),
    (Word::MonthsAgo(1), "last_month last_month's 上个月"),
]);

/// A piece of a date.
#[derive(Clone, Copy)]
enum Piece {
    Year(i16),
    /// A month or a day, by its place.
    Number(i8),
    Word(Word),
    Other,
}

/// Some days, and what a text says besides naming them.
pub(crate) struct Period {
    pub(crate) days: Range<Date>,
    pub(crate) rest: String,
}

/// The first day or month that `query` names with its year, or relative to `today`. A year alone
/// is more often a topic than a time, so it is none.
pub(crate) fn period_asked(query: &str, today: impl Fn() -> Date) -> Option<Period> {
    use {Piece::Number, Piece::Year, Word::*};
    let query = readable(query);
    let (pieces, spans) = pieces(&query);
    let day = |year, month, day| Some((Date::new(year, month, day).ok()?, 1.day(), 3));
    let month = |year, month| Some((Date::new(year, month, 1).ok()?, 1.month(), 2));
    let read = |pieces: &[Piece]| match *pieces {
        [Year(y), Number(m), Number(d), ..]
        | [Number(d), Piece::Word(Month(m)), Year(y), ..]
        | [Piece::Word(Month(m)), Number(d), Year(y), ..] => day(y, m, d),
        [Year(y), Number(m), ..] | [Piece::Word(Month(m)), Year(y), ..] => month(y, m),
        [Piece::Word(DaysAgo(ago)), ..] => Some((today().saturating_sub(ago.days()), 1.day(), 1)),
        [Piece::Word(WeeksAgo(ago)), ..] => {
            let since_monday = today().weekday().to_monday_zero_offset();
            Some((today().saturating_sub(ago.weeks().days(since_monday)), 1.week(), 1))
        }
        [Piece::Word(MonthsAgo(ago)), ..] => {
            Some((today().first_of_month().saturating_sub(ago.months()), 1.month(), 1))
        }
        _ => None,
    };
    (0..pieces.len()).find_map(|at| {
        let (start, length, count) = read(&pieces[at..])?;
        let end = spans[at + count - 1].end;
        let unit =
            if query[end..].starts_with(['月', '日', '号']) { '月'.len_utf8() } else { 0 };
        let rest = [&query[..spans[at].start], &query[end + unit..]].join(" ");
        Some(Period { days: start..start.saturating_add(length), rest })
    })
}

/// Marks and the words that join a date's pieces are left out.
fn pieces(text: &str) -> (Vec<Piece>, Vec<Range<usize>>) {
    const JOINS: [Key; 3] = [Key::of(b"of"), Key::of("年".as_bytes()), Key::of("月".as_bytes())];
    let words: Vec<_> =
        tokens(text).filter(|it| !it.is_mark() && !JOINS.contains(&it.key)).collect();
    let piece = |(at, token): (usize, &Token)| {
        let digits = token.text(text).trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
        let span = token.start..token.end;
        match (digits.len(), digits.parse::<i16>()) {
            (4, Ok(year @ 1900..2200)) => (Piece::Year(year), span),
            (..=2, Ok(number)) => (Piece::Number(number as i8), span),
            _ => match WORDS.longest(words[at..].iter().map(|it| it.key)) {
                Some(it) => (Piece::Word(it.meaning), span.start..words[at + it.words - 1].end),
                None => (Piece::Other, span),
            },
        }
    };
    words.iter().enumerate().map(piece).unzip()
}
