//! `document`, `reembed` and `archive`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use indicatif::DecimalBytes;
use lazaretto::{Document, Error, Filter, ReadDocument, Reembed};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::show::{inert, plural, table_or};

/// Documents are stored by absolute path, so a name that is a file here stands for that path.
fn stored_name(name: &str) -> String {
    let path =
        dunce::canonicalize(name).ok().and_then(|path| path.into_os_string().into_string().ok());
    path.unwrap_or_else(|| name.into())
}

/// Reads the document of the file that has this name here, or else the one that the name fits.
fn by_name<T>(name: &str, read: impl Fn(&str) -> lazaretto::Result<T>) -> lazaretto::Result<T> {
    let path = stored_name(name);
    match read(&path) {
        Err(Error::NotFound { .. }) if path != name => read(name),
        outcome => outcome,
    }
}

/// Narrows `filter` to one document.
pub fn within(document: Option<&str>, filter: Option<Filter>) -> Result<Option<Filter>> {
    let Some(name) = document else { return Ok(filter) };
    let test = format!("document in ({}, {})", json!(name), json!(stored_name(name)));
    let both = match filter {
        Some(filter) => format!("{test} and ({filter})"),
        None => test,
    };
    Ok(Some(both.parse()?))
}

#[derive(Clone, Copy)]
struct ByteRange(u64, Option<u64>);

fn byte_range(text: &str) -> Result<ByteRange> {
    let problem = || anyhow!("write it like 100..250, 100.. or ..250");
    let (start, end) =
        ["..", "-", ":"].iter().find_map(|it| text.split_once(it)).ok_or_else(problem)?;
    let bound =
        |it: &str| (!it.is_empty()).then(|| it.trim().parse()).transpose().map_err(|_| problem());
    Ok(ByteRange(bound(start)?.unwrap_or(0), bound(end)?))
}

#[derive(Args)]
pub struct DocumentArguments {
    /// A path, a file name or an id; without it, documents are listed
    document: Option<String>,
    /// Only these bytes, as hits cite them, such as 100..250
    #[arg(long, value_name = "START..END", value_parser = byte_range, requires = "document")]
    range: Option<ByteRange>,
    /// The reviewer's view: any document in the tenant, with held text and credentials
    #[arg(long)]
    reviewer: bool,
    /// Write the file as it was ingested, rather than its text
    #[arg(long, requires_all = ["document", "reviewer"], conflicts_with = "range")]
    original: bool,
}

fn listed(documents: &[Document]) -> String {
    let row = |it: &Document| {
        let size = it.bytes.map_or("erased".into(), |bytes| DecimalBytes(bytes).to_string());
        [
            it.id.to_string(),
            inert(&it.format),
            it.chunks.to_string(),
            size,
            it.written.date().to_string(),
            inert(&it.path),
        ]
    };
    let header = ["id", "format", "chunks", "text", "written", "path"];
    table_or("no documents", header, documents.iter().map(row))
}

impl DocumentArguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (store, caller, mut out) = (context.open()?, &context.caller, std::io::stdout());
        let Some(name) = &self.document else {
            let documents = store.documents(caller, self.reviewer)?;
            return context.answer(&json!({ "documents": documents }), |_| listed(&documents));
        };
        let bytes = if self.original {
            if out.is_terminal() || context.json {
                bail!(
                    "--original writes the file's own bytes; redirect them to a file, without --json"
                );
            }
            by_name(name, |document| store.original(caller, document))?
        } else {
            let ByteRange(start, end) = self.range.unwrap_or(ByteRange(0, None));
            let request = |document: &str| ReadDocument {
                document: document.into(),
                start,
                end,
                reviewer: self.reviewer,
            };
            let excerpt = by_name(name, |document| store.document(caller, &request(document)))?;
            context.tidy_tables(&store);
            if context.json || out.is_terminal() {
                return context.answer(&excerpt, |it| inert(&it.text));
            }
            excerpt.text.into_bytes()
        };
        out.write_all(&bytes)?;
        out.flush()?;
        Ok(Exit::Done)
    }
}

#[derive(Args)]
pub struct ReembedArguments {
    /// The model from now on, named as for init; without it, waiting vectors are made
    #[arg(long, value_name = "MODEL")]
    embedder: Option<String>,
    /// Go ahead although the store holds vectors that you supplied
    #[arg(long, requires = "embedder")]
    discard_vectors: bool,
}

impl ReembedArguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (store, Self { embedder, discard_vectors }) = (context.open()?, self);
        store.reembed(&Reembed { embedder, discard_vectors })?;
        context.answer(&store.stats(None)?, |it| {
            let embedded = plural(it.records - it.without_vector, "vector");
            inert(&format!(
                "{embedded} for {}, embedder {}",
                plural(it.records, "record"),
                it.embedder
            ))
        })
    }
}

#[derive(Args)]
pub struct ArchiveArguments {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl ArchiveArguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        context.open()?.archive(&self.folder)?;
        let stats = context.options().open(&self.folder)?.stats(None)?;
        context.answer(&stats, |it| {
            let (records, size) = (plural(it.records, "record"), DecimalBytes(it.bytes));
            inert(&format!("{} is sealed: {records}, {size}", self.folder.display()))
        })
    }
}
