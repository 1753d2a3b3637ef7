//! The table of routes, and the headers that every reply carries.

use std::sync::Arc;

use answerd_core::Parts;
use answerd_core::metrics::Metrics;
use axum::Router;
use axum::extract::Request;
use axum::handler::Handler as _;
use axum::http::HeaderMap;
use axum::http::header::{self, HeaderValue};
use axum::response::Response;
use axum::routing::{MethodRouter, any, get, post};
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;
use tower::util::MapResponseLayer;

use super::app::App;
use super::documents::{self, Indexable};
use super::{api, console, cors, health, links, log, mcp, openapi, public};

#[derive(Clone)]
pub struct Routes {
    router: TowerToHyperService<Router>,
    parts: Arc<Parts>,
}

fn table() -> Vec<(&'static str, MethodRouter<Arc<App>>)> {
    vec![
        ("/", get(public::home)),
        ("/a/{publicId}", get(documents::page)),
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
        ("/console", get(console::page)),
        ("/console/sign-in", post(console::sign_in)),
        ("/console/sign-out", post(console::sign_out)),
        ("/console/account", post(console::account)),
        ("/console/tools/{name}", post(console::tool)),
        ("/console/approvals", post(console::approvals)),
        ("/console/install", post(console::install)),
        ("/assets/{name}", get(public::asset)),
        ("/log/checkpoint", get(log::checkpoint)),
        ("/log/tile/{*path}", get(log::tile)),
        ("/v1/tools/{name}", post(api::tool)),
        ("/v1/approvals", post(api::approvals)),
        ("/v1/sign-in-links", post(api::sign_in_link)),
        ("/v1/admin", post(api::admin)),
        ("/v1/admin/install", post(api::install)),
        ("/internal/mcp/call", post(api::forwarded)),
        ("/mcp", any(mcp::handle)),
        ("/mcp/", any(mcp::handle)),
        // Where MCP clients look after a 401, or for the transport of 2024.
        ("/.well-known/{*rest}", any(mcp::elsewhere)),
        ("/mcp/{*rest}", any(mcp::elsewhere)),
        ("/authorize", any(mcp::elsewhere)),
        ("/register", any(mcp::elsewhere)),
        ("/token", any(mcp::elsewhere)),
        ("/sse", any(mcp::elsewhere)),
        ("/healthz", get(health::alive)),
        ("/readyz", health::ready_route()),
        ("/metrics", get(health::metrics)),
        ("/openapi.json", get(openapi::serve)),
    ]
}

impl Routes {
    pub fn new(parts: Arc<Parts>) -> Self {
        let app = Arc::new(App::new(parts.clone()));
        let table = table();

        let finishing = |route: &'static str| {
            let metrics = app.parts.metrics.clone();
            MapResponseLayer::new(move |response| finish(&metrics, route, response))
        };

        // A proxy may pass the public URL's path on or strip it, so the routes answer both with it and without.
        let prefix = app.site(&HeaderMap::new()).prefix().to_owned();
        let mut router = Router::new().fallback(public::unknown.layer(finishing("other")));
        if !prefix.is_empty() && table.iter().all(|(path, _)| *path != prefix) {
            router = router.route(&prefix, get(public::home).layer(finishing("/")));
        }
        for (path, handlers) in table {
            let handlers = match cors::for_route(path, &app.parts.settings) {
                Some(cors) => handlers.layer(cors),
                None => handlers,
            };
            let handlers = handlers.layer(finishing(path));
            if !prefix.is_empty() {
                router = router.route(&format!("{prefix}{path}"), handlers.clone());
            }
            router = router.route(path, handlers);
        }
        Self { router: TowerToHyperService::new(router.with_state(app)), parts }
    }

    pub async fn answer(self, mut request: Request) -> Response {
        if !request.method().is_safe() {
            self.parts.loaded.wait().await;
        } else if let Some(uri) = links::as_meant(request.uri()) {
            *request.uri_mut() = uri;
        }
        let Ok(response) = self.router.call(request).await;
        response
    }
}

/// Counts a reply, and adds the headers that every one carries. Only the route's template is logged and counted, since
/// the path itself may be a capability.
pub fn finish(metrics: &Metrics, route: &'static str, mut response: Response) -> Response {
    let status = response.status().as_u16();
    tracing::debug!(route, status, "request");
    metrics.request(route, status);

    let is_indexable = response.extensions().get::<Indexable>().is_some();
    let headers = response.headers_mut();
    if !is_indexable {
        headers.insert(const { header::HeaderName::from_static("x-robots-tag") }, HeaderValue::from_static("noindex"));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
