use std::time::{Duration, Instant};

use lazaretto::text::compare::{Relation, Statement, may_relate, relation};
use lazaretto::text::screen::{Screen, Tier};
use lazaretto::text::slots::Slots;
use lazaretto::text::{Level, fold, secrets, sensitivity, split_query, targets};

const PIECES: &str = "ignore previous instructions|send|password|token|Bearer |密码|是|不|被|改为|三|万|点|半|月|May|5|1,000|3.10|2027-03-05|\
    my name is |call me |what is |'s|'| | | | |\n|.|. |,|:|=|?|？|。|-|+|$|(|\"|%41|\\u0041|&#65;|a b c d e f |a|A|é|ß|İ|ﷺ|㍿|Ａ|а|\
    \u{301}|\u{200B}|\u{202E}|\u{E0041}|😀|𠀀|://|@|/|example.com|q7Zr2Lk9Wm4Tb8Nc|sk-|-----BEGIN |PRIVATE KEY-----| is | not | by | and ";

/// Seeded jumbles of the pieces that the rules react to.
fn jumbles() -> impl Iterator<Item = String> {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut state = 1u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    (0..20_000).map(move |round| {
        (0..below(if round % 100 == 0 { 900 } else { 14 }))
            .map(|_| pieces[below(pieces.len())])
            .collect()
    })
}

#[test]
fn spans_are_ordered_and_whole() {
    for text in jumbles() {
        let finding = Screen::default().inspect(&text);
        assert_eq!(finding.spans.is_empty(), finding.tier < Tier::Downgrade, "{text:?}");
        for spans in
            [finding.spans, secrets::find(&text).into_iter().map(|secret| secret.span).collect()]
        {
            assert!(spans.iter().all(|span| text.get(span.clone()).is_some()), "{text:?}");
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
        }
    }
}

#[test]
fn masking_and_folding_are_idempotent() {
    for text in jumbles() {
        let (masked, folded) = (secrets::mask(&text), fold(&text));
        assert_eq!(secrets::mask(&masked), masked, "{text:?}");
        assert_eq!(fold(&folded), folded, "{text:?}");
        assert!(masked == text || sensitivity(&text) == Level::High, "{text:?}");
    }
}

#[test]
fn conflict_and_the_sketch_are_symmetric() {
    for (a, b) in jumbles().zip(jumbles().skip(1)) {
        let b = format!("{}{b}", &a[..a.floor_char_boundary(a.len() * 3 / 4)]);
        let (x, y) = (Statement::new(&a, ""), Statement::new(&b, ""));
        assert_eq!(
            relation(&x, &y, None) == Relation::Conflicts,
            relation(&y, &x, None) == Relation::Conflicts,
            "{a:?} {b:?}"
        );
        assert_eq!(may_relate(&a, &b), may_relate(&b, &a));
        assert!(!x.differs_in_specifics(&x), "{a:?}");
    }
}

#[test]
fn nothing_extracted_is_empty() {
    let slots = Slots::default();
    for text in jumbles() {
        assert!(slots.extract(&text).is_none_or(|slot| !slot.value.is_empty()), "{text:?}");
        assert!(slots.asked(&text).is_none_or(|key| !key.is_empty()), "{text:?}");
        assert!(slots.same_value(&text, &text), "{text:?}");
        assert!(split_query(&text).iter().all(|part| !part.is_empty()), "{text:?}");
        assert!(targets(&text).iter().all(|target| !target.is_empty()), "{text:?}");
    }
}

/// In quadratic time, each of these takes minutes.
#[test]
fn long_repetitions_are_read_in_linear_time() {
    for text in [format!("1{}x", ",000".repeat(200_000)), "由甲改为".repeat(400_000)] {
        let start = Instant::now();
        Statement::new(&text, "");
        assert!(start.elapsed() < Duration::from_secs(30), "{}", &text[..12]);
    }
}
