//! Blocking HTTP with the system's certificates and proxies, and retries.

use std::io::Read;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Request, Response, StatusCode, request};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body};

use crate::{Error, clip};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Bounds a silence, not a transfer: weights take long on a slow line.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(120);
const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that asks for a longer wait is reported instead.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const MAX_ERROR_BYTES: u64 = 16 << 10;
const MAX_REASON_BYTES: usize = 300;

/// Whether to follow a redirect or hand it back.
#[derive(Clone, Copy)]
pub(crate) enum Redirects {
    Follow = 10,
    Return = 0,
}

pub(crate) struct Client {
    agent: Agent,
    key: Option<String>,
}

impl Client {
    /// `key` is sent as a bearer token, and never follows a redirect to another host.
    pub fn new(key: Option<String>, redirects: Redirects) -> Self {
        #[allow(deprecated, reason = "the post-quantum provider is a far longer C build")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("lazaretto/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(redirects as u32)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(SILENCE_TIMEOUT))
            .timeout_per_write(Some(SILENCE_TIMEOUT));
        Self { agent: config.build().new_agent(), key: key.map(|key| key.trim().into()) }
    }

    /// Sends a request, again if the server is busy. A status of 400 or more is an error.
    pub fn send(
        &self,
        mut request: request::Builder,
        url: &str,
        body: impl AsSendBody + Clone,
    ) -> Result<Response<Body>, Error> {
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let request: Request<_> =
            request.uri(url).body(body).map_err(|cause| Error::unreachable(url, cause))?;
        let mut retries = 0;
        loop {
            let response =
                self.agent.run(request.clone()).map_err(|cause| Error::unreachable(url, cause))?;
            if response.status().as_u16() < 400 {
                return Ok(response);
            }
            let pause = retry_after(&response).unwrap_or(FIRST_PAUSE * (1 << retries));
            if !is_transient(response.status()) || retries == RETRIES || pause > LONGEST_PAUSE {
                return Err(self.refusal(url, response));
            }
            thread::sleep(pause);
            retries += 1;
        }
    }

    /// Posts JSON, and returns the body of a success. A redirect that is handed back is an error.
    pub fn post(&self, url: &str, json: &Value) -> Result<Body, Error> {
        let request = Request::builder().method("POST").header("content-type", "application/json");
        let response = self.send(request, url, json.to_string().as_str())?;
        if !response.status().is_success() {
            return Err(self.refusal(url, response));
        }
        Ok(response.into_body())
    }

    /// The error for a response that is not a success, with the server's own explanation.
    fn refusal(&self, url: &str, response: Response<Body>) -> Error {
        let status = response.status();
        let mut body = Vec::new();
        // The status is worth reporting even if the explanation breaks off.
        let _ = response.into_body().into_reader().take(MAX_ERROR_BYTES).read_to_end(&mut body);
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        let text = String::from_utf8_lossy(&body);
        let candidates = [
            json["error"]["message"].as_str(),
            json["error"].as_str(),
            Some(text.trim()).filter(|text| !text.starts_with('<')),
            status.canonical_reason(),
        ];
        let mut reason =
            candidates.into_iter().flatten().find(|text| !text.is_empty()).unwrap_or("").to_owned();
        if let Some(key) = self.key.as_ref().filter(|key| !key.is_empty()) {
            reason = reason.replace(key, "[key]");
        }
        let reason = clip(&reason, MAX_REASON_BYTES).replace(char::is_control, " ");
        Error::Status { url: url.into(), status: status.as_u16(), reason }
    }
}

/// Posts JSON to an endpoint, with `key` as a bearer token. A reply that is not JSON is `null`.
pub fn post_json(url: &str, key: Option<String>, body: &Value) -> Result<Value, Error> {
    let mut reply = Client::new(key, Redirects::Return).post(url, body)?;
    let bytes = reply.read_to_vec().map_err(|cause| Error::unreachable(url, cause))?;
    Ok(serde_json::from_slice(&bytes).unwrap_or_default())
}

pub(crate) fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn is_transient(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504)
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = header(response, "retry-after")?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
    }
}
