//! Letting pages on the origins in `allowed_origins` call the tools. No cookie is ever allowed, so they need a token.

use std::time::Duration;

use answerd_core::settings::Settings;
use axum::http::{HeaderName, HeaderValue, Method, header};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

const ROUTES: [&str; 4] = ["/mcp", "/mcp/", "/v1/tools/{name}", "/openapi.json"];

pub fn for_route(route: &str, settings: &Settings) -> Option<CorsLayer> {
    if settings.allowed_origins.is_empty() || !ROUTES.contains(&route) {
        return None;
    }

    // An address with no origin is written "null", as is that of every sandboxed page.
    let origins = settings.allowed_origins.iter().map(|url| url.origin()).filter(url::Origin::is_tuple);
    let origins = origins.filter_map(|origin| HeaderValue::try_from(origin.ascii_serialization()).ok());
    let layer = CorsLayer::new()
        .allow_origin(AllowOrigin::list(origins))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([HeaderName::from_static("mcp-session-id"), header::RETRY_AFTER, header::WWW_AUTHENTICATE])
        .max_age(Duration::from_secs(600));
    Some(layer)
}
