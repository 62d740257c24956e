//! What a session read, stored in passages so that lineage can tell which part a note came from.

use std::sync::Arc;

use super::admit::{Draft, Form};
use crate::model::limits::{TEXT, check_text};
use crate::model::{Caller, Error, Observe, RecordId, Remember, Result, Scope};
use crate::text::chunk::{ChunkOptions, Layout, Statute, chunk};
use crate::text::secrets;

/// The first passage's id, and a draft for each passage. `allocate` gives the first of so many ids.
pub(crate) fn observe(
    caller: &Caller,
    request: &Observe,
    allocate: impl FnOnce(u64) -> u64,
) -> Result<(RecordId, Vec<Draft>)> {
    if caller.session.is_none() {
        return Err(Error::invalid("session", "an observation belongs to a session, so name one"));
    }
    check_text("text", &request.text, TEXT)?;
    // A credential that spans two passages would not be recognised in either.
    let text = secrets::mask(&request.text);
    let chunks = chunk(
        &text,
        &Layout::default(),
        &ChunkOptions { statute: Statute::Off, ..ChunkOptions::default() },
    );
    let (first, caller) = (RecordId(allocate(chunks.len() as u64)), Arc::new(caller.clone()));
    let draft = |range| {
        let passage = Remember::new(&text[range]).origin(request.channel, &request.source);
        let passage = Remember { scope: Some(Scope::Session), ..passage };
        Draft { form: Form::Observation { first }, ..Draft::new(caller.clone(), passage) }
    };
    Ok((first, chunks.into_iter().map(|chunk| draft(chunk.range)).collect()))
}
