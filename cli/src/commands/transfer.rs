//! `import` and `export`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lazaretto::transfer::{RecordFile, VectorFile};
use lazaretto::{Export, Import, Lazaretto, ModelSpec, Options};

use super::ingest::held;
use crate::context::{Context, Exit};
use crate::show::{inert, lines, plural};

#[derive(Args)]
pub struct ImportArguments {
    /// JSON Lines, JSON, CSV, TSV, Arrow or Parquet; - reads standard input
    file: PathBuf,
    /// A .npy file with one row for each line
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Believe what the records say of their origin, scope, authority and approval
    #[arg(long)]
    trust_origins: bool,
    /// The encoding of text that is not UTF-8, such as gbk
    #[arg(long)]
    encoding: Option<String>,
}

impl ImportArguments {
    /// A store that begins with vectors is made for them.
    fn open(&self, context: &Context, file: &RecordFile) -> Result<Lazaretto> {
        if let Some(store) = context.open_if_any()? {
            return Ok(store);
        }
        let embedder = match self.vectors.as_deref().map(VectorFile::open).transpose()? {
            Some(VectorFile { dimensions, .. }) => Some(ModelSpec::External { dimensions }),
            None => file.embedder()?,
        };
        Ok(Options { embedder, ..context.options() }.open(context.folder()?)?)
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let records = RecordFile::open(&self.file, self.encoding.as_deref())?;
        let store = self.open(context, &records)?;
        let Self { file, vectors, trust_origins, encoding } = self;
        let request = Import { file, encoding, vectors, trust_origins };
        let reply = store.import_from(&context.caller, &request, &records)?;
        context.notes(&reply.notes);
        context.notes(&context.settle(&store));
        context.answer(&reply, |it| {
            let written = format!("{} written, batch {}", plural(it.written, "record"), it.batch);
            inert(&lines(it.rejections.iter().cloned().chain([written]).chain(held(it.held))))
        })
    }
}

#[derive(Args)]
pub struct ExportArguments {
    /// Ends in .jsonl, .arrow or .parquet
    file: PathBuf,
    /// Only what was written by or for this user
    #[arg(long, value_name = "USER")]
    subject: Option<String>,
}

impl ExportArguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = Export { file: self.file, subject: self.subject };
        context.answer(&context.open()?.export(&context.caller, &request)?, |it| {
            inert(&format!(
                "{} written to {}",
                plural(it.records, "record"),
                request.file.display()
            ))
        })
    }
}
