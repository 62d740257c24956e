//! Making, listing and revoking tokens.

use serde_json::json;

use super::server::Server;
use crate::shell::Shell;

#[test]
fn the_first_start_makes_a_store_and_shows_a_token_once() {
    let mut first = Server::start_with(Shell::empty(), &["serve"]);
    assert!(first.url.starts_with("http://127.0.0.1:"));
    let me = first.admin().send("GET", "/v1/whoami", &[], "").json();
    assert_eq!(
        json!(["name", "tenant", "user", "role", "channel"].map(|it| &me[it])),
        json!(["admin", "default", null, "admin", "operator"])
    );
    let port = first.url.rsplit(':').next().unwrap();
    assert!(first.shell.fails(1, &["serve", "--port", port]).contains("--port"));

    let second =
        Server::start_with(std::mem::replace(&mut first.shell, Shell::empty()), &["serve"]);
    assert_eq!(second.token, None);
    second.with_token(first.token.as_deref()).ok("compact", json!({}));
    assert_eq!(second.with_token(first.token.as_deref()).ok("verify", json!({}))["ok"], true);
}

#[test]
fn a_token_is_stored_hashed_and_ends_in_a_running_server() {
    let server = Server::start(&[]);
    let (shell, agent) = (&server.shell, server.client(&["窑/../bot", "--user", "ann"]));
    let secret = &agent.token.as_ref().unwrap()[20..];
    agent.ok("list", json!({}));
    let listed = shell.json(&["token", "list"]);
    assert_eq!((&listed[1]["name"], &listed[1]["user"]), (&json!("窑/../bot"), &json!("ann")));
    assert!(!listed.to_string().contains(secret) && listed[1].get("hash").is_none());
    for file in shell.path("store/tokens").read_dir().unwrap().map(Result::unwrap) {
        assert!(!std::fs::read_to_string(file.path()).unwrap().contains(secret));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    }
    assert!(shell.fails(1, &["token", "create", "窑/../bot"]).contains("revoke it first"));
    assert!(shell.fails(1, &["token", "create", "root", "--role", "host"]).contains("role"));

    shell.json(&["token", "revoke", "窑/../bot"]);
    agent.refused(401, "list", json!({}));
    assert!(shell.fails(1, &["token", "revoke", "窑/../bot"]).contains("no token"));
    server.client(&["窑/../bot"]).ok("list", json!({}));
    agent.refused(401, "list", json!({}));
}

#[test]
fn an_archive_is_served_with_its_tokens_elsewhere() {
    let shell = Shell::with_embedder("none");
    shell.json(&["remember", "The kiln is fired on Mondays."]);
    shell.json(&["archive", "sealed"]);
    let server = Server::start_with(shell, &["serve", "--store", "sealed", "--tokens", "keys"]);
    assert_eq!(server.admin().ok("recall", json!({ "query": "kiln" }))["verdict"], "supported");
    server.admin().refused(403, "remember", json!({ "text": "A note." }));
    assert!(!server.shell.path("sealed/tokens").exists());
}
