//! Errors, as clients see them.

use std::io::Write;

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use lazaretto::text::secrets;
use lazaretto::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::Serialize;

/// A message may quote the request, which may be long.
const MESSAGE_BYTES: usize = 2000;

/// Why a request was refused, or failed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Failure {
    /// The cause, for people.
    error: String,
    /// The cause, for programs: `invalid`, `unauthorized`, `denied`, `not_found`, `timeout`,
    /// `conflict`, `too_large`, `blocked`, `rate_limited`, `model`, `io`, `damaged` or `internal`.
    kind: &'static str,
    #[serde(skip)]
    status: StatusCode,
}

impl Failure {
    pub fn new(status: StatusCode, kind: &'static str, message: impl ToString) -> Self {
        let mut error = secrets::mask(&message.to_string()).into_owned();
        error.truncate(error.floor_char_boundary(MESSAGE_BYTES));
        Self { error, kind, status }
    }

    pub fn of(kind: ErrorKind, message: impl ToString) -> Self {
        let status = match kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Denied => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Blocked => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Model => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Damaged | ErrorKind::Io | ErrorKind::Internal => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        Self::new(status, kind.as_str(), message)
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::of(ErrorKind::Invalid, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::of(ErrorKind::Internal, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::of(error.kind(), error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        if self.status.is_server_error() {
            let _ = writeln!(std::io::stderr(), "error: {}", crate::show::inert(&self.error));
        }
        let header = match self.status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        let header = header.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
        (self.status, header, Json(self)).into_response()
    }
}
