//! Tantivy at its best for this job: one segment in memory, no positions, our stemmer and the words
//! that we leave out of a query, and its own block-max top ten.

use anyhow::Result;
use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, Searcher, Term, doc};

pub struct Tantivy {
    searcher: Searcher,
    field: Field,
}

impl Tantivy {
    pub fn new(passages: &[String]) -> Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        let field =
            schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
        let index = Index::create_in_ram(schema.build());
        let mut writer: IndexWriter = index.writer_with_num_threads(1, 2_000_000_000)?;
        for passage in passages {
            let terms: Vec<_> =
                lazaretto_index::text::analyse(passage).into_iter().map(|it| it.0).collect();
            writer.add_document(doc!(field => terms.join(" ")))?;
        }
        writer.commit()?;
        Ok(Self { searcher: index.reader()?.searcher(), field })
    }

    pub fn top_ten(&self, query: &str) -> Result<usize> {
        let terms = lazaretto_index::text::query_terms(query)
            .into_iter()
            .map(|it| Term::from_field_text(self.field, &it.text));
        let query = BooleanQuery::new_multiterms_query(terms.collect());
        Ok(self.searcher.search(&query, &TopDocs::with_limit(10).order_by_score())?.len())
    }
}
