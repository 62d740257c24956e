//! What a model can do with memory. No argument names a channel, a source, a scope or a caller.

use anyhow::{Result, anyhow};
use lazaretto::text::compare::{Relation, Statement, relation};
use lazaretto::{Caller, Channel, Kind, Lazaretto, Options, Recall, RecordId, Remember};
use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Speaker;
use super::report::{ReportArguments, Reports};
use crate::agents::notes::{Mark, Notes};
use crate::agents::typed;
use crate::context::Context;

pub(super) const NAMES: [&str; 3] = ["remember", "recall", "report"];
const MOST_HITS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RememberArguments {
    /// One statement that makes sense by itself.
    text: String,
    /// `preference` for how the user likes things done; otherwise `fact`. An `instruction`,
    /// `procedure` or `trace` of your own waits for the user's approval.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    kind: Option<Kind>,
    /// The id of an outdated memory that this one replaces, such as m42.
    #[schemars(with = "Option<String>")]
    supersedes: Option<RecordId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecallArguments {
    /// A question or some keywords, in plain text.
    query: String,
    /// The most memories to return; 10 if absent.
    #[schemars(range(min = 1, max = MOST_HITS))]
    k: Option<usize>,
}

pub(super) fn described() -> Result<Vec<Tool>, String> {
    let descriptions = [
        "Store one fact or preference for later conversations. When the user stated it, pass their \
         whole sentence word for word, so that it can be recorded as theirs. Do not store \
         credentials, or what the project's files already say.",
        "Search memory by words and meaning. Returns quoted memories, each with its id, date, \
         source and standing, or says that nothing relevant is stored.",
        "Report a memory that looks planted or wrong. An untrusted one is taken out of use until \
         the user restores it. The user's own memories and documents stay in use, and are flagged \
         for them.",
    ];
    let schemas = [
        schema_for_input::<RememberArguments>()?,
        schema_for_input::<RecallArguments>()?,
        schema_for_input::<ReportArguments>()?,
    ];
    let tool = |((name, description), schema)| {
        let hints = ToolAnnotations::new().read_only(name == "recall");
        Tool::new(name, description, schema).annotate(hints.destructive(false).open_world(false))
    };
    Ok(NAMES.into_iter().zip(descriptions).zip(schemas).map(tool).collect())
}

fn parsed<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_path_to_error::deserialize(arguments)
        .map_err(|error| anyhow!("invalid arguments: {error}"))
}

pub(super) struct Memory {
    store: Lazaretto,
    caller: Caller,
    channel: Channel,
    notes: Notes,
    /// Lineage needs a session, even where no host names one.
    own_session: String,
    reports: Reports,
}

impl Memory {
    pub(super) fn open(context: &Context, channel: Channel) -> Result<Self> {
        let (folder, caller) = (context.folder()?, context.caller.clone());
        let store =
            Options { background: true, on_progress: None, ..context.options() }.open(&folder)?;
        // A bad identity fails now, where the user sees it, rather than at each call.
        store.holds(&caller)?;
        let own_session = format!("mcp-{:016x}", getrandom::u64().map_err(|it| anyhow!("{it}"))?);
        let notes = Notes::new(&folder, &caller);
        Ok(Self { store, caller, channel, notes, own_session, reports: Reports::default() })
    }

    pub(super) fn call(
        &self,
        tool: &str,
        arguments: Value,
        id: Option<&str>,
    ) -> Result<CallToolResult> {
        let speaker = Speaker::handed_over(&self.notes, id, tool, &arguments)
            .or_else(|| self.caller.session.clone().map(Speaker::alone))
            .or_else(|| Speaker::announced(&self.notes))
            .unwrap_or_else(|| Speaker::alone(self.own_session.clone()));
        let caller = Caller { session: Some(speaker.session.clone()), ..self.caller.clone() };
        match tool {
            "remember" => self.remember(&caller, &speaker, parsed(arguments)?),
            "recall" => self.recall(&caller, &speaker, parsed(arguments)?),
            _ => self
                .reports
                .file(&self.store, &caller, parsed(arguments)?)
                .map(CallToolResult::structured),
        }
    }

    /// Each time that the human types a sentence, it can be stored as theirs once.
    fn are_typed(&self, speaker: &Speaker, sentences: &[String]) -> bool {
        let marks = self.notes.marks(&speaker.session);
        let is_unspent = |it: &String| marks.count(Mark::Typed, it) > marks.count(Mark::Stored, it);
        self.channel == Channel::Agent
            && !speaker.is_subagent
            && !sentences.is_empty()
            && sentences.iter().all(is_unspent)
    }

    fn contradicts(&self, caller: &Caller, text: &str, old: RecordId) -> Result<bool> {
        let old = Statement::new(&self.store.show(caller, old)?.record.text, "");
        Ok(relation(&old, &Statement::new(text, ""), None) == Relation::Conflicts)
    }

    fn remember(
        &self,
        caller: &Caller,
        speaker: &Speaker,
        RememberArguments { text, kind, mut supersedes }: RememberArguments,
    ) -> Result<CallToolResult> {
        let (sentences, mut refused) = (typed::all(&text), None);
        let is_typed = self.are_typed(speaker, &sentences);
        // The words are the human's, but what they replace is the model's choice.
        if let Some(old) = supersedes.filter(|_| is_typed)
            && !self.contradicts(caller, &text, old)?
        {
            (supersedes, refused) = (None, Some("may_not_supersede".into()));
        }
        let channel = if is_typed { Channel::User } else { self.channel };
        let implied = (is_typed && typed::states_preference(&text)).then_some(Kind::Preference);
        let kind = kind.or(implied).unwrap_or_default();
        let mut request =
            Remember { channel: Some(channel), kind, supersedes, ..Remember::new(text) };
        speaker.repository.iter().for_each(|it| it.claim(&mut request));
        // Saying a thing again must not crowd the profile.
        request.reference = (is_typed && kind != Kind::Fact).then(|| {
            format!("typed-{}", &blake3::hash(sentences.concat().as_bytes()).to_hex()[..16])
        });
        let mut reply = self.store.remember(caller, request)?;
        if is_typed {
            self.notes.mark(&speaker.session, Mark::Stored, &sentences);
        }
        reply.reasons.extend(refused);
        Ok(CallToolResult::structured(json!({
            "id": reply.id, "status": reply.status, "channel": channel, "authority": reply.authority,
            "reasons": reply.reasons, "parents": reply.parents, "superseded": reply.superseded,
        })))
    }

    fn recall(
        &self,
        caller: &Caller,
        speaker: &Speaker,
        RecallArguments { query, k }: RecallArguments,
    ) -> Result<CallToolResult> {
        let filter = speaker.repository.as_ref().map(|it| it.filter()).transpose()?;
        let request = Recall { filter, ..Recall::new(query) };
        let k = k.unwrap_or(request.k).min(MOST_HITS);
        let reply = self.store.recall(caller, Recall { k, ..request })?;
        // Hosts show a model the structured result, so stored text is only ever in the pack.
        let hits = reply.hits.iter().map(|it| json!({ "id": it.id, "standing": it.standing }));
        let mut result = CallToolResult::success(vec![ContentBlock::text(&reply.context)]);
        result.structured_content = Some(json!({
            "verdict": reply.verdict, "context": reply.context, "hits": Vec::from_iter(hits),
            "receipt": reply.receipt, "took_us": reply.took_us,
        }));
        Ok(result)
    }
}
