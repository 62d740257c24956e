//! Every route, and what each request passes through.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Bytes, HttpBody};
use axum::extract::{DefaultBodyLimit, FromRequest, MatchedPath, Request, State};
use axum::http::header::{AUTHORIZATION, CONNECTION, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use lazaretto::ErrorKind;
use lazaretto::operations::{Access, Role};
use serde_json::json;

use super::connections::Connection;
use super::endpoints::{self, Endpoint};
use super::failure::Failure;
use super::limits::Admitted;
use super::{Server, metrics, same_site};

const JSON: &str = "application/json";
/// The wait for a request's body.
const BODY_TIME: Duration = Duration::from_secs(30);

type Shared = State<Arc<Server>>;
type Connected = Extension<Arc<Connection>>;

/// Marks the response to a request whose body was read.
#[derive(Clone)]
struct BodyRead;

pub(super) fn router(server: Arc<Server>) -> Router {
    let fixed = |kind: &'static str, bytes: Bytes| get(([(CONTENT_TYPE, kind)], bytes));
    let (endpoints, document) = endpoints::all();
    let mut router = Router::new()
        .route("/v1/whoami", get(whoami))
        .route("/health", get(health))
        .route("/metrics", get(figures))
        .route("/openapi.json", fixed(JSON, document.to_string().into()));
    for endpoint in endpoints.into_iter().map(Arc::new) {
        let path = format!("/v1/{}", endpoint.operation.name);
        let handler =
            move |server, connection, request| call(endpoint, server, connection, request);
        router = router.route(&path, post(handler));
    }
    for &(name, kind, bytes) in crate::console::FILES {
        router = router.route(&format!("/console/{name}"), fixed(kind, bytes.into()));
        if name == "index.html" {
            router = router.route("/", fixed(kind, bytes.into()));
        }
    }
    router
        .fallback(async |uri: Uri| {
            let why = format!("there is no route {}; /openapi.json lists them", uri.path());
            Failure::of(ErrorKind::NotFound, why)
        })
        .method_not_allowed_fallback(async |method: Method| {
            let why = format!("this route does not take {method}");
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, ErrorKind::Invalid.as_str(), why)
        })
        .layer(DefaultBodyLimit::max(server.settings.max_body))
        .layer(middleware::from_fn_with_state(server.clone(), around))
        .with_state(server)
}

async fn around(server: Shared, connection: Connected, request: Request, next: Next) -> Response {
    let (started, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let has_body = !request.body().is_end_stream();
    let mut response =
        match same_site::check(request.headers(), connection.local, &server.settings.names) {
            Ok(()) => next.run(request).await,
            Err(failure) => failure.into_response(),
        };
    // An unread body may end the connection, so the client must not send another request on it.
    if has_body && response.extensions().get::<BodyRead>().is_none() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    same_site::harden(response.headers_mut());
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    server.metrics.count(route, response.status(), started.elapsed());
    response
}

/// Judges a request by its head, before any of its body is read.
fn admit(server: &Server, headers: &HeaderMap, role: Role) -> Result<(Access, Admitted), Failure> {
    let unknown = |why| Failure::new(StatusCode::UNAUTHORIZED, "unauthorized", why);
    let token = headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    let Some((_, token)) = token.filter(|it| it.0.eq_ignore_ascii_case("bearer")) else {
        return Err(unknown("send a token as `Authorization: Bearer TOKEN`"));
    };
    let access = server.tokens.access(token.trim()).map_err(|it| Failure::of(ErrorKind::Io, it))?;
    let access = access.ok_or_else(|| unknown("the token is wrong or revoked"))?;
    let admitted = server.limits.admit(&access.name)?;
    access.require(role)?;
    Ok((access, admitted))
}

async fn body(request: Request, limit: usize) -> Result<Bytes, Failure> {
    let too_large = || {
        let why = format!("the body is over the limit of {limit} bytes");
        Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", why)
    };
    if request.body().size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_TIME, Bytes::from_request(request, &())).await {
        Ok(Ok(body)) => Ok(body),
        Ok(Err(refusal)) if refusal.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
        Ok(Err(refusal)) => Err(Failure::invalid(refusal.body_text())),
        Err(_) => {
            let why = format!("the body did not arrive within {BODY_TIME:?}");
            Err(Failure::new(StatusCode::REQUEST_TIMEOUT, "timeout", why))
        }
    }
}

async fn call(
    endpoint: Arc<Endpoint>,
    State(server): Shared,
    connection: Connected,
    request: Request,
) -> Result<Response, Failure> {
    let (access, admitted) = admit(&server, request.headers(), endpoint.operation.role)?;
    let body = body(request, server.settings.max_body).await?;
    let answer = admitted.call(move || endpoint.answer(&server.store, &access, &body));
    let reply = connection.busy(answer).await.map(|json| ([(CONTENT_TYPE, JSON)], json));
    Ok((Extension(BodyRead), reply).into_response())
}

async fn whoami(server: Shared, headers: HeaderMap) -> Result<Json<Access>, Failure> {
    let (mut access, _) = admit(&server, &headers, Role::Agent)?;
    access.tenant.get_or_insert_with(|| lazaretto::Caller::default().tenant_name().into());
    Ok(Json(access))
}

/// Anyone may ask, so it does little work and tells nothing of the store.
async fn health(State(server): Shared) -> Response {
    let read = tokio::task::spawn_blocking(move || server.store.policy().map(drop));
    match read.await {
        Ok(Ok(())) => Json(json!({ "status": "ok" })).into_response(),
        _ => Failure::new(StatusCode::SERVICE_UNAVAILABLE, "io", "the store cannot be read")
            .into_response(),
    }
}

async fn figures(State(server): Shared, headers: HeaderMap) -> Result<Response, Failure> {
    let (_, admitted) = admit(&server, &headers, Role::Admin)?;
    let text = move || server.metrics.text(&server.store.stats(None)?).map_err(Failure::internal);
    Ok(([(CONTENT_TYPE, metrics::CONTENT_TYPE)], admitted.call(text).await?).into_response())
}
