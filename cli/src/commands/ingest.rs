//! `ingest`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use lazaretto::documents::read::{Isolation, ReadOptions};
use lazaretto::text::chunk::{ChunkOptions, Statute};
use lazaretto::{Channel, Ingest, Ingested, Lazaretto, Scope};

use crate::context::{Context, Exit};
use crate::show::{inert, lines, plural};

fn statute() -> impl TypedValueParser<Value = Statute> {
    PossibleValuesParser::new(["auto", "on", "off"]).map(|word| match word.as_str() {
        "on" => Statute::On,
        "off" => Statute::Off,
        _ => Statute::Auto,
    })
}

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
    /// Who may see them: session, project, user or tenant
    #[arg(long, default_value = "project")]
    scope: Scope,
    /// A label for every chunk
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Also follow deletions and renames under these paths
    #[arg(long)]
    sync: bool,
    /// Only count what would change
    #[arg(long)]
    dry_run: bool,
    /// The longest chunk
    #[arg(long, value_name = "BYTES", default_value_t = ChunkOptions::default().size,
        value_parser = RangedU64ValueParser::<usize>::new().range(16..))]
    chunk_size: usize,
    /// The most that a chunk repeats of the last; at most a quarter of its size is used
    #[arg(long, value_name = "BYTES", default_value_t = ChunkOptions::default().overlap)]
    overlap: usize,
    /// Whether numbered articles are units of their own; alone it means on
    #[arg(long, value_name = "WHEN", value_parser = statute(), default_value = "auto",
        num_args = 0..=1, require_equals = true, default_missing_value = "on")]
    statute: Statute,
    /// The encoding of text that is not UTF-8, such as gbk
    #[arg(long)]
    encoding: Option<String>,
    /// Opens locked PDF files
    #[arg(long)]
    password: Option<String>,
}

impl IngestArguments {
    pub fn ingest(self, context: &Context, store: &Lazaretto) -> Result<Ingested> {
        let Self {
            paths, source, tags, sync, dry_run, overlap, statute, encoding, password, ..
        } = self;
        let isolation = Isolation::Worker {
            program: std::env::current_exe()?,
            args: vec!["extract-pdf".into()],
        };
        let request = Ingest {
            paths,
            channel: Some(self.channel),
            source,
            scope: Some(self.scope),
            tags,
            sync,
            dry_run,
            chunks: ChunkOptions { size: self.chunk_size, overlap, statute },
            read: ReadOptions { encoding, password, isolation, timeout: None },
        };
        let reply = store.ingest(&context.caller, &request)?;
        if !dry_run {
            context.notes(&context.settle(store));
        }
        Ok(reply)
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        if !self.dry_run {
            return context.answer(&self.ingest(context, &context.open_or_create()?)?, ingested);
        }
        // A dry run creates no store, so where there is none it compares with an empty one.
        let empty = tempfile::tempdir()?;
        let store = match context.open_if_any()? {
            Some(store) => store,
            None => context.options().open(&empty)?,
        };
        let reply = self.ingest(context, &store)?;
        context.answer(&reply, |it| format!("{}\ndry run: nothing was changed", ingested(it)))
    }
}

pub fn held(count: u64) -> Option<String> {
    (count > 0).then(|| format!("{count} held: see `lazaretto review` and `lazaretto holds`"))
}

pub fn ingested(reply: &Ingested) -> String {
    let skipped =
        reply.skipped.iter().map(|it| format!("skipped {}: {}", it.path.display(), it.reason));
    let renamed = reply.renamed.iter().map(|(old, new)| format!("renamed {old} to {new}"));
    let removed = reply.removed.iter().map(|path| format!("removed {path}"));
    let mut summary = format!(
        "{} stored, {}",
        plural(reply.documents, "document"),
        plural(reply.chunks, "new chunk")
    );
    for (count, noun, what) in [
        (reply.kept, "chunk", "kept"),
        (reply.superseded, "chunk", "superseded"),
        (reply.unchanged, "file", "unchanged"),
    ] {
        summary.extend((count > 0).then(|| format!(", {} {what}", plural(count, noun))));
    }
    summary.extend((reply.chunks > 0).then(|| format!(", batch {}", reply.batch)));
    inert(&lines(skipped.chain(renamed).chain(removed).chain([summary]).chain(held(reply.held))))
}
