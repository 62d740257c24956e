//! Downloads, from a stand-in for the hub.

use std::cell::RefCell;
use std::{fs, thread};

use lazaretto_embed::{Error, ModelSpec};
use tempfile::tempdir;

use crate::sandbox::{is_child, isolated, rerun_at};
use crate::server::{Reply, Server};
use crate::{load, toy};

/// Serves `toys/bert`. As on the real hub, the weights are behind a redirect that has their digest.
fn hub(weights_are_intact: bool) -> Server {
    let folder = tempdir().unwrap();
    toy::write(folder.path(), 1);
    Server::start(move |request, _| {
        let path = request.head.split(' ').nth(1).unwrap();
        let file = path.splitn(6, '/').last().unwrap();
        let body = fs::read(folder.path().join(file));
        let (Ok(mut body), true) = (body, path.starts_with("/toys/bert/")) else {
            return Reply::new(404, "");
        };
        let mut headers = format!("x-repo-commit: {}\r\n", "c".repeat(40));
        if path.contains("/resolve/") && file == "model.safetensors" {
            let digest = ring::digest::digest(&ring::digest::SHA256, &body);
            let hex: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            headers += &format!("x-linked-etag: \"{hex}\"\r\n");
            headers += &format!("location: /toys/bert/storage/x/{file}\r\n");
            return Reply { status: 302, headers, body: Vec::new() };
        }
        if file == "model.safetensors" && !weights_are_intact {
            *body.last_mut().unwrap() ^= 1;
        }
        Reply { status: 200, headers, body }
    })
}

#[test]
fn racing_processes_download_once_and_later_ones_ask_nothing() {
    if is_child() {
        let events = RefCell::new(Vec::new());
        let spec: ModelSpec = "toys/bert".parse().unwrap();
        let model = spec.load(&|event| events.borrow_mut().push(event)).unwrap().unwrap();
        assert_eq!(model.dimensions(), toy::WIDTH);
        assert!(events.borrow().last().is_none_or(|event| event.total == Some(event.done)));
        return;
    }
    let (server, home) = (hub(true), tempdir().unwrap());
    let run = || rerun_at(home.path(), &[("HF_ENDPOINT", &server.url), ("HF_TOKEN", "sesame")]);
    thread::scope(|scope| {
        let name = thread::current().name().unwrap().to_owned();
        for _ in 0..3 {
            thread::Builder::new().name(name.clone()).spawn_scoped(scope, run).unwrap();
        }
    });
    let requests = server.requests();
    assert!(requests[0].head.contains("Bearer sesame"));
    assert_eq!(requests.iter().filter(|it| it.head.contains("/storage/")).count(), 1);
    run();
    fs::remove_dir_all(home.path().join("assets")).unwrap();
    run();
    assert_eq!(server.requests().len(), requests.len());
}

#[test]
fn unknown_models_and_corrupt_downloads_are_reported_and_not_kept() {
    if !is_child() {
        return rerun_at(tempdir().unwrap().path(), &[("HF_ENDPOINT", &hub(false).url)]);
    }
    assert!(matches!(load("toys/absent"), Err(Error::NotFound { .. })));
    for _ in 0..2 {
        assert!(load("toys/bert").is_err_and(|error| error.to_string().contains("SHA-256")));
    }
}

#[test]
fn offline_mode_names_what_is_missing() {
    isolated(&[("HF_HUB_OFFLINE", "1"), ("HF_ENDPOINT", &hub(true).url)], |_| {
        assert!(matches!(load("toys/bert"), Err(Error::Offline { .. })));
    });
}
