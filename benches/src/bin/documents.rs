//! Ingests the evaluation documents and statutes into one store, and asks a question about each.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use lazaretto::{Caller, Hit, Ingest};
use lazaretto_benches::document_questions::{Place, QUESTIONS, Question};
use lazaretto_benches::report::{Rate, row, table};

#[derive(Parser)]
struct Arguments {
    /// The folder that holds `documents` and `statutes`
    data: PathBuf,
    /// As for `lazaretto init`
    #[arg(long, default_value = "default")]
    embedder: String,
}

fn answers(hit: &Hit, question: &Question) -> bool {
    hit.location.as_ref().is_some_and(|found| {
        std::path::Path::new(&found.path).ends_with(question.file)
            && match question.place {
                Place::Anywhere => true,
                Place::Page(page) => found.page == Some(page),
                Place::Article(article) => found.article == Some(article),
            }
    })
}

fn main() -> Result<()> {
    let Arguments { data, embedder } = Arguments::parse();
    let (folder, caller) = (tempfile::tempdir()?, Caller::default());
    let store = lazaretto_benches::open(folder.path(), &embedder, "")?;
    let read =
        store.ingest(&caller, &Ingest::new([data.join("documents"), data.join("statutes")]))?;
    println!("{} documents, {} chunks, {} held", read.documents, read.chunks, read.held);
    read.skipped.iter().for_each(|it| println!("skipped {}: {}", it.path.display(), it.reason));
    store.settle()?.iter().for_each(|note| println!("{note}"));

    table("Questions whose first hit is not the right place", &["question", "file", "rank"]);
    let mut ranks = Vec::new();
    for question in QUESTIONS {
        let hits = store.recall(&caller, question.text)?.hits;
        let rank = hits.iter().position(|hit| answers(hit, question)).map(|it| it + 1);
        if rank != Some(1) {
            row(&[
                &question.text,
                &question.file,
                &rank.map_or("none".into(), |it| it.to_string()),
            ]);
        }
        ranks.push(rank);
    }
    table("The right file, and page or article", &["within", "questions"]);
    for depth in [1, 3, 10] {
        row(&[
            &depth,
            &ranks.iter().map(|rank| rank.is_some_and(|it| it <= depth)).collect::<Rate>(),
        ]);
    }
    Ok(())
}
