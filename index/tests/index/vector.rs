//! Vector search against exhaustive search, on seeded data.

use std::ops::Range;
use std::sync::LazyLock;

use bytemuck::cast_slice;
use lazaretto_index::vector::{
    BadVector, Base, Effort, Graph, Quantized, Scale, Vectors, build_graph, padded, search,
};
use lazaretto_index::{Bitset, Bytes, Damaged, Guard, Mask, Scored};

const DIMENSIONS: usize = 48;
const ROWS: u32 = 20_000;

/// Vectors scattered around topics, as embeddings are.
struct Source {
    rng: fastrand::Rng,
    topics: Vec<Vec<f32>>,
}

impl Source {
    fn new(dimensions: usize) -> Self {
        let mut source = Self { rng: fastrand::Rng::with_seed(7), topics: Vec::new() };
        source.topics = (0..100).map(|_| source.near(&vec![0.0; dimensions], 1.0)).collect();
        source
    }

    fn near(&mut self, centre: &[f32], spread: f32) -> Vec<f32> {
        centre.iter().map(|x| x + spread * (self.rng.f32() - self.rng.f32())).collect()
    }

    fn draw(&mut self) -> Vec<f32> {
        let topic = self.topics[self.rng.usize(..self.topics.len())].clone();
        self.near(&topic, 0.8)
    }

    fn rows(&mut self, count: u32) -> Vec<Option<Quantized>> {
        (0..count).map(|_| Some(quantize(&self.draw()))).collect()
    }
}

fn quantize(components: &[f32]) -> Quantized {
    Quantized::new(components).unwrap()
}

struct Index {
    dimensions: usize,
    rows: Vec<Option<Quantized>>,
    coarse: Vec<u8>,
    fine: Vec<u8>,
    scales: Vec<Scale>,
    graph: Vec<u8>,
    sketches: Vec<u8>,
}

impl Index {
    fn new(dimensions: usize, rows: Vec<Option<Quantized>>, base: Option<Base>) -> Self {
        let (mut coarse, mut fine, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        let absent = vec![0; padded(dimensions)];
        for row in &rows {
            let vector = row.as_ref().map(Quantized::as_ref);
            coarse.extend(vector.map_or(&absent[..], |vector| vector.coarse()));
            fine.extend(vector.map_or(&absent[..], |vector| vector.fine()));
            scales.push(vector.map(|vector| vector.scale()).unwrap_or_default());
        }
        let mut index = Self {
            dimensions,
            rows,
            coarse,
            fine,
            scales,
            graph: Vec::new(),
            sketches: Vec::new(),
        };
        let built = build_graph(index.vectors(), base, 2).unwrap();
        (index.graph, index.sketches) = (built.links().into(), built.sketches().into());
        index
    }

    fn vectors(&self) -> Vectors<'_> {
        let [coarse, fine, scales] =
            [&self.coarse[..], &self.fine, cast_slice(&self.scales)].map(Bytes::trusted);
        Vectors::new(self.dimensions, coarse, fine, scales).unwrap()
    }

    fn graph(&self) -> Graph<'_> {
        Graph::open(Bytes::trusted(&self.graph), Some(Bytes::trusted(&self.sketches))).unwrap()
    }

    fn all(&self) -> Mask<'static> {
        Mask::all(self.rows.len() as u32, None)
    }

    fn search(&self, query: &Quantized, mask: &Mask, k: usize, effort: Effort) -> Vec<Scored> {
        search(self.vectors(), Some(&self.graph()), query.as_ref(), mask, k, effort).unwrap()
    }

    fn exhaustive(&self, query: &Quantized, mask: &Mask, k: usize) -> Vec<Scored> {
        let score = |row: u32| {
            let vector = self.rows[row as usize].as_ref()?;
            Some(Scored { row, score: query.as_ref().cosine(vector.as_ref()) })
        };
        let mut hits: Vec<Scored> = mask.rows().filter_map(score).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(k);
        hits
    }

    fn assert_recall(&self, source: &mut Source, mask: &Mask, k: usize) {
        let (mut found, mut wanted) = (0, 0);
        for query in source.rows(60).iter().flatten() {
            let truth = self.search(query, mask, k, Effort::Exact);
            let hits = self.search(query, mask, k, Effort::default());
            assert_eq!(hits.len(), truth.len());
            assert!(hits.iter().all(|hit| mask.allows(hit.row)));
            assert!(hits.is_sorted_by(|a, b| (b.score, a.row) < (a.score, b.row)));
            found += truth.iter().filter(|hit| hits.contains(hit)).count();
            wanted += truth.len();
        }
        assert!(found * 100 >= wanted * 98, "found {found} of {wanted}");
    }

    fn assert_found(&self, rows: impl Iterator<Item = usize>) {
        for row in rows {
            let query = self.rows[row].as_ref().unwrap();
            let hits = self.search(query, &self.all(), 1, Effort::default());
            assert_eq!(hits[0].score, 1.0, "row {row} did not find itself");
        }
    }
}

static SHARED: LazyLock<Index> = LazyLock::new(|| {
    let mut rows = Source::new(DIMENSIONS).rows(ROWS);
    rows.iter_mut().step_by(50).for_each(|row| *row = None);
    Index::new(DIMENSIONS, rows, None)
});

/// Draws around the topics of [`SHARED`], without repeating its rows.
fn queries() -> Source {
    let mut source = Source::new(DIMENSIONS);
    source.rng.seed(8);
    source
}

fn blocking(rows: impl IntoIterator<Item = u32>) -> Bitset {
    let mut blocked = Bitset::new(ROWS);
    rows.into_iter().for_each(|row| blocked.set(row, true));
    blocked
}

#[test]
fn unusable_vectors_are_refused() {
    assert_eq!(Quantized::new(&[]), Err(BadVector::Empty));
    assert_eq!(Quantized::new(&[0.0, -0.0]), Err(BadVector::Zero));
    assert_eq!(Quantized::new(&[1.0, f32::NAN]), Err(BadVector::NotFinite));
    assert_eq!(Quantized::new(&[f32::NEG_INFINITY]), Err(BadVector::NotFinite));
    assert_eq!(Quantized::new(&[1.0; 8193]), Err(BadVector::TooLong(8193)));
}

#[test]
fn vectors_round_trip_at_any_size_and_magnitude() {
    for dimensions in [1, 3, 64, 65, 1536, 8192] {
        for magnitude in [1e-38, 1.0, f32::MAX / 2.0] {
            let original: Vec<f32> =
                Source::new(dimensions).draw().iter().map(|x| x * magnitude).collect();
            let vector = quantize(&original);
            let restored = vector.to_f32(dimensions);
            assert_eq!(restored.len(), dimensions);
            assert!(original.iter().zip(restored).all(|(a, b)| (a - b).abs() < 4e-5 * magnitude));
            let bytes = vector.to_bytes();
            assert_eq!(Quantized::from_bytes(&bytes).unwrap(), vector);
            assert!(Quantized::from_bytes(&bytes[1..]).is_err());
        }
    }
    assert!(Quantized::from_bytes(&[]).is_err());
}

#[test]
fn cosines_match_floating_point() {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut source = Source::new(384);
    for _ in 0..200 {
        let (a, b) = (source.draw(), source.draw());
        let cosine = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
        let (a, b) = (quantize(&a), quantize(&b));
        assert!((a.as_ref().cosine(b.as_ref()) - cosine).abs() < 1e-5);
        assert!((a.as_ref().rough_cosine(b.as_ref()) - cosine).abs() < 3e-3);
    }
}

#[test]
fn small_inputs_agree_with_exhaustive_search() {
    for (dimensions, rows) in [(1, 40), (2, 300), (48, 0), (48, 1), (100, 33), (1536, 256)] {
        let mut source = Source::new(dimensions);
        let index = Index::new(dimensions, source.rows(rows), None);
        let query = quantize(&source.draw());
        for k in [0, 1, 10, usize::MAX] {
            let truth = index.exhaustive(&query, &index.all(), k);
            assert_eq!(index.search(&query, &index.all(), k, Effort::Exact), truth);
            assert_eq!(index.search(&query, &index.all(), k, Effort::default()), truth);
        }
    }
}

#[test]
fn an_exact_search_agrees_with_exhaustive_search() {
    let blocked = blocking((0..ROWS).step_by(3));
    let mask = Mask::new([70..9000, 9001..ROWS - 5], Some(&blocked));
    for query in queries().rows(10).iter().flatten() {
        let truth = SHARED.exhaustive(query, &mask, 40);
        assert_eq!(SHARED.search(query, &mask, 40, Effort::Exact), truth);
    }
}

#[test]
fn recall_holds_under_any_mask() {
    let mut source = queries();
    for share in [0.0, 0.01, 0.3, 0.5, 0.7, 0.9, 0.999, 1.0] {
        let blocked = blocking((0..ROWS).filter(|_| source.rng.f32() < share));
        SHARED.assert_recall(&mut source, &Mask::all(ROWS, Some(&blocked)), 10);
    }
    SHARED.assert_recall(&mut source, &Mask::new([5..90, 4000..ROWS], None), 10);
}

#[test]
fn recall_holds_for_any_k() {
    for k in [1, 40, 200, 1000] {
        SHARED.assert_recall(&mut queries(), &SHARED.all(), k);
    }
}

#[test]
fn a_masked_neighbourhood_is_searched_past() {
    for (query, nearest) in queries().rows(3).iter().flatten().zip([100, 1000, 4000]) {
        let hidden = SHARED.exhaustive(query, &SHARED.all(), nearest);
        let blocked = blocking(hidden.iter().map(|hit| hit.row));
        let mask = Mask::all(ROWS, Some(&blocked));
        let hits = SHARED.search(query, &mask, 10, Effort::default());
        assert!(hits[9].score >= SHARED.exhaustive(query, &mask, 12)[11].score);
    }
}

#[test]
fn duplicates_strand_nothing() {
    for spread in [0.0, 1e-4, 1e-2, 0.05, 0.2] {
        let mut source = Source::new(DIMENSIONS);
        let mut rows = source.rows(8000);
        let centre = source.topics[0].clone();
        rows.extend((0..3000).map(|_| Some(quantize(&source.near(&centre, spread)))));
        let index = Index::new(DIMENSIONS, rows, None);
        index.assert_found((0..8000).chain((8000..11_000).step_by(7)));
        index.assert_recall(&mut source, &index.all(), 10);
    }
}

#[test]
fn a_masked_duplicate_leaves_its_twins_visible() {
    let mut rows = SHARED.rows.clone();
    let copy = quantize(&queries().draw());
    rows[..2000].fill(Some(copy.clone()));
    let index = Index::new(DIMENSIONS, rows, None);
    let blocked = blocking(0..1997);
    let hits = index.search(&copy, &Mask::all(ROWS, Some(&blocked)), 3, Effort::default());
    assert_eq!(hits, [1997, 1998, 1999].map(|row| Scored { row, score: 1.0 }));
}

#[test]
fn rows_past_the_graph_are_scanned() {
    let mut rows = SHARED.rows.clone();
    rows.extend(queries().rows(20));
    let base = Base { graph: SHARED.graph(), new_row: &Vec::from_iter(0..ROWS) };
    let mut index = Index::new(DIMENSIONS, rows, Some(base));
    (index.graph, index.sketches) = (SHARED.graph.clone(), SHARED.sketches.clone());
    index.assert_found(ROWS as usize..ROWS as usize + 20);
}

#[test]
fn recall_survives_many_merges() {
    let mut source = Source::new(DIMENSIONS);
    let mut index = Index::new(DIMENSIONS, source.rows(8000), None);
    for share in [0.02, 0.1, 0.3].repeat(5) {
        let (mut rows, mut new_row) = (Vec::new(), Vec::new());
        for row in &index.rows {
            let kept = source.rng.f32() >= share;
            new_row.push(if kept { rows.len() as u32 } else { u32::MAX });
            rows.extend(kept.then(|| row.clone()));
        }
        rows.extend(source.rows(8000 - rows.len() as u32));
        let base = Base { graph: index.graph(), new_row: &new_row };
        index = Index::new(DIMENSIONS, rows, Some(base));
    }
    index.assert_recall(&mut source, &index.all(), 10);
    index.assert_found(0..8000);
}

#[test]
fn the_graph_is_small_and_the_same_on_one_thread() {
    assert!(SHARED.graph.len() <= 140 * ROWS as usize);
    assert!(build_graph(SHARED.vectors(), None, 1).unwrap().links() == SHARED.graph);
}

#[test]
fn a_damaged_graph_gives_an_error_or_true_scores() {
    let (mut source, len, mut errors) = (queries(), SHARED.graph.len(), 0);
    for cut in [0, 3, 63, 64, len / 2, len - 1] {
        assert!(Graph::open(Bytes::trusted(&SHARED.graph[..cut]), None).is_err());
    }
    let parts: [(Range<usize>, usize); 3] = [(0..64, 1), (64..len, 300), (len - 20_000..len, 30)];
    for (part, flips) in parts.iter().cycle().take(300) {
        let mut bytes = SHARED.graph.clone();
        (0..*flips).for_each(|_| bytes[source.rng.usize(part.clone())] ^= 1 << source.rng.u8(..8));
        let query = quantize(&source.draw());
        let (query, vectors) = (query.as_ref(), SHARED.vectors());
        let hits = Graph::open(Bytes::trusted(&bytes), Some(Bytes::trusted(&SHARED.sketches)))
            .and_then(|graph| {
                search(vectors, Some(&graph), query, &SHARED.all(), 10, Effort::default())
            });
        errors += usize::from(hits.is_err());
        for hit in hits.unwrap_or_default() {
            assert_eq!(hit.score, query.cosine(vectors.get(hit.row).unwrap().unwrap()));
        }
    }
    assert!(errors > 0);
}

#[test]
fn a_refused_read_is_reported() {
    struct Refusing;
    impl Guard for Refusing {
        fn check(&self, _: &[u8]) -> Result<(), Damaged> {
            Err(Damaged::new("a checksum differs"))
        }
    }
    let coarse = Bytes::guarded(&SHARED.coarse, &Refusing);
    let [fine, scales] = [&SHARED.fine[..], cast_slice(&SHARED.scales)].map(Bytes::trusted);
    let vectors = Vectors::new(DIMENSIONS, coarse, fine, scales).unwrap();
    let query = quantize(&queries().draw());
    assert!(search(vectors, None, query.as_ref(), &SHARED.all(), 1, Effort::Exact).is_err());
    assert!(build_graph(vectors, None, 1).is_err());
    assert!(Vectors::new(DIMENSIONS + 64, coarse, fine, scales).is_err());
}

#[test]
fn sketches_keep_recall_on_wide_lopsided_and_sparse_vectors() {
    let lopsided = |at: usize, x: f32| if at < 3 { 20.0 + 8.0 * x } else { x };
    let sparse = |_, x: f32| if x > 0.9 { x } else { 0.0 };
    type Shape = fn(usize, f32) -> f32;
    for (dimensions, shape) in [(384, lopsided as Shape), (512, sparse), (1000, |_, x| x)] {
        let mut source = Source::new(dimensions);
        let mut draw = || {
            let components = source.draw().into_iter().enumerate();
            quantize(&components.map(|(at, x)| shape(at, x)).collect::<Vec<_>>())
        };
        let index = Index::new(dimensions, (0..5000).map(|_| Some(draw())).collect(), None);
        let queries: Vec<_> = (0..50).map(|_| draw()).collect();
        // The first is walked, and the second scanned.
        for mask in [index.all(), Mask::all(2000, None)] {
            let found = queries.iter().map(|query| {
                let hits = index.search(query, &mask, 10, Effort::default());
                index.exhaustive(query, &mask, 10).iter().filter(|it| hits.contains(it)).count()
            });
            let found: usize = found.sum();
            assert!(found >= 490, "found {found} of 500 in {dimensions} dimensions");
        }
    }
}

#[test]
fn sketches_are_made_as_stored_ones_were() {
    let row =
        |n: i32| (0..384).map(|at| ((at * at * n + n) % 201 - 100) as f32).collect::<Vec<_>>();
    let index = Index::new(384, (1..=8).map(|n| Some(quantize(&row(n)))).collect(), None);
    assert_eq!(crc32fast::hash(&index.sketches), 2_730_244_523);
}

#[test]
fn sketches_of_the_wrong_length_are_damage() {
    let [links, cut] = [&SHARED.graph[..], &SHARED.sketches[64..]].map(Bytes::trusted);
    let (graph, query) = (Graph::open(links, Some(cut)).unwrap(), quantize(&queries().draw()));
    let (vectors, effort) = (SHARED.vectors(), Effort::default());
    assert!(search(vectors, Some(&graph), query.as_ref(), &SHARED.all(), 10, effort).is_err());
}

#[test]
fn sketches_keep_recall_on_vectors_of_two_components() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut draw = || {
        let mut components = [0.0; 512];
        (0..2).for_each(|_| components[rng.usize(..512)] = 0.1 + rng.f32());
        quantize(&components)
    };
    let index = Index::new(512, (0..5000).map(|_| Some(draw())).collect(), None);
    let (mask, mut found) = (Mask::all(2500, None), 0);
    for query in (0..100).map(|_| draw()) {
        let least = index.exhaustive(&query, &mask, 10)[9].score;
        let hits = index.search(&query, &mask, 10, Effort::default());
        found += hits.iter().filter(|it| it.score >= least).count();
    }
    assert!(found >= 990, "found {found} of 1000");
}
