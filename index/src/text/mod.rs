//! BM25 over Tantivy's posting blocks, for English, Chinese and code.

pub mod blocks;

mod analyser;
mod builder;
mod numbering;
mod postings;
mod scorer;
mod spans;
mod stop_words;
mod vocabulary;

pub use analyser::{ANALYSER_VERSION, QueryTerm, analyse, query_terms};
pub use builder::{Inverted, PostingsBuilder};
pub use postings::PostingList;
pub use scorer::{Bm25, Scorer, idf};
pub use spans::is_mostly_unspaced;
