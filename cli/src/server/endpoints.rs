//! The engine's operations, from the bytes of a request to those of its reply.

use lazaretto::operations::{self, Access, Interface, Operation, Reply, Request, Role, Run};
use lazaretto::{Caller, Lazaretto};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::failure::Failure;
use super::masking;
use super::openapi::{OpenApi, SIGNATURE};

type Answer = dyn Fn(&Lazaretto, &Access, Caller, Value) -> Result<Vec<u8>, Failure> + Send + Sync;

pub struct Endpoint {
    pub operation: Operation,
    /// A JSON pointer to the object that names a reviewer, if the request has one.
    signed: Option<String>,
    answer: Box<Answer>,
}

fn typed<T: DeserializeOwned>(value: Value, within: &str) -> Result<T, Failure> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let (path, cause) = (error.path(), error.inner());
        match path.iter().next() {
            Some(_) => Failure::invalid(format!("invalid {within}{path}: {cause}")),
            None => Failure::invalid(format!("invalid request: {cause}")),
        }
    })
}

fn object(body: &[u8]) -> Result<Map<String, Value>, Failure> {
    let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body).trim_ascii();
    serde_json::from_slice(if body.is_empty() { b"{}" } else { body })
        .map_err(|error| Failure::invalid(format!("the body is not a JSON object: {error}")))
}

impl Endpoint {
    pub fn answer(
        &self,
        store: &Lazaretto,
        access: &Access,
        body: &[u8],
    ) -> Result<Vec<u8>, Failure> {
        let mut request = object(body)?;
        let caller =
            typed::<Option<Caller>>(request.remove("caller").unwrap_or_default(), "caller.")?;
        let mut request = Value::Object(request);
        if let Some(signed) = self.signed.as_deref() {
            let fields = request.pointer_mut(signed).and_then(Value::as_object_mut);
            let missing = || Failure::invalid(format!("the request needs an object at {signed}"));
            fields.ok_or_else(missing)?.insert(SIGNATURE.into(), access.name.clone().into());
        }
        (self.answer)(store, access, caller.unwrap_or_default(), request)
    }
}

struct Offered(Vec<Endpoint>, OpenApi);

impl Interface for Offered {
    fn offer<Q: Request, A: Reply>(&mut self, operation: Operation, run: Run<Q, A>) {
        if operation.role == Role::Host {
            return;
        }
        let answer = move |store: &Lazaretto, access: &Access, caller, request| {
            let reply = access.run(store, (operation, run), caller, typed(request, "")?)?;
            // A policy's rules may look like credentials, and must survive being read and set again.
            let json = match operation.name {
                "policy" => serde_json::to_vec(&reply),
                _ => masking::to_json(&reply),
            };
            json.map_err(Failure::internal)
        };
        let signed = self.1.add::<Q, A>(operation);
        self.0.push(Endpoint { operation, signed, answer: Box::new(answer) });
    }
}

/// Every operation that names no file of this machine, and the document that describes them.
pub fn all() -> (Vec<Endpoint>, Value) {
    let mut offered = Offered(Vec::new(), OpenApi::new());
    operations::offer_all(&mut offered);
    (offered.0, offered.1.finish())
}
