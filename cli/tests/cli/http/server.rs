//! A running server, and its clients.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::shell::Shell;

pub struct Server {
    pub shell: Shell,
    pub process: Child,
    pub url: String,
    /// Set if this start made one.
    pub token: Option<String>,
}

pub struct Client {
    agent: ureq::Agent,
    url: String,
    pub token: Option<String>,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Server {
    /// On a new store that has no model.
    pub fn start(options: &[&str]) -> Self {
        Self::start_with(Shell::with_embedder("none"), &[&["serve"], options].concat())
    }

    pub fn start_with(shell: Shell, arguments: &[&str]) -> Self {
        let mut command = shell.command(&[arguments, &["--json", "--port", "0"]].concat());
        let mut process =
            command.env("TMPDIR", shell.folder.path()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ready: Value = serde_json::from_str(&line).unwrap();
        let [url, token] = ["url", "token"].map(|it| ready[it].as_str().map(String::from));
        Self { shell, process, url: url.expect(&line), token }
    }

    pub fn with_token(&self, token: Option<&str>) -> Client {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Client { agent: config.build().into(), url: self.url.clone(), token: token.map(Into::into) }
    }

    pub fn admin(&self) -> Client {
        self.with_token(self.token.as_deref())
    }

    /// With a token that `token create` makes from `arguments`.
    pub fn client(&self, arguments: &[&str]) -> Client {
        let made = self.shell.json(&[&["token", "create"], arguments].concat());
        self.with_token(made["token"].as_str())
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect(&self.body)
    }
}

impl Client {
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
        for (name, value) in
            headers.iter().copied().chain(bearer.as_deref().map(|it| ("authorization", it)))
        {
            request = request.header(name, value);
        }
        let response = match method {
            "POST" => self.agent.run(request.body(body).unwrap()),
            _ => self.agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_string().unwrap(),
        }
    }

    #[track_caller]
    pub fn post(&self, operation: &str, body: &Value) -> Answer {
        self.send("POST", &format!("/v1/{operation}"), &[], &body.to_string())
    }

    #[track_caller]
    pub fn ok(&self, operation: &str, body: Value) -> Value {
        let answer = self.post(operation, &body);
        assert_eq!(answer.status, 200, "{operation} {body}: {}", answer.body);
        answer.json()
    }

    /// The message of a request that must fail with `status`.
    #[track_caller]
    pub fn refused(&self, status: u16, operation: &str, body: Value) -> String {
        let answer = self.post(operation, &body);
        assert_eq!(answer.status, status, "{operation}: {}", answer.body);
        assert!(answer.json()["kind"].is_string());
        answer.json()["error"].as_str().unwrap().into()
    }
}
