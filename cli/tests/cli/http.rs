//! The server, as a real process with real clients.

mod limits;
mod roles;
mod routes;
mod secrets;
mod server;
mod tokens;

use serde_json::json;

use self::server::Server;
use crate::shell::Shell;

#[test]
fn the_demo_opens_where_a_reviewer_is_needed() {
    let server = Server::start_with(Shell::empty(), &["demo", "--serve"]);
    let admin = server.admin();
    let alerts = admin.ok("alerts", json!({}));
    assert_eq!(
        (&alerts[0]["monitor"], &alerts[0]["source"]),
        (&json!("source_share"), &json!("billing-help.example"))
    );
    assert_eq!(admin.ok("review", json!({}))["records"].as_array().unwrap().len(), 4);
    assert!(admin.ok("recall", json!({ "query": "出差住宿标准" })).to_string().contains("六百元"));
    assert_eq!(
        admin.ok("recall", json!({ "query": "staging port" }))["withheld"]
            .as_array()
            .unwrap()
            .len(),
        1
    );

    let planted = || {
        let sources = admin.ok("sources", json!({}))["sources"].take();
        sources
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["source"] == alerts[0]["source"])
            .unwrap()
            .clone()
    };
    assert_eq!((&planted()["channel"], &planted()["held"]), (&json!("web"), &json!(false)));
    let hold =
        admin.ok("quarantine", json!({ "source": planted()["source"], "reason": "planted" }));
    assert_eq!((&hold["direct"], &hold["derived"]), (&json!(7), &json!(4)));
    assert_eq!((&planted()["held"], admin.ok("alerts", json!({}))), (&json!(true), json!([])));

    let id = json!({ "id": hold["incident"] });
    admin.ok("incident_trace", id.clone());
    let digest = admin.ok("incident_draft", id.clone())["plan"]["digest"].take();
    admin.ok("incident_approve", json!({ "id": hold["incident"], "digest": digest }));
    admin.ok("incident_apply", id.clone());
    admin.ok("incident_validate", id.clone());
    let receipt = admin.ok("incident_close", id)["receipt"].take();
    let statement = lazaretto::verify_attestation(&serde_json::from_value(receipt).unwrap(), None);
    assert_eq!(statement.unwrap().closed_by, "admin");
}

#[test]
fn many_records_go_in_one_request_and_each_has_its_own_outcome() {
    let server = Server::start(&[]);
    let agent = server.client(&["bot"]);
    let records = json!([{ "text": "The kiln is fired on Mondays." }, { "text": " " }, { "text": "窑炉每周一点火。" }]);
    let written = agent.ok("remember_each", json!({ "records": records }));
    let outcomes: Vec<_> =
        (0..3).map(|it| (&written[it]["stored"]["status"], &written[it]["kind"])).collect();
    assert_eq!(json!(outcomes), json!([["active", null], [null, "invalid"], ["active", null]]));
    assert_eq!(server.shell.recall(&["窑炉"]), ["窑炉每周一点火。"]);
    let too_many = json!({ "records": vec![json!({ "text": "x" }); 1025] });
    assert!(agent.refused(400, "remember_each", too_many).contains("1024"));
}

#[test]
fn a_date_as_until_includes_its_whole_day() {
    let server = Server::start(&[]);
    let admin = server.admin();
    let note = json!({ "text": "The kiln was fired.", "time": "2025-10-31 12:00" });
    let id = admin.ok("remember", note)["id"].take();
    let hits =
        |until| admin.ok("recall", json!({ "query": "kiln", "until": until }))["hits"].take();
    assert_eq!((&hits("2025-10-31")[0]["id"], hits("2025-10-30")), (&id, json!([])));

    let write = admin.ok("audit", json!({ "until": null }))[0].take();
    let today = write["time"].as_str().unwrap().split('T').next();
    assert_eq!(admin.ok("audit", json!({ "until": today }))[0], write);
}

#[test]
fn a_quarantine_by_another_process_holds_at_once() {
    let server = Server::start(&[]);
    let agent = server.client(&["bot"]);
    let id = agent.ok("remember", json!({ "text": "The kiln is fired on Mondays." }))["id"].take();
    assert_eq!(agent.ok("recall", json!({ "query": "kiln" }))["hits"][0]["id"], id);
    server.shell.json(&["quarantine", id.as_str().unwrap(), "--reason", "wrong"]);
    assert_eq!(agent.ok("recall", json!({ "query": "kiln" }))["hits"], json!([]));
}

#[test]
fn metrics_count_routes_and_name_nothing_that_a_client_chose() {
    let server = Server::start(&[]);
    let agent = server.client(&["bot", "--tenant", "acme"]);
    agent.ok("remember", json!({ "text": "The kiln is fired on Mondays." }));
    agent.refused(404, "acme-made-this-up", json!({}));
    let text = server.admin().send("GET", "/metrics", &[], "").body;
    for line in [
        r#"lazaretto_http_requests_total{route="/v1/remember",status="200"} 1"#,
        r#"lazaretto_http_requests_total{route="other",status="404"} 1"#,
        r#"lazaretto_http_request_duration_seconds_count{route="/v1/remember"} 1"#,
        "lazaretto_records 1",
        "# EOF",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} is not in {text}");
    }
    assert!(!text.contains("acme") && !text.contains("bot"));
}
