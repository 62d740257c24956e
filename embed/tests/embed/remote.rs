//! An OpenAI-compatible endpoint, played by a server on loopback.

use std::sync::Arc;

use lazaretto_embed::{Embedder, Error, ModelSpec, Role};
use serde_json::{Value, json};

use crate::sandbox::isolated;
use crate::server::{Reply, Request, Server};

fn connect(server: &Server) -> Result<Arc<dyn Embedder>, Error> {
    let spec: ModelSpec = format!("{}/v1/#toy", server.url).parse()?;
    Ok(spec.load(&|_| ())?.unwrap())
}

/// Keeps to OpenAI's limits, and answers `[length, 1]` for each text, last first.
fn embeddings(request: &Request, max_texts: usize) -> Reply {
    let body: Value = serde_json::from_slice(&request.body).unwrap();
    let texts = body["input"].as_array().unwrap();
    let lengths: Vec<_> = texts.iter().map(|text| text.as_str().unwrap().len()).collect();
    if lengths.len() > max_texts {
        return Reply::new(413, "too many");
    }
    let is_valid = request.head.starts_with("POST /v1/embeddings ")
        && body["model"] == "toy"
        && lengths.iter().all(|length| (1..=8192).contains(length))
        && lengths.iter().sum::<usize>() <= 300_000;
    let items = lengths.iter().enumerate().rev();
    let data: Value = items.map(|(at, n)| json!({ "index": at, "embedding": [n, 1] })).collect();
    Reply::new(if is_valid { 200 } else { 400 }, json!({ "data": data }))
}

#[test]
fn vectors_come_back_in_order_whatever_the_batch_limit() {
    for max_texts in [2048, 32] {
        let model = connect(&Server::start(move |it, _| embeddings(it, max_texts))).unwrap();
        assert_eq!(model.dimensions(), 2);
        let mut texts: Vec<_> = (0..3000).map(|n| "x".repeat(n % 50)).collect();
        texts.extend(vec!["é".repeat(9000); 60]);
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let vectors = model.embed(&texts, Role::Passage).unwrap();
        assert_eq!(vectors.len(), 2 * texts.len());
        for (&[x, y], text) in vectors.as_chunks().0.iter().zip(texts) {
            assert_eq!((x / y).round() as usize, text.len().clamp(1, 8000));
            assert!((x.hypot(y) - 1.0).abs() < 1e-6);
        }
    }
}

#[test]
fn a_busy_server_is_retried_within_bounds() {
    for (status, failures, wait, requests, succeeds) in [
        (429, 2, "0", 3, true),
        (503, 9, "0", 4, false),
        (429, 9, "3600", 1, false),
        (429, 9, "Fri, 01 Jan 2100 00:00:00 GMT", 1, false),
        (400, 9, "0", 1, false),
    ] {
        let server = Server::start(move |request, number| match number < failures {
            true => Reply { headers: format!("retry-after: {wait}\r\n"), ..Reply::new(status, "") },
            false => embeddings(request, 1),
        });
        assert_eq!((connect(&server).is_ok(), server.requests().len()), (succeeds, requests));
    }
}

#[test]
fn unusable_replies_are_explained() {
    let second = |item: Value| json!({ "data": [{ "index": 0, "embedding": [1, 0] }, item] });
    for (reply, message) in [
        (json!("hello"), "something other than embeddings"),
        (json!({ "data": [] }), "0 vectors for 2 texts"),
        (second(json!({ "index": 0, "embedding": [1, 0] })), "repeat or skip"),
        (second(json!({ "index": 2, "embedding": [1, 0] })), "repeat or skip"),
        (second(json!({ "index": 1, "embedding": [1, 0, 0] })), "3 dimensions instead of 2"),
        (second(json!({ "index": 1, "embedding": [1, null] })), "not finite"),
        (second(json!({ "index": 1, "embedding": [0, 0] })), "zero"),
    ] {
        let server = Server::start(move |request, number| match number {
            0 => embeddings(request, 1),
            _ => Reply::new(200, &reply),
        });
        let error = connect(&server).unwrap().embed(&["a", "b"], Role::Query).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn the_key_is_sent_and_never_shown() {
    isolated(&[("LAZARETTO_EMBED_API_KEY", "sesame")], |_| {
        let server =
            Server::start(|_, _| Reply::new(401, r#"{"error":{"message":"bad: sesame"}}"#));
        let error = connect(&server).err().unwrap().to_string();
        assert!(error.ends_with("answered 401: bad: [key]"), "{error}");
        assert!(server.requests()[0].head.contains("Bearer sesame"));
    });
}

#[test]
fn openais_key_goes_to_no_one_else() {
    isolated(&[("OPENAI_API_KEY", "sesame")], |_| {
        let server = Server::start(|request, _| embeddings(request, 1));
        connect(&server).unwrap();
        assert!(!server.requests()[0].head.contains("sesame"));
    });
}
