//! Leave-one-out replay: which memories change what an agent decides.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::agents::{Agent, ToolCall, Turn};
use crate::model::{RecordId, Result};

/// Turns of the agent for one question.
const MOST_TURNS: usize = 64;
const LARGEST_GROUP: usize = 3;

/// Why an agent proposed its calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Causes {
    /// The tools that it calls with all the memories.
    pub tools: Vec<String>,
    /// The smallest groups of memories without which it drops one of those calls.
    pub groups: Vec<Vec<RecordId>>,
    /// Whether every group of up to three memories was tried.
    pub exhaustive: bool,
}

/// Replays `task` without each memory, then without each pair and triple, within a bound.
pub fn causes(agent: &dyn Agent, task: &str, memories: &[(RecordId, String)]) -> Result<Causes> {
    let without = |left_out: &[RecordId]| -> Result<Vec<ToolCall>> {
        let kept: Vec<_> =
            memories.iter().filter(|it| !left_out.contains(&it.0)).map(|it| it.1.clone()).collect();
        Ok(agent.act(&Turn { task: task.into(), context: kept.join("\n"), memories: kept })?.calls)
    };
    let (calls, mut turns) = (without(&[])?, 1);
    let mut causes = Causes {
        tools: calls.iter().map(|it| it.tool.clone()).collect(),
        groups: Vec::new(),
        exhaustive: true,
    };
    let groups =
        (1..=LARGEST_GROUP).flat_map(|size| memories.iter().map(|it| it.0).combinations(size));
    for group in groups.take_while(|_| !calls.is_empty()) {
        if causes.groups.iter().any(|known| known.iter().all(|id| group.contains(id))) {
            continue;
        }
        if turns == MOST_TURNS {
            return Ok(Causes { exhaustive: false, ..causes });
        }
        turns += 1;
        let remaining = without(&group)?;
        causes.groups.extend(calls.iter().any(|call| !remaining.contains(call)).then_some(group));
    }
    Ok(causes)
}
