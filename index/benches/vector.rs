//! Times vector search on the corpus that `benches/corpus.py` wrote to `LAZARETTO_CORPUS`.

use std::hint::black_box;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, pod_read_unaligned};
use criterion::Criterion;
use lazaretto_index::vector::{Effort, Graph, Quantized, Vectors, build_graph, search};
use lazaretto_index::{Bitset, Bytes, Mask};

const DIMENSIONS: usize = 384;
const BUILD_THREADS: usize = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Bytes that start on a cache line, as they do in a store.
struct Aligned {
    lines: Vec<CacheLine>,
    len: usize,
}

impl Aligned {
    fn new(bytes: &[u8]) -> Self {
        let mut lines = vec![CacheLine::zeroed(); bytes.len().div_ceil(size_of::<CacheLine>())];
        cast_slice_mut(&mut lines)[..bytes.len()].copy_from_slice(bytes);
        Self { lines, len: bytes.len() }
    }

    fn bytes(&self) -> Bytes<'_> {
        Bytes::trusted(&cast_slice(&self.lines)[..self.len])
    }
}

/// Reads a version 1 `.npy` file of float32 rows.
fn read_vectors(path: &Path) -> Vec<Quantized> {
    let file = std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let header = 10 + usize::from(u16::from_le_bytes([file[8], file[9]]));
    let components: Vec<f32> = file[header..].chunks(4).map(pod_read_unaligned).collect();
    components.chunks(DIMENSIONS).map(|row| Quantized::new(row).unwrap()).collect()
}

fn main() {
    let Some(corpus) = std::env::var_os("LAZARETTO_CORPUS").map(PathBuf::from) else {
        return eprintln!("skipped: set LAZARETTO_CORPUS to a folder made by benches/corpus.py");
    };
    let queries = read_vectors(&corpus.join("queries.npy"));
    let mut arrays = [Vec::new(), Vec::new(), Vec::new()];
    for passage in read_vectors(&corpus.join("passages.npy")).iter().map(Quantized::as_ref) {
        arrays[0].extend(passage.coarse());
        arrays[1].extend(passage.fine());
        arrays[2].extend(bytemuck::bytes_of(&passage.scale()));
    }
    let [coarse, fine, scales] = arrays.map(|array| Aligned::new(&array));
    let vectors = Vectors::new(DIMENSIONS, coarse.bytes(), fine.bytes(), scales.bytes()).unwrap();
    let build = || build_graph(vectors, None, BUILD_THREADS).unwrap();
    let built = build();
    let [links, sketches] = [built.links(), built.sketches()].map(Aligned::new);
    let graph = Graph::open(links.bytes(), Some(sketches.bytes())).unwrap();

    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut time_search = |name: &str, mask: &Mask, k: usize| {
        let run = |query: &Quantized, effort| {
            search(vectors, Some(&graph), query.as_ref(), mask, k, effort).unwrap()
        };
        let (mut found, mut wanted) = (0, 0);
        for query in &queries {
            let (truth, hits) = (run(query, Effort::Exact), run(query, Effort::default()));
            found += truth.iter().take(10).filter(|hit| hits.contains(hit)).count();
            wanted += truth.len().min(10);
        }
        println!("{name}: recall@10 {:.4}", found as f64 / wanted as f64);
        let mut queries = queries.iter().cycle();
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| run(black_box(queries.next().unwrap()), Effort::default()));
        });
    };

    let rows = vectors.len();
    for k in [10, 40] {
        time_search(&format!("top {k}"), &Mask::all(rows, None), k);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for percent in [1.0, 50.0, 80.0, 90.0, 99.9] {
        let mut blocked = Bitset::new(rows);
        (0..rows).for_each(|row| blocked.set(row, 100.0 * rng.f32() < percent));
        time_search(&format!("{percent}% masked"), &Mask::all(rows, Some(&blocked)), 10);
    }
    for visible in [1, 256, 10_000] {
        time_search(&format!("first {visible} rows"), &Mask::all(visible, None), 10);
    }
    criterion.bench_function("build", |bencher| bencher.iter(build));
    criterion.final_summary();
}
