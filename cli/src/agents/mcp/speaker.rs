//! Whose session a call to the server belongs to. A server outlives sessions and may serve several
//! at once, so the hook, which sees each call first, says.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::notes::{Notes, Topic};
use crate::agents::repository::Repository;

/// An older note that no call id ties down may be of a refused call, or of a process that is gone.
const FRESH: Duration = Duration::from_secs(3600);

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::agents) struct Speaker {
    pub session: String,
    pub is_subagent: bool,
    pub repository: Option<Repository>,
}

/// A host starts both its hooks and its servers.
fn host_process() -> Option<Topic<'static>> {
    #[cfg(unix)]
    return Some(Topic::Process(std::os::unix::process::parent_id()));
    #[cfg(not(unix))]
    None
}

impl Speaker {
    pub fn alone(session: String) -> Self {
        Self { session, is_subagent: false, repository: None }
    }

    /// Tells the server that the next such call is this speaker's.
    pub fn hand_over(&self, notes: &Notes, id: Option<&str>, tool: &str, arguments: &Value) {
        id.iter().for_each(|id| notes.put(Topic::CallerOf(id), self));
        notes.put(Topic::CallerWith(tool, arguments), self);
    }

    pub fn handed_over(
        notes: &Notes,
        id: Option<&str>,
        tool: &str,
        arguments: &Value,
    ) -> Option<Self> {
        let alike = Topic::CallerWith(tool, arguments);
        let by_arguments =
            notes.age(alike).filter(|&age| age < FRESH).and_then(|_| notes.take(alike));
        id.and_then(|id| notes.take(Topic::CallerOf(id))).or(by_arguments)
    }

    /// Tells the host's servers of its latest session, for calls that no hook sees.
    pub fn announce(&self, notes: &Notes) {
        host_process().into_iter().for_each(|topic| notes.put(topic, self));
    }

    pub fn announced(notes: &Notes) -> Option<Self> {
        let topic = host_process()?;
        notes.age(topic).filter(|&age| age < FRESH).and_then(|_| notes.get(topic))
    }
}
