//! The engine's operations by name, and their schemas.

use std::collections::HashMap;

use lazaretto::operations::{self, Interface, Operation, Reply, Request, Role, Run};
use lazaretto::{Caller, Lazaretto, Result};
use pyo3::prelude::*;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::answer::Answer;
use crate::request::Arguments;

pub(crate) type Call = Box<dyn Fn(&Lazaretto, &Caller, Arguments) -> Result<Answer> + Send + Sync>;

pub(crate) struct Entry {
    /// Its place in the catalogue.
    pub(crate) number: usize,
    /// Whether it works on files or on the whole store.
    pub(crate) is_long: bool,
    pub(crate) call: Call,
}

#[derive(Default)]
pub(crate) struct Catalogue(pub(crate) HashMap<&'static str, Entry>);

impl Catalogue {
    pub(crate) fn new() -> Self {
        let mut catalogue = Self::default();
        operations::offer_all(&mut catalogue);
        catalogue
    }
}

impl Interface for Catalogue {
    fn offer<Q: Request, A: Reply>(&mut self, operation: Operation, run: Run<Q, A>) {
        let call: Call = Box::new(move |store, caller, arguments| {
            run(store, caller, arguments.into_request()?).map(Answer::of)
        });
        let entry = Entry { number: self.0.len(), is_long: operation.role >= Role::Admin, call };
        self.0.insert(operation.name, entry);
    }
}

struct Schemas {
    requests: SchemaGenerator,
    replies: SchemaGenerator,
    operations: Vec<Value>,
}

impl Interface for Schemas {
    fn offer<Q: Request, A: Reply>(&mut self, operation: Operation, _: Run<Q, A>) {
        self.operations.push(json!({
            "name": operation.name,
            "summary": operation.summary,
            "request": self.requests.subschema_for::<Q>(),
            "reply": self.replies.subschema_for::<A>(),
        }));
    }
}

/// Every operation with the JSON schemas of its request and reply, as JSON.
#[pyfunction]
pub(crate) fn schemas() -> String {
    let mut schemas = Schemas {
        requests: SchemaSettings::default().for_deserialize().into_generator(),
        replies: SchemaSettings::default().for_serialize().into_generator(),
        operations: Vec::new(),
    };
    operations::offer_all(&mut schemas);
    let Schemas { requests, replies, operations } = schemas;
    let (requests, replies) = (requests.definitions(), replies.definitions());
    json!({"operations": operations, "requests": requests, "replies": replies}).to_string()
}
