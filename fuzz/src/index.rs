//! Malformed indexes. A search must fail, or return at most `k` distinct rows that its mask allows.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use lazaretto_index::text::{Bm25, PostingList, PostingsBuilder, Scorer};
use lazaretto_index::vector::{self, Base, Effort, Graph, Quantized, Vectors};
use lazaretto_index::{Bitset, Bytes, Damaged, Mask, Scored};

use crate::Target;
use crate::edits::{Layer, apply, seeds};
use crate::folder::{Manifest, file_name, fixture, sections};

const ROWS: u32 = 5000;

static BLOCKED: LazyLock<Bitset> = LazyLock::new(|| {
    let mut blocked = Bitset::new(ROWS);
    (0..ROWS).step_by(9).for_each(|row| blocked.set(row, true));
    blocked
});

fn check(input: &[u8], found: Result<Vec<Scored>, Damaged>, mask: &Mask, k: usize) {
    assert!(!input.is_empty() || found.as_ref().is_ok_and(|it| it.len() == k), "{found:?}");
    let Ok(found) = found else { return };
    assert!(found.len() <= k && found.iter().all(|it| mask.allows(it.row)), "{found:?}");
    assert_eq!(found.iter().map(|it| it.row).collect::<BTreeSet<_>>().len(), found.len());
    assert!(found.is_sorted_by(|a, b| a.score.total_cmp(&b.score).is_ge()), "{found:?}");
}

/// The sections of the fixture's large vector file and of its graph file.
static LARGE: LazyLock<[Vec<Vec<u8>>; 2]> = LazyLock::new(|| {
    let segments = Manifest::of_fixture().segments;
    let files = segments.iter().find(|files| files.contains_key("graph")).unwrap();
    ["vectors", "graph"].map(|kind| sections(&fixture(&file_name(files[kind], kind))))
});

fn large_vectors() -> Vectors<'static> {
    let [coarse, fine, scales] = [0, 1, 2].map(|it| Bytes::trusted(&LARGE[0][it]));
    Vectors::new(4, coarse, fine, scales).unwrap()
}

static SKETCHES: LazyLock<Vec<u8>> =
    LazyLock::new(|| vector::build_graph(large_vectors(), None, 1).unwrap().sketches().into());

/// A graph's header, links, twins, routing layers and sketches, as they are walked and as a merge extends them.
pub const GRAPH: Target = Target {
    seeds: || seeds(5),
    run: |input| {
        let (vectors, whole) = (large_vectors(), &LARGE[1][1]);
        // Only the first 1,200 rows have links, and the other 3,800 are twins.
        let ends =
            [0, 64, 64 + 1200 * 128, 64 + 5000 * 128, 64 + 5000 * 128 + 3800 * 8, whole.len()];
        let mut parts: Vec<Vec<u8>> =
            ends.windows(2).map(|it| whole[it[0]..it[1]].into()).collect();
        let [header, links, _, twins, routing] = &mut parts[..] else { unreachable!() };
        let mut sketches = SKETCHES.clone();
        apply(input, Layer::Fields, [header, links, twins, routing, &mut sketches]);
        let bytes = parts.concat();
        let Ok(graph) = Graph::open(Bytes::trusted(&bytes), Some(Bytes::trusted(&sketches))) else {
            return assert!(!input.is_empty());
        };
        let mask = Mask::all(ROWS, Some(&BLOCKED));
        for query in [[1.0, -8.0, -8.0, -2.0], [1.0, 3.0, -1.0, 1.0], [-1.0, 0.0, 5.0, 0.0]] {
            let (query, effort) = (Quantized::new(&query).unwrap(), Effort::Scaled(0.3));
            let found = vector::search(vectors, Some(&graph), query.as_ref(), &mask, 10, effort);
            check(input, found, &mask, 10);
        }
        if input.len() % 10 == 1 {
            // Few rows stay, which keeps the build quick.
            let [coarse, fine, scales] = [(0, 64), (1, 64), (2, 8)]
                .map(|(section, width)| Bytes::trusted(&LARGE[0][section][..60 * width]));
            let new_row: Vec<_> =
                (0..ROWS).map(|row| if row < 60 { row } else { u32::MAX }).collect();
            let (kept, base) =
                (Vectors::new(4, coarse, fine, scales), Base { graph, new_row: &new_row });
            if let Ok(extended) = vector::build_graph(kept.unwrap(), Some(base), 1) {
                assert_eq!(Graph::open(Bytes::trusted(extended.links()), None).unwrap().rows(), 60);
            }
        }
    },
};

/// Length codes, and the lists of terms that every second, 30th and 400th row holds.
static LISTS: LazyLock<(Vec<u8>, Vec<Vec<u8>>)> = LazyLock::new(|| {
    let (mut builder, mut lists) = (PostingsBuilder::default(), Vec::new());
    for row in 0..ROWS as usize {
        let terms = [("ant ", 2), ("bee ", 30), ("cat ", 400)].into_iter();
        let text: String =
            terms.filter(|it| row % it.1 == 0).map(|it| it.0.repeat(1 + row % 7)).collect();
        builder.add([text.as_str()].into_iter());
    }
    let lengths = builder.lengths().to_vec();
    let inverted = builder.invert();
    inverted.encode(inverted.terms(), |_, list| lists.push(list.to_vec()));
    (lengths, lists)
});

/// Posting lists, as they are scanned and as rows are looked up in them.
pub const POSTINGS: Target = Target {
    seeds: || seeds(3),
    run: |input| {
        let mut lists = LISTS.1.clone();
        apply(input, Layer::Fields, &mut lists);
        let opened = lists.iter().filter_map(|it| PostingList::open(it).ok());
        let (terms, bm25) = (Vec::from_iter(opened.zip([0.5, 2.0, 5.0])), Bm25::new(12_000, 5000));
        for ranges in [[0..2000, 2000..ROWS], [0..20, 4000..4030]] {
            let mask = Mask::new(ranges, Some(&BLOCKED));
            check(input, Scorer::new(&bm25, &LISTS.0, &terms).top(&mask, 10, 0.0), &mask, 10);
        }
    },
};

#[test]
fn a_row_that_a_graph_has_twice_is_not_returned_twice() {
    (GRAPH.run)(b"\x6a\x04\x00\x05\x1b\x11\x04\x00\x04\x2f");
}
