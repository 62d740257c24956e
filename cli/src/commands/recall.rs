//! `recall`, `ask` and `profile`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use lazaretto::transfer::{VectorFile, json_lines};
use lazaretto::{Filter, Lazaretto, Mode, Recall, Sensitivity, Time};
use serde::Deserialize;

use super::ingest::{IngestArguments, ingested};
use super::remember::Vector;
use crate::context::{Context, Exit};
use crate::input::{not_a_flag, text_or_stdin};
use crate::show::hits;

#[derive(Args)]
pub struct Arguments {
    /// Plain text, in which nothing is syntax; - reads standard input
    #[arg(required_unless_present_any = ["queries", "vector"], allow_hyphen_values = true, value_parser = not_a_flag)]
    query: Option<String>,
    /// Lines of {"query": ...}, each answered with a line of JSON
    #[arg(long, value_name = "FILE", conflicts_with_all = ["query", "vector"])]
    queries: Option<PathBuf>,
    /// A .npy file with one row for each query
    #[arg(long, value_name = "FILE", conflicts_with = "vector")]
    vectors: Option<PathBuf>,
    /// The query's vector, as a JSON array
    #[arg(long, value_name = "JSON", allow_hyphen_values = true)]
    vector: Option<Vector>,
    /// The most hits to return
    #[arg(short, default_value_t = 10, value_name = "N")]
    k: usize,
    /// hybrid, text or vector
    #[arg(long, default_value = "hybrid")]
    mode: Mode,
    /// Return only trusted and corroborated claims
    #[arg(long)]
    quorum: bool,
    /// The plain ranking: masks apply, but no caps, clustering or abstention
    #[arg(long, conflicts_with = "quorum")]
    raw: bool,
    /// Compare with every vector instead of walking graphs
    #[arg(long)]
    exact: bool,
    /// Have a local model read the best candidates: slower, and more often right
    #[arg(long)]
    rerank: bool,
    /// Say why each hit ranks where it does, and why others were withheld
    #[arg(long)]
    explain: bool,
    /// Print only the evidence pack
    #[arg(long)]
    pack: bool,
    /// The most tokens for the evidence pack
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Only what happened at or after this, such as 2027-01-31 or 3d
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only what happened at or before this; a date includes its whole day
    #[arg(long, value_name = "TIME", value_parser = Time::parse_end)]
    until: Option<Time>,
    /// Only records that pass, such as 'tag = work and meta.priority >= 3'
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<Filter>,
    /// Only chunks of this document: a path, a file name or an id
    #[arg(long, value_name = "PATH")]
    document: Option<String>,
    /// Only records of at least this authority
    #[arg(long, value_name = "N")]
    min_authority: Option<u8>,
    /// Only records of at most this sensitivity
    #[arg(long, value_name = "LEVEL")]
    max_sensitivity: Option<Sensitivity>,
}

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    query: String,
    vector: Option<Vec<f32>>,
}

fn batch(
    context: &Context,
    store: &Lazaretto,
    mut request: Recall,
    queries: &Path,
    mut vectors: Option<VectorFile>,
) -> Result<()> {
    let lines = json_lines::<Line>(queries)?.collect::<Result<Vec<_>, _>>()?;
    vectors.as_ref().map(|vectors| vectors.check_rows(lines.len())).transpose()?;
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    for (number, line) in lines {
        request.query = line.query;
        request.vector = vectors.as_mut().map(VectorFile::next_row).transpose()?.or(line.vector);
        let reply = store
            .recall(&context.caller, request.clone())
            .map_err(|error| anyhow!("line {number}: {error}"))?;
        serde_json::to_writer(&mut out, &reply).map_err(std::io::Error::from)?;
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Self {
            k,
            mode,
            quorum,
            raw,
            exact,
            rerank,
            explain,
            budget,
            since,
            until,
            filter,
            min_authority,
            max_sensitivity,
            ..
        } = self;
        let filter = super::documents::within(self.document.as_deref(), filter)?;
        let (query, vector) =
            (self.query.map_or(Ok(String::new()), text_or_stdin)?, self.vector.map(|it| it.0));
        let mut request = Recall {
            query,
            k,
            mode,
            vector,
            quorum,
            raw,
            exact,
            rerank,
            explain,
            budget,
            since,
            until,
            filter,
            min_authority,
            max_sensitivity,
        };
        let (store, vectors) =
            (context.open()?, self.vectors.as_deref().map(VectorFile::open).transpose()?);
        if let Some(queries) = &self.queries {
            batch(context, &store, request, queries, vectors)?;
        } else {
            if let Some(mut vectors) = vectors {
                vectors.check_rows(1)?;
                request.vector = Some(vectors.next_row()?);
            }
            let reply = store.recall(&context.caller, request)?;
            context.notes(&reply.notes);
            context.answer(&reply, |it| {
                if self.pack { it.context.clone() } else { hits::recalled(it, explain) }
            })?;
        }
        context.tidy_tables(&store);
        Ok(Exit::Done)
    }
}

#[derive(Args)]
pub struct Ask {
    /// What to ask
    question: String,
    #[command(flatten)]
    files: IngestArguments,
    /// The most hits to return
    #[arg(short, default_value_t = 3, value_name = "N")]
    k: usize,
}

impl Ask {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let temporary = tempfile::tempdir()?;
        let store =
            context.options().open(context.named_store.as_deref().unwrap_or(temporary.path()))?;
        let read = self.files.ingest(context, &store)?;
        let reply =
            store.recall(&context.caller, Recall { k: self.k, ..Recall::new(self.question) })?;
        context.answer(&reply, |it| format!("{}\n\n{}", ingested(&read), hits::recalled(it, false)))
    }
}

#[derive(Args)]
pub struct Profile {
    /// The most tokens for it
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

impl Profile {
    pub fn run(self, context: &Context) -> Result<Exit> {
        context.answer(&context.open()?.profile(&context.caller, self.budget)?, |it| {
            it.context.clone()
        })
    }
}
