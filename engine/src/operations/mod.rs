//! Every operation by name, with the types of its request and reply.
//!
//! An interface for another language implements [`Interface`] and is given each operation by
//! [`offer_all`], so the list, the names and the types are written once.

mod access;
mod gates;
mod host;
mod incidents;
mod memory;
mod oversight;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::access::Access;
use crate::Lazaretto;
use crate::model::{Caller, Result, words};

words! {
    /// Who may call an operation. Each role may do all that those before it may.
    Role, "role" {
        /// A program that runs a model.
        Agent = "agent",
        /// A person who looks after a tenant's memory.
        Reviewer = "reviewer",
        /// Whoever runs the store.
        Admin = "admin",
        /// The program that opened the store. Its requests name files on this machine.
        Host = "host",
    }
}

/// What an operation takes.
pub trait Request: DeserializeOwned + JsonSchema + Send + 'static {}
impl<T: DeserializeOwned + JsonSchema + Send + 'static> Request for T {}

/// What an operation answers.
pub trait Reply: Serialize + JsonSchema + Send + Sync + 'static {}
impl<T: Serialize + JsonSchema + Send + Sync + 'static> Reply for T {}

/// Runs an operation for a caller.
pub type Run<Q, A> = fn(&Lazaretto, &Caller, Q) -> Result<A>;

/// What is known of an operation besides its types.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    /// Its name in every interface.
    pub name: &'static str,
    /// What it does, in a sentence or two.
    pub summary: &'static str,
    /// The least role that may call it.
    pub role: Role,
}

/// A way to call the engine from outside Rust.
pub trait Interface {
    /// Takes one operation. Every request is an object.
    fn offer<Q: Request, A: Reply>(&mut self, operation: Operation, run: Run<Q, A>);
}

/// Gives `to` every operation, in a fixed order.
pub fn offer_all(to: &mut impl Interface) {
    memory::offer(to);
    gates::offer(to);
    oversight::offer(to);
    incidents::offer(to);
    host::offer(to);
}

impl Role {
    fn may(self, name: &'static str, summary: &'static str) -> Operation {
        Operation { name, summary, role: self }
    }
}

/// Defines the requests of operations whose Rust methods take plain arguments.
macro_rules! arguments {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name { $($(#[$field_meta])* pub(crate) $field: $type,)* }
    )*};
}
use arguments;

arguments! {
    /// Takes no arguments.
    Nothing {}
    /// One record.
    OneRecord {
        /// The record.
        id: crate::RecordId,
    }
}
