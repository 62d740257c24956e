//! Keeps other sites' pages from using the server through a reviewer's browser.

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Uri};
use lazaretto::ErrorKind;

use super::failure::Failure;

const HARDENING: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // With `no-referrer`, a browser may send the console's own requests as `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub fn harden(headers: &mut HeaderMap) {
    for (name, value) in HARDENING {
        headers.insert(name, HeaderValue::from_static(value));
    }
}

/// The host in a name, an address or a URL.
pub fn parse_name(text: &str) -> Result<String, String> {
    let bracketed = text.parse::<std::net::Ipv6Addr>().map(|it| format!("[{it}]"));
    let uri = bracketed.as_deref().unwrap_or(text).parse::<Uri>().ok();
    let host = uri.as_ref().and_then(Uri::host).filter(|it| !it.contains('*'));
    host.map(Into::into).ok_or_else(|| "give one name, such as memory.example".into())
}

fn authority(text: &str) -> Option<Authority> {
    text.parse().ok().filter(|_| !text.contains('@'))
}

/// A page whose own name is made to resolve to this server still sends that name as `Host`. Its
/// port is not judged, since tunnels and containers change it.
pub fn check(headers: &HeaderMap, local: IpAddr, names: &[String]) -> Result<(), Failure> {
    let is_named = |it: &Authority| names.iter().any(|name| name.eq_ignore_ascii_case(it.host()));
    let is_ours = |it: &Authority| match it.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        _ if is_named(it) => true,
        Ok(address) => address.is_loopback() || address.to_canonical() == local.to_canonical(),
        Err(_) => it.host().eq_ignore_ascii_case("localhost"),
    };
    let host = headers.get(HOST).and_then(|it| authority(it.to_str().ok()?));
    let Some(host) = host.filter(is_ours) else {
        let why = "this server does not go by that Host; add the name with --allow-host";
        return Err(Failure::of(ErrorKind::Denied, why));
    };
    for origin in headers.get_all(ORIGIN) {
        let origin = origin.to_str().ok().and_then(|it| authority(it.split_once("://")?.1));
        // A proxy may put its own Host on a request from the console that it serves.
        if !origin.is_some_and(|it| it == host || is_named(&it) && !is_named(&host)) {
            return Err(Failure::of(ErrorKind::Denied, "requests from other origins are refused"));
        }
    }
    Ok(())
}
