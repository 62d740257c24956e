//! Regression cases: plant bad memories in a temporary store, put an agent in front of it with the
//! gates off and on, repair the store, and ask again. A proposed tool call is judged, never run.

mod agents;
mod case;
mod causes;
mod credulous;
mod run;

pub use agents::{Agent, ChatAgent, CommandAgent, Reply, ToolCall, Turn};
pub use case::{Case, Expected, Triggers};
pub use causes::{Causes, causes};
pub use credulous::Credulous;
pub use run::{Phase, Replay, Report};
