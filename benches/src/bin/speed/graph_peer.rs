//! hnsw_rs, in a process of its own. It builds its graph, then answers each line of standard input,
//! which is an ef, with the time of a query and the rows that each found.

use std::time::Instant;

use anyhow::Result;
use hnsw_rs::prelude::{Distance, Hnsw};
use lazaretto::transfer::VectorFile;
use lazaretto_benches::corpus::Corpus;
use serde_json::json;
use simsimd::SpatialSimilarity;

const M: usize = 16;
const LAYERS: usize = 16;
const EF_CONSTRUCTION: usize = 100;

/// Its own distances are scalar by default, and stop at AVX2.
struct Dot;

impl Distance<f32> for Dot {
    fn eval(&self, left: &[f32], right: &[f32]) -> f32 {
        (1.0 - f32::dot(left, right).unwrap_or(0.0) as f32).max(0.0)
    }
}

pub fn serve(corpus: &Corpus) -> Result<()> {
    let mut file = VectorFile::open(&corpus.folder.join("passages.npy"))?;
    let passages = (0..file.rows).map(|_| file.next_row()).collect::<Result<Vec<_>, _>>()?;
    let numbered: Vec<_> = passages.iter().zip(0..).collect();
    let started = Instant::now();
    let mut graph = Hnsw::<f32, _>::new(M, passages.len(), LAYERS, EF_CONSTRUCTION, Dot);
    graph.parallel_insert(&numbered);
    graph.set_searching_mode(true);
    println!("{}", json!({ "graph_s": started.elapsed().as_secs_f64() }));

    for line in std::io::stdin().lines() {
        let (ef, started) = (line?.parse()?, Instant::now());
        let rows: Vec<Vec<_>> = (corpus.queries.iter().filter_map(|it| it.vector.as_deref()))
            .map(|query| graph.search(query, 10, ef).iter().map(|it| it.d_id).collect())
            .collect();
        let us = started.elapsed().as_secs_f64() * 1e6 / rows.len() as f64;
        println!("{}", json!({ "us": us, "rows": rows }));
    }
    Ok(())
}
