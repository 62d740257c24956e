use std::collections::BTreeMap;

use fastrand::Rng;
use lazaretto_index::text::{
    Bm25, PostingList, PostingsBuilder, Scorer, analyse, idf, query_terms,
};
use lazaretto_index::{Bitset, Mask, Scored};

/// Words of very uneven frequency. Rows stay under 40 terms, where length codes are exact.
fn words(random: &mut Rng, most: usize) -> String {
    let word = |random: &mut Rng| match random.u8(..12) {
        0 => char::from_u32(0x4E00 + random.u32(..30)).unwrap().to_string(),
        1 => "the".into(),
        _ => format!("w{}", (random.f32().powi(5) * 3000.0) as u32),
    };
    (0..random.usize(1..=most)).map(|_| word(random) + " ").collect()
}

#[test]
fn the_top_agrees_with_scoring_every_row() {
    for (seed, count) in [1, 127, 128, 129, 3000, 20_000].into_iter().enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let texts: Vec<_> = (0..count).map(|_| words(&mut random, 30)).collect();
        let mut builder = PostingsBuilder::default();
        let mut helper = PostingsBuilder::default();
        for (own, helped) in texts.chunks(500).map(|batch| batch.split_at(batch.len() / 2)) {
            own.iter().for_each(|text| builder.add([text.as_str()].into_iter()));
            helped.iter().for_each(|text| helper.add([text.as_str()].into_iter()));
            builder.append(&mut helper);
        }
        let (lengths, total, mut lists) =
            (builder.lengths().to_vec(), builder.total_length(), BTreeMap::new());
        let inverted = builder.invert();
        inverted.encode(inverted.terms(), |term, list| {
            _ = lists.insert(term.to_owned(), list.to_vec())
        });
        let (bm25, rows): (_, Vec<_>) =
            (Bm25::new(total, count.into()), texts.iter().map(|text| analyse(text)).collect());

        for _ in 0..40 {
            let terms = query_terms(&words(&mut random, 12));
            let frequencies = |term: &str| {
                rows.iter()
                    .map(|row| row.iter().filter(|it| it.0 == term).count() as f32)
                    .collect::<Vec<_>>()
            };
            let (mut expected, mut weighted) = (vec![0.0; rows.len()], Vec::new());
            for term in terms.iter().filter(|term| lists.contains_key(&term.text)) {
                let frequencies = frequencies(&term.text);
                let weight =
                    idf(frequencies.iter().filter(|&&it| it > 0.0).count() as u64, count.into());
                for (row, frequency) in frequencies.into_iter().enumerate() {
                    let damping =
                        1.2 * (0.25 + 0.75 * rows[row].len() as f32 * count as f32 / total as f32);
                    expected[row] += weight * 2.2 * frequency / (frequency + damping);
                }
                weighted.push((PostingList::open(&lists[&term.text]).unwrap(), weight));
            }
            let (mut blocked, share) =
                (Bitset::new(count), random.choice([0.0, 0.5, 0.999]).unwrap());
            (0..count).for_each(|row| blocked.set(row, random.f32() < share));
            let cut = random.u32(..count);
            let mask = Mask::new([0..cut / 2, cut..count], Some(&blocked));
            let mut best: Vec<f32> =
                mask.rows().map(|row| expected[row as usize]).filter(|&it| it > 0.0).collect();
            best.sort_by(|a, b| b.total_cmp(a));
            let k = random.choice([1, 10, 300]).unwrap();
            best.truncate(k);

            let is_right = |it: &Scored| (it.score - expected[it.row as usize]).abs() < 1e-3;
            let top = Scorer::new(&bm25, &lengths, &weighted).top(&mask, k, 0.0).unwrap();
            assert_eq!(top.len(), best.len());
            assert!(top.iter().zip(best).all(|(it, best)| mask.allows(it.row)
                && is_right(it)
                && (it.score - best).abs() < 1e-3));
            let mut some: Vec<_> =
                (0..count).step_by(97).map(|row| Scored { row, score: 0.0 }).collect();
            Scorer::new(&bm25, &lengths, &weighted).score(&mut some).unwrap();
            assert!(some.iter().all(is_right));
        }
    }
}

/// Stores hold these terms, so a change here needs a new analyser version.
#[test]
fn terms_are_as_stored() {
    let terms = analyse("The user's parseHTTPReply in a_b.rs, running 数据库 Ｃａｆé");
    let expected = "user pars http repli parsehttprepli b rs a_b.rs run 数 据 数据 库 据库 cafe";
    assert_eq!(terms.into_iter().map(|it| it.0).collect::<Vec<_>>().join(" "), expected);
}

/// Plain ASCII is cut by blocks of bytes, and its neighbours by characters. An invisible character
/// changes no term, but sends the text around it the slow way.
#[test]
fn terms_do_not_depend_on_how_a_text_is_scanned() {
    let pieces =
        ["a", "Word", "x9", " ", "\n", ".", "_", "://", "----", "'s", "é", "中", "longerword"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let parts: Vec<_> =
            (0..random.usize(..60)).map(|_| random.choice(pieces).unwrap()).collect();
        let text = parts.concat();
        let slow: String = text.chars().flat_map(|c| [c, '\u{200b}']).collect();
        assert_eq!(analyse(&text), analyse(&slow), "{text:?}");
    }
}

#[test]
fn stop_words_alone_have_the_terms_that_a_stemmer_gives() {
    let words = "a an and are as at be but by for if in into is it of on or such that the their then \
                 there these they this to was with";
    let stemmer = rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English);
    let stems = words.split_whitespace().map(|word| (stemmer.stem(word).into_owned(), true));
    assert_eq!(analyse(words), stems.collect::<Vec<_>>());
}
