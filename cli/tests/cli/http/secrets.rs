//! No reply shows a credential, wherever it is stored.

use serde_json::json;

use super::server::Server;

const BODY: &str = "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hs1Fj5Gp0Ya2Ue";

#[test]
fn no_field_view_or_error_shows_one() {
    let (server, key) = (Server::start(&[]), format!("ghp_{BODY}"));
    let admin = server.admin();
    admin.ok("set_policy", json!({ "policy": "write: {mask_secrets: false}" }));
    let record = json!({
        "text": format!("The kiln's key:\n{key}"), "ref": key, "source": key, "tags": [key], "trace_id": key,
        "meta": { "password": BODY, &key: { "deep": [format!("\"{key}\"")] }, "plain": "tab\t\"quoted\" \\ \u{1} 窑" },
        "caller": { "session": key },
    });
    let id = admin.ok("remember", record)["id"].take();
    let text = format!("# Kiln {key}\n\nThe kiln opens with {key} only.\n");
    server.shell.write("kiln.md", &text);
    server.shell.json(&["ingest", "kiln.md"]);
    let within = text.rfind(BODY).unwrap();
    for (name, body) in [
        ("recall", json!({ "query": "kiln", "explain": true })),
        ("list", json!({ "reviewer": true })),
        ("inspect", json!({ "id": id })),
        ("history", json!({ "id": id, "reviewer": true })),
        ("audit", json!({})),
        ("document", json!({ "document": "kiln.md", "reviewer": true })),
        (
            "document",
            json!({ "document": "kiln.md", "reviewer": true, "start": within, "end": within + 20 }),
        ),
        ("remember", json!({ "text": "x", "channel": key })),
        ("remember", json!({ &key: 1 })),
        ("document", json!({ "document": key })),
        (&key, json!({})),
    ] {
        let reply = admin.post(name, &body).body;
        assert!(reply.contains("[masked:") && !reply.contains(&BODY[..16]), "{name}: {reply}");
    }
    assert_eq!(
        admin.ok("inspect", json!({ "id": id }))["meta"]["plain"],
        "tab\t\"quoted\" \\ \u{1} 窑"
    );

    let own =
        admin.ok("remember", json!({ "text": format!("Use {}", server.token.as_ref().unwrap()) }));
    assert_eq!(
        admin.ok("show", json!({ "id": own["id"] }))["text"],
        "Use [masked:lazaretto_token]"
    );
}

#[test]
fn a_private_key_that_spans_chunks_is_not_shown() {
    let server = Server::start(&[]);
    let lines: String = (0..60).map(|it| format!("{BODY}{it:02}{}\n", &BODY[..27])).collect();
    let (begin, end) = ("-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----");
    server
        .shell
        .write("kiln.txt", format!("The kiln's key.\n\n{begin}\n{lines}{end}\n\nKeep it safe.\n"));
    server.shell.json(&["ingest", "kiln.txt"]);
    for body in [json!({}), json!({ "reviewer": true })] {
        let reply = server.admin().ok("list", body).to_string();
        assert!(reply.contains("Keep it safe") && !reply.contains(&BODY[..16]), "{reply}");
    }
}
