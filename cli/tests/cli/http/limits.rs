//! Bad, large, many, slow and last requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::server::Server;

/// Sends the head of a `remember`.
fn begin(server: &Server, framing: &str) -> TcpStream {
    let (mut stream, token) = (server.connect(), server.token.as_ref().unwrap());
    let head = format!("Host: localhost\r\nAuthorization: Bearer {token}\r\n{framing}");
    write!(stream, "POST /v1/remember HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    stream
}

/// Reads the head of a reply.
fn status(stream: &TcpStream) -> u16 {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|it| !it.is_empty()).collect();
    head[0].split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_bad_body_gets_an_error_that_names_the_cause() {
    let server = Server::start(&[]);
    let admin = server.admin();
    for (body, cause) in [
        ("{", "not a JSON object"),
        ("[]", "not a JSON object"),
        (&format!(r#"{{"meta": {}"#, "[".repeat(10_000)), "recursion"),
        ("", "text"),
        (r#"{"txt": "a"}"#, "txt"),
        (r#"{"text": "a", "tags": ["b", 7]}"#, "tags[1]"),
        (r#"{"text": "a", "ttl": "soon"}"#, "ttl"),
        (r#"{"text": "a", "caller": {"session": 7}}"#, "caller.session"),
        (r#"{"text": "a", "caller": {"session": ""}}"#, "session"),
    ] {
        let answer = admin.send("POST", "/v1/remember", &[], body);
        assert_eq!((answer.status, &answer.json()["kind"]), (400, &json!("invalid")), "{cause}");
        assert!(answer.body.contains(cause), "{}", answer.body);
    }
    assert_eq!(
        admin.send("POST", "/v1/remember", &[], "\u{FEFF}{\"text\": \"a\"}\r\n").status,
        200
    );
    assert_eq!(admin.send("GET", "/v1/remember", &[], "").json()["kind"], "invalid");
    for (name, body) in
        [("sources", json!({ "buckets": 0 })), ("audit", json!({ "limit": u64::MAX }))]
    {
        admin.refused(400, name, body);
    }
}

#[test]
fn a_bad_value_is_called_invalid_once_by_the_name_of_its_field() {
    let server = Server::start(&[]);
    for (name, field, value, cause) in [
        ("remember", "ttl", "soon", r#""soon" is not a positive length"#),
        ("remember", "valid_from", "soon", r#""soon" is ambiguous"#),
        ("remember", "supersedes", "seven", r#""seven" is not like m42"#),
        ("recall", "until", "soon", r#""soon" is ambiguous"#),
        ("list", "where", "colour = red", "colour is not a field"),
        ("list", "where", "type = wish", r#""wish" is not one of"#),
        ("list", "where", &"not ".repeat(40), "it is nested too deeply"),
    ] {
        let message = server.admin().refused(400, name, json!({ field: value }));
        assert!(message.starts_with(&format!("invalid {field}: {cause}")), "{message}");
    }
}

#[test]
fn a_large_body_is_refused_however_it_is_framed() {
    let server = Server::start(&["--max-body", "1000"]);
    let long = json!({ "text": "a".repeat(8 << 20) });
    assert!(server.admin().refused(413, "remember", long).contains("1000 bytes"));
    assert_eq!(status(&begin(&server, "Content-Length: 1001")), 413);
    let mut chunked = begin(&server, "Transfer-Encoding: chunked");
    write!(chunked, "800\r\n{}\r\n", " ".repeat(0x800)).unwrap();
    assert_eq!(status(&chunked), 413);
    server.admin().ok("remember", json!({ "text": "a".repeat(900) }));
}

#[test]
fn a_connection_is_kept_unless_a_body_goes_unread() {
    let server = Server::start(&[]);
    let (admin, stranger) = (server.admin(), server.with_token(None));
    for (client, name, status, closes) in [
        (&admin, "list", 200, false),
        (&admin, "show", 400, false),
        (&admin, "nothing", 404, true),
        (&admin, "whoami", 405, true),
        (&stranger, "list", 401, true),
    ] {
        let answer = client.post(name, &json!({}));
        let closing = answer.headers.get("connection").is_some_and(|it| it == "close");
        assert_eq!((answer.status, closing), (status, closes), "{name}");
    }
}

#[test]
fn each_token_has_a_rate_of_its_own() {
    let server = Server::start(&["--rate", "1"]);
    let (eager, calm) = (server.client(&["eager"]), server.client(&["calm"]));
    let refusal =
        (0..100).map(|_| eager.post("list", &json!({}))).find(|it| it.status != 200).unwrap();
    assert_eq!((refusal.status, &refusal.json()["kind"]), (429, &json!("rate_limited")));
    assert_eq!(refusal.headers["retry-after"], "1");
    calm.ok("list", json!({}));
}

#[test]
fn idle_and_slow_clients_make_room_for_others() {
    let server = Server::start(&["--max-connections", "8"]);
    let other = server.client(&["other"]);
    let idle: Vec<_> = (0..20).map(|_| server.connect()).collect();
    let slow: Vec<_> = (0..20).map(|_| begin(&server, "Content-Length: 100")).collect();
    other.ok("remember", json!({ "text": "The kiln is fired on Mondays." }));
    assert_eq!((&idle[0]).read(&mut [0]).unwrap(), 0);
    drop(slow);
}

#[test]
fn sixty_four_clients_write_and_read_without_an_error() {
    let server = Server::start(&[]);
    std::thread::scope(|scope| {
        for number in 0..64 {
            let client = server.admin();
            scope.spawn(move || {
                for round in 0..3 {
                    let word = format!("batch{number}x{round}");
                    let id =
                        client.ok("remember", json!({ "text": format!("Fired {word}.") }))["id"]
                            .take();
                    assert_eq!(client.ok("recall", json!({ "query": word }))["hits"][0]["id"], id);
                }
            });
        }
    });
    assert_eq!(server.admin().ok("verify_journal", json!({}))["events"], 64 * 3 * 2);
}

#[cfg(unix)]
#[test]
fn a_shutdown_finishes_the_request_in_flight() {
    let (mut server, body) = (Server::start(&[]), r#"{"text": "The kiln is fired on Mondays."}"#);
    let idle = server.connect();
    let mut last =
        begin(&server, &format!("Expect: 100-continue\r\nContent-Length: {}", body.len()));
    assert_eq!(status(&last), 100);
    let signal = format!("kill -TERM {}", server.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    assert_eq!((&idle).read(&mut [0]).unwrap(), 0);
    last.write_all(body.as_bytes()).unwrap();
    assert_eq!(status(&last), 200);
    assert!(server.process.wait().unwrap().success());
    assert_eq!(server.shell.recall(&["kiln"]).len(), 1);
}
