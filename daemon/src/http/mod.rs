//! The HTTP front: routes, and the headers that every reply carries.

mod api;
mod body;
mod closed;
mod connections;
mod copies;
mod documents;
mod health;
mod links;
mod log;
mod mcp;
mod openapi;
mod public;
mod server;

use std::convert::Infallible;
use std::sync::Arc;

use answerd_render::Words;
use answerd_storage::PublicId;
pub use api::{CONFIRMED, MCP_CALL};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{MatchedPath, Request};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use hyper::body::Incoming;
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
pub use server::serve;
use tokio::sync::Semaphore;

use crate::error::{Code, Error};
use crate::keys::Secret;
use crate::metrics::METRICS;
use crate::pages::{ANY_SITE, Site};
use crate::service::Service;

const ROBOTS: HeaderName = HeaderName::from_static("x-robots-tag");

/// What the handlers share.
pub struct Front {
    service: Arc<Service>,
    copies: copies::Copies,
    /// Bundles that may be built at once.
    downloads: Semaphore,
    mcp: mcp::Endpoints,
    writable: health::Writable,
    /// The content security policy of every page but `/verify`.
    policy: HeaderValue,
    /// That of `/verify`, which may ask the site of any address that the reader gives.
    verifier_policy: HeaderValue,
}

type State = axum::extract::State<Arc<Front>>;

const PAGE: &str = "/a/{publicId}";

#[derive(Clone)]
struct Routes {
    front: Arc<Front>,
    router: TowerToHyperService<Router>,
}

impl Routes {
    /// Most requests read a page, and the router would cost them more than the page does, so they go around it.
    async fn answer(self, mut request: Request<Incoming>) -> Result<Response, Infallible> {
        if request.method().is_safe()
            && page_id(&request).is_none()
            && let Some(uri) = links::as_meant(request.uri())
        {
            *request.uri_mut() = uri;
        }
        match page_id(&request).filter(|_| request.method() == Method::GET) {
            Some(id) => Ok(finish(PAGE, self.front.page(id, request.headers()).await)),
            None => self.router.call(request).await,
        }
    }
}

fn page_id(request: &Request<Incoming>) -> Option<&str> {
    request.uri().path().strip_prefix("/a/").filter(|id| id.parse::<PublicId>().is_ok())
}

fn routes(service: Arc<Service>) -> Routes {
    let origin = url::Url::parse(&service.base_url).expect("the public URL was checked").origin().ascii_serialization();
    let policy = |others: &str| {
        let policy = format!(
            "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self' {origin}{others}; \
             style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
        );
        HeaderValue::try_from(policy).expect("an origin is ASCII")
    };
    let front = Arc::new(Front {
        copies: copies::Copies::new(service.budget.clone(), service.config.limits.idle_time / 3),
        downloads: Semaphore::new(2),
        mcp: mcp::Endpoints::new(&service),
        writable: health::Writable::default(),
        policy: policy(""),
        verifier_policy: policy(&format!(" {ANY_SITE}")),
        service,
    });
    let routes = [
        ("/", get(public::home)),
        (PAGE, get(documents::page)),
        ("/a/{publicId}/answer.json", get(documents::answer)),
        ("/a/{publicId}/download", get(documents::download)),
        ("/a/{publicId}/qr.svg", get(documents::qr_code)),
        ("/a/{publicId}/status", get(documents::status)),
        ("/status/{publicIdHash}", get(documents::status_of_bundle)),
        ("/p/{token}", get(documents::preview)),
        ("/p/{token}/answer.json", get(documents::previewed_answer)),
        ("/keys", get(public::keys)),
        ("/verify", get(public::verify)),
        ("/verify.html", get(public::offline_verifier)),
        ("/revoke", get(public::revoke_form).post(public::revoke)),
        ("/assets/{name}", get(public::asset)),
        ("/log/checkpoint", get(log::checkpoint)),
        ("/log/tile/{*path}", get(log::tile)),
        ("/v1/tools/{name}", post(api::tool)),
        ("/v1/admin", post(api::admin)),
        ("/v1/admin/install", post(api::install)),
        ("/internal/mcp/call", post(api::mcp_call)),
        ("/mcp", any(mcp::handle)),
        ("/healthz", get(health::alive)),
        ("/readyz", get(health::ready)),
        ("/metrics", get(api::metrics)),
        ("/openapi.json", get(openapi::serve)),
    ];
    // A proxy may pass the public URL's path on or strip it, so the routes answer both with it and without.
    let prefix = front.site(&HeaderMap::new()).prefix().to_owned();
    let mut router = Router::new();
    if !prefix.is_empty() && routes.iter().all(|(path, _)| *path != prefix) {
        router = router.route(&prefix, get(public::home));
    }
    for (path, handlers) in routes {
        if !prefix.is_empty() {
            router = router.route(&format!("{prefix}{path}"), handlers.clone());
        }
        router = router.route(path, handlers);
    }
    let finished = async |route: Option<MatchedPath>, response| {
        finish(route.as_ref().map_or("other", MatchedPath::as_str), response)
    };
    let router = router.fallback(public::unknown).layer(axum::middleware::map_response(finished));
    Routes { router: TowerToHyperService::new(router.with_state(front.clone())), front }
}

/// Only the route's template is logged and counted, since the path itself may be a capability.
fn finish(route: &str, mut response: Response) -> Response {
    let status = response.status();
    tracing::debug!(route, status = status.as_u16(), "request");
    METRICS.request(route, status.as_str());
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.entry(ROBOTS).or_insert(HeaderValue::from_static("noindex"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if headers[ROBOTS] == "all" {
        headers.remove(ROBOTS);
    }
    response
}

impl Front {
    fn site(&self, headers: &HeaderMap) -> Site<'_> {
        let wanted = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
        Site { base_url: &self.service.base_url, words: Words::among(wanted.unwrap_or_default()) }
    }

    /// In the language that a link asks for, or else the browser's.
    fn site_as_linked(&self, query: Option<String>, headers: &HeaderMap) -> Site<'_> {
        let site = self.site(headers);
        let asked = field(query.unwrap_or_default().as_bytes(), "language");
        Site { words: asked.map_or(site.words, |tag| Words::among(&tag)), ..site }
    }

    /// A reply that may be large, and so counts against the budget until it is sent.
    fn held(&self, kind: &'static str, bytes: Vec<u8>) -> Response {
        typed(kind, Bytes::from_owner(self.service.budget.hold(bytes)))
    }

    fn held_json(&self, value: &impl Serialize) -> Response {
        self.held("application/json", serde_json::to_vec(value).expect("replies are plain data"))
    }

    fn html(&self, page: impl Into<axum::body::Body>) -> Response {
        let mut response = typed("text/html; charset=utf-8", page);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, self.policy.clone());
        response
    }
}

fn bearer(headers: &HeaderMap) -> Option<Secret> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Secret(token.to_owned()))
}

fn typed(kind: &'static str, body: impl Into<axum::body::Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

fn json(value: &impl Serialize) -> Response {
    typed("application/json", serde_json::to_vec(value).expect("replies are plain data"))
}

/// Lets a verifier on another origin read it. The address is the only credential, so that reveals nothing more.
fn shared(mut response: Response) -> Response {
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response
}

/// Has a browser save it. `name` may hold any letters.
fn attachment(mut response: Response, name: &str) -> Response {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let plain = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let mut disposition = format!("attachment; filename=\"{plain}\"");
    if plain != name {
        disposition += &format!("; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    }
    response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition.try_into().expect("it is ASCII"));
    response
}

/// A field of a query or of a form.
fn field(form: &[u8], name: &str) -> Option<String> {
    url::form_urlencoded::parse(form).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let mut response = json(&self);
        self.describe(&mut response);
        response
    }
}

impl Error {
    /// Sets the status and the headers that go with it.
    fn describe(&self, response: &mut Response) {
        *response.status_mut() = StatusCode::from_u16(self.code().status()).expect("our statuses are valid");
        response.headers_mut().extend(self.0.retry_after_seconds.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        if self.code() == Code::Unauthenticated {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
    }
}
