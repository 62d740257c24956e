//! `ingest` and `import`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lazaretto::documents::VectorFile;
use lazaretto::documents::read::{Isolation, ReadOptions};
use lazaretto::{Channel, Error, Import, Ingest, Ingested, Lazaretto, ModelSpec, Options};

use crate::context::{Context, Exit};
use crate::show::{inert, plural};

#[derive(Args)]
pub struct IngestArguments {
    /// Files, and folders to walk
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How they arrived
    #[arg(long, default_value = "document")]
    channel: Channel,
    /// Where they came from [default: each file's path]
    #[arg(long)]
    source: Option<String>,
    /// The encoding of text that is not UTF-8, such as gbk
    #[arg(long)]
    encoding: Option<String>,
    /// Opens locked PDF files
    #[arg(long)]
    password: Option<String>,
}

impl IngestArguments {
    pub fn ingest(self, context: &Context, store: &Lazaretto) -> Result<Ingested> {
        let isolation = Isolation::Worker {
            program: std::env::current_exe()?,
            args: vec!["extract-pdf".into()],
        };
        let read = ReadOptions {
            encoding: self.encoding,
            password: self.password,
            isolation,
            timeout: None,
        };
        let request = Ingest {
            paths: self.paths,
            channel: Some(self.channel),
            source: self.source,
            read,
            ..Ingest::default()
        };
        let reply = store.ingest(&context.caller, &request)?;
        context.notes(&context.settle(store));
        Ok(reply)
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        context.answer(&self.ingest(context, &context.open_or_create()?)?, ingested)
    }
}

fn held(count: u64) -> Option<String> {
    (count > 0).then(|| format!("{count} held: see `lazaretto review` and `lazaretto holds`"))
}

pub fn ingested(reply: &Ingested) -> String {
    let skipped = reply
        .skipped
        .iter()
        .map(|it| inert(&format!("skipped {}: {}", it.path.display(), it.reason)));
    let stored = format!(
        "{} in {}, batch {}",
        plural(reply.documents, "document"),
        plural(reply.chunks, "chunk"),
        reply.batch
    );
    skipped.chain([stored]).chain(held(reply.held)).collect::<Vec<_>>().join("\n")
}

#[derive(Args)]
pub struct ImportArguments {
    /// JSON Lines, one record a line
    file: PathBuf,
    /// A .npy file with one row for each line
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Believe what the lines say of their channel, tenant, user and project
    #[arg(long)]
    trust_origins: bool,
}

impl ImportArguments {
    /// A store that begins with the caller's vectors is made for them.
    fn open(&self, context: &Context) -> Result<Lazaretto> {
        match (context.open(), &self.vectors) {
            (Err(error), vectors) if matches!(error.downcast_ref(), Some(Error::NoStore(_))) => {
                let external =
                    |file: VectorFile| ModelSpec::External { dimensions: file.dimensions };
                let embedder = vectors.as_deref().map(VectorFile::open).transpose()?.map(external);
                Ok(Options { embedder, ..context.options() }.open(context.folder()?)?)
            }
            (opened, _) => opened,
        }
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let store = self.open(context)?;
        let request =
            Import { file: self.file, vectors: self.vectors, trust_origins: self.trust_origins };
        let reply = store.import(&context.caller, &request)?;
        context.notes(&context.settle(&store));
        context.answer(&reply, |it| {
            let written = format!("{} written, batch {}", plural(it.written, "record"), it.batch);
            it.rejections
                .iter()
                .cloned()
                .chain([written])
                .chain(held(it.held))
                .collect::<Vec<_>>()
                .join("\n")
        })
    }
}
