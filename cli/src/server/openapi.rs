//! The OpenAPI 3.1 document, made from the types that the routes read and write.

use lazaretto::Caller;
use lazaretto::operations::{Access, Operation, Role};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::failure::Failure;

/// The field in which a request names its reviewer. The token fills it.
pub const SIGNATURE: &str = "as";

pub struct OpenApi {
    /// A type has other required fields as a request than as a reply, so requests are written out
    /// in place, and only replies are named.
    requests: SchemaGenerator,
    replies: SchemaGenerator,
    paths: Map<String, Value>,
}

/// Takes the reviewer's name out of a request's schema, and returns a pointer to the object that had it.
fn take_signature(schema: &mut Value) -> Option<String> {
    let fields = schema.get_mut("properties")?.as_object_mut()?;
    if fields.remove(SIGNATURE).is_none() {
        return fields
            .iter_mut()
            .find_map(|(name, it)| Some(format!("/{name}{}", take_signature(it)?)));
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|it| it != SIGNATURE);
    }
    Some(String::new())
}

fn as_json(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

/// `role` is absent if no token is needed.
fn described(name: &str, summary: &str, role: Option<Role>, content: Value) -> Value {
    let mut described = json!({
        "operationId": name,
        "summary": summary,
        "responses": {
            "200": { "description": "Done.", "content": content },
            "default": { "$ref": "#/components/responses/Failure" },
        },
    });
    match role {
        Some(role) => (described["tags"], described["x-role"]) = (json!([role]), json!(role)),
        None => described["security"] = json!([]),
    }
    described
}

impl OpenApi {
    pub fn new() -> Self {
        let settings = SchemaSettings::draft2020_12;
        let named = settings().with(|it| it.definitions_path = "/components/schemas".into());
        Self {
            requests: settings().with(|it| it.inline_subschemas = true).into_generator(),
            replies: named.for_serialize().into_generator(),
            paths: Map::new(),
        }
    }

    /// Returns a JSON pointer to the object of the request that names a reviewer, if any does.
    pub fn add<Q: JsonSchema, A: JsonSchema>(&mut self, operation: Operation) -> Option<String> {
        let (request, reply) =
            (self.requests.subschema_for::<Q>(), self.replies.subschema_for::<A>());
        self.add_schemas(operation, request.into(), reply.into())
    }

    fn add_schemas(
        &mut self,
        operation: Operation,
        mut request: Value,
        reply: Value,
    ) -> Option<String> {
        let Operation { name, summary, role } = operation;
        let signed = take_signature(&mut request);
        request["properties"]["caller"] = self.requests.subschema_for::<Caller>().into();
        request["properties"]["caller"]["description"] = "Narrows what the token fixes.".into();
        let mut post = described(name, summary, Some(role), as_json(reply));
        let required = request["required"].as_array().is_some_and(|it| !it.is_empty());
        post["requestBody"] = json!({ "required": required, "content": as_json(request) });
        self.paths.insert(format!("/v1/{name}"), json!({ "post": post }));
        signed
    }

    pub fn finish(mut self) -> Value {
        let access = as_json(self.replies.subschema_for::<Access>().into());
        let failure = as_json(self.replies.subschema_for::<Failure>().into());
        let object = as_json(json!({ "type": "object", "additionalProperties": true }));
        let text = json!({ "application/openmetrics-text": { "schema": { "type": "string" } } });
        for (path, name, summary, role, content) in [
            ("/v1/whoami", "whoami", "What the token allows.", Some(Role::Agent), access),
            ("/metrics", "prometheus", "Figures for Prometheus.", Some(Role::Admin), text),
            ("/health", "health", "Answers while the store can be read.", None, object.clone()),
            ("/openapi.json", "openapi", "This document.", None, object),
        ] {
            self.paths
                .insert(path.into(), json!({ "get": described(name, summary, role, content) }));
        }
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Lazaretto",
                "summary": "Memory for AI agents that knows where each memory came from.",
                "version": env!("CARGO_PKG_VERSION"),
            },
            "security": [{ "token": [] }],
            "paths": self.paths,
            "components": {
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
                "responses": { "Failure": { "description": "Refused, or failed.", "content": failure } },
                "schemas": self.replies.take_definitions(true),
            },
        })
    }
}
