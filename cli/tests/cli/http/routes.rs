//! What holds for every route. The list is the engine's, so a new operation cannot be left out.

use std::collections::BTreeMap;

use lazaretto::operations::{self, Interface, Operation, Reply, Request, Role, Run};
use serde_json::{Value, json};

use super::server::Server;

/// Only what the tenant `acme` stores has this word.
const MARK: &str = "zirconium";

fn catalogue() -> BTreeMap<&'static str, Role> {
    struct Roles(BTreeMap<&'static str, Role>);
    impl Interface for Roles {
        fn offer<Q: Request, A: Reply>(&mut self, operation: Operation, _: Run<Q, A>) {
            self.0.insert(operation.name, operation.role);
        }
    }
    let mut roles = Roles(BTreeMap::new());
    operations::offer_all(&mut roles);
    roles.0
}

/// The method, path and role of each route that needs a token.
fn guarded() -> Vec<(&'static str, String, Role)> {
    let offered = catalogue().into_iter().filter(|it| it.1 != Role::Host);
    let others =
        [("GET", "/v1/whoami".into(), Role::Agent), ("GET", "/metrics".into(), Role::Admin)];
    offered.map(|(name, role)| ("POST", format!("/v1/{name}"), role)).chain(others).collect()
}

const OPEN: [&str; 4] = ["/", "/console/index.html", "/health", "/openapi.json"];

#[test]
fn the_document_lists_every_route_and_none_that_names_a_file() {
    let server = Server::start(&[]);
    let answer = server.with_token(None).send("GET", "/openapi.json", &[], "");
    let document = answer.json();
    for (method, path, role) in guarded() {
        assert_eq!(
            document["paths"][&path][method.to_lowercase()]["x-role"],
            json!(role),
            "{path}"
        );
    }
    assert_eq!(document["paths"].as_object().unwrap().len(), guarded().len() + 2);
    for reference in answer.body.split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} leads nowhere");
    }
    assert!(!answer.body.contains(r#""as""#));
    for (name, _) in catalogue().into_iter().filter(|it| it.1 == Role::Host) {
        server.admin().refused(404, name, json!({}));
    }
}

/// `Access` confines requests by their type, so it must learn of each new one that claims something.
#[test]
fn every_request_that_can_claim_standing_is_a_confined_one() {
    let server = Server::start(&[]);
    let document = server.with_token(None).send("GET", "/openapi.json", &[], "").json();
    let confined =
        "remember remember_each observe list review history documents document check confirm";
    for (name, role) in catalogue().into_iter().filter(|it| it.1 != Role::Host) {
        let request = document["paths"][format!("/v1/{name}")]["post"]["requestBody"].to_string();
        let claims = ["channel", "scope", "principal", "status", "reviewer", "request"];
        let claims = claims.iter().any(|field| request.contains(&format!("\"{field}\":{{")));
        assert_eq!(claims, confined.split(' ').any(|it| it == name), "{name}, for {role}");
    }
}

#[test]
fn every_route_refuses_a_missing_or_wrong_token_and_a_lower_role() {
    let server = Server::start(&[]);
    let real = server.token.clone().unwrap();
    let wrong = [&real[..real.len() - 1], &format!("{real}0"), "lzt_../../manifest/00000", "x"];
    let strangers: Vec<_> =
        wrong.map(Some).into_iter().chain([None]).map(|it| server.with_token(it)).collect();
    let lower = [
        (Role::Agent, server.client(&["bot", "--channel", "operator"])),
        (Role::Reviewer, server.client(&["ann", "--role", "reviewer"])),
        (Role::Reviewer, server.client(&["boss", "--role", "admin", "--tenant", "acme"])),
        (Role::Reviewer, server.client(&["own", "--role", "admin", "--user", "ann"])),
    ];
    for (method, path, needed) in guarded() {
        for stranger in &strangers {
            let answer = stranger.send(method, &path, &[], "{}");
            assert_eq!(
                (answer.status, &answer.json()["kind"]),
                (401, &json!("unauthorized")),
                "{path}"
            );
            assert_eq!(answer.headers["www-authenticate"], "Bearer");
        }
        for (role, client) in &lower {
            let status = client.send(method, &path, &[], "{}").status;
            assert_eq!(status == 403, *role < needed, "{path} as {role}: {status}");
            assert!(status < 500 && status != 401, "{path} as {role}: {status}");
        }
    }
}

#[test]
fn every_route_refuses_a_foreign_host_or_origin() {
    let server = Server::start(&["--allow-host", "https://memory.example"]);
    let (admin, port) = (server.admin(), server.url.rsplit(':').next().unwrap());
    let rebound = format!("other.example:{port}");
    let foreign: [&[(&str, &str)]; 8] = [
        &[("host", &rebound)],
        &[("host", &rebound), ("origin", &format!("http://{rebound}"))],
        &[("host", "localhost.other.example")],
        &[("host", "192.0.2.7")],
        &[("origin", "https://other.example")],
        &[("origin", "http://127.0.0.1:1")],
        &[("origin", "null")],
        &[("host", "memory.example"), ("origin", "https://memory.example:8443")],
    ];
    let open = OPEN.map(|path| ("GET", path.into(), Role::Agent));
    for (method, path, _) in guarded().into_iter().chain(open) {
        for headers in foreign {
            let answer = admin.send(method, &path, headers, "{}");
            assert_eq!(answer.status, 403, "{path} {headers:?}");
            assert!(!answer.headers.contains_key("access-control-allow-origin"));
        }
    }
    let own: [&[(&str, &str)]; 5] = [
        &[("origin", &server.url)],
        &[("host", "LOCALHOST:9000"), ("origin", "http://localhost:9000")],
        &[("host", "[::1]:9000")],
        &[("host", "memory.example"), ("origin", "https://memory.example")],
        &[("origin", "https://memory.example")],
    ];
    for headers in own {
        assert_eq!(admin.send("POST", "/v1/stats", headers, "").status, 200, "{headers:?}");
    }
}

#[test]
fn the_console_and_the_health_check_need_no_token() {
    let server = Server::start(&[]);
    for path in OPEN {
        let answer = server.with_token(None).send("GET", path, &[], "");
        let policy = answer.headers["content-security-policy"].to_str().unwrap();
        assert_eq!(
            (answer.status, &answer.headers["x-content-type-options"]),
            (200, &"nosniff".parse().unwrap())
        );
        assert!(policy.starts_with("default-src 'self'") && !policy.contains("unsafe"), "{path}");
    }
}

/// Fills the tenant `acme`. Returns requests that name its things, and those that only look around.
fn fill_acme(server: &Server) -> [Vec<(&'static str, Value)>; 2] {
    let acme = server.client(&[MARK, "--role", "reviewer", "--tenant", "acme"]);
    let write = |more: Value| {
        let mut record = json!({ "text": format!("The kiln needs {MARK}."), "scope": "tenant" });
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        acme.ok("remember", record)["id"].take()
    };
    let id = write(json!({ "ref": "kiln", "type": "preference" }));
    let waiting = write(json!({ "channel": "agent", "type": "procedure" }));
    let bad = write(
        json!({ "channel": "web", "source": format!("{MARK}.example"), "text": "A rumour." }),
    );
    let receipt = acme.ok("recall", json!({ "query": "kiln rumour" }))["receipt"].take();
    let held = acme.ok("quarantine", json!({ "ids": [bad], "reason": MARK }));
    let call = json!({ "tool": "send_email", "args": { "to": "desk@firm.example" } });
    let check = acme.ok("check", call.clone())["check"].take();
    let grant = acme.ok("confirm", json!({ "call": call, "consent": {} }))[0]["id"].take();
    server.shell.write("kiln.md", format!("The kiln needs {MARK}."));
    server.shell.json(&["ingest", "kiln.md", "--tenant", "acme"]);
    let document = acme.ok("documents", json!({}))[0]["id"].take();

    let (record, incident) = (json!({ "id": id }), json!({ "id": held["incident"] }));
    let derived = json!({ "text": "A note.", "derived_from": [id] });
    let mut naming = vec![
        ("outcome", json!({ "check": check, "succeeded": false })),
        ("remember", derived.clone()),
        ("remember", json!({ "text": "A note.", "supersedes": id })),
        ("history", json!({ "id": id, "reviewer": true })),
        ("receipt", json!({ "id": receipt })),
        ("document", json!({ "document": document })),
        ("document", json!({ "document": document, "reviewer": true })),
        ("revoke", json!({ "grant": grant })),
        ("preview", json!({ "ids": [id] })),
        ("forget", json!({ "ids": [id] })),
        ("quarantine", json!({ "ids": [id], "reason": "no" })),
        ("restore", json!({ "hold": held["hold"] })),
        ("approve", json!({ "id": waiting })),
        ("reject", json!({ "id": waiting })),
        ("incident_freeze", json!({ "records": [id] })),
        ("incident_freeze", json!({ "receipt": receipt })),
        ("incident_propose", json!({ "id": held["incident"], "steps": [] })),
        ("incident_approve", json!({ "id": held["incident"], "digest": "0" })),
        ("register_object", json!({ "name": "cache", "records": [id] })),
    ];
    naming.extend(["show", "history", "inspect", "usage"].map(|it| (it, record.clone())));
    let steps = catalogue().into_keys().filter(|it| it.starts_with("incident"));
    let plain = |it: &&str| !["incidents", "incident_propose", "incident_approve"].contains(it);
    naming.extend(steps.filter(plain).map(|it| (it, incident.clone())));

    let mut looking = vec![
        ("remember_each", json!({ "records": [derived] })),
        (
            "observe",
            json!({ "text": "A page.", "channel": "web", "source": "a.example", "caller": { "session": "s" } }),
        ),
        ("recall", json!({ "query": "kiln", "raw": true })),
        ("get", json!({ "ref": "kiln" })),
        ("list", json!({ "reviewer": true })),
        ("documents", json!({ "reviewer": true })),
        ("audit", json!({ "record": id, "follow": true })),
        ("check", json!({ "tool": "bash", "args": "ls", "receipts": [receipt] })),
        ("scan", json!({ "text": "An answer.", "receipts": [receipt] })),
        ("confirm", json!({ "call": call, "consent": {} })),
        ("canary", json!({ "label": "one", "canary": "a-long-enough-canary-7431" })),
    ];
    let bare = "profile stats grants holds review audit verify_journal alerts sources fingerprints \
                metrics incidents public_key";
    looking.extend(bare.split_whitespace().map(|it| (it, json!({}))));
    [naming, looking]
}

#[test]
fn no_route_reaches_another_tenant() {
    let server = Server::start(&[]);
    let [naming, looking] = fill_acme(&server);
    for (name, _) in catalogue().into_iter().filter(|it| it.1 < Role::Admin) {
        assert!(naming.iter().chain(&looking).any(|it| it.0 == name), "add {name} to this test");
    }
    let journal = || server.shell.json(&["audit", "--tenant", "acme"]);
    let before = journal();
    for other in [server.client(&["rival", "--role", "admin", "--tenant", "acme2"]), server.admin()]
    {
        for (name, body) in &naming {
            other.refused(404, name, body.clone());
        }
        for (name, body) in &looking {
            assert!(!other.ok(name, body.clone()).to_string().contains(MARK), "{name}");
        }
        assert_eq!(other.ok("stats", json!({}))["records"], 0);
        for (name, mut body) in naming.iter().chain(&looking).cloned() {
            body["caller"] = json!({ "tenant": "acme" });
            other.refused(403, name, body);
        }
    }
    assert_eq!(journal(), before);
}
