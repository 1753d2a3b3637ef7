//! The connections that are kept for revoking and for the operator, for when every other one is busy.

use std::io;
use std::sync::Arc;

use answerd_api::Error;
use answerd_api::tools::{Arguments, Discard, Revoke};
use answerd_core::gate::SMALL_BODY;
use answerd_core::metrics::Metrics;
use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::body::Unread;
use super::connections::Activity;
use super::replies::{Refusal, holding};
use super::routes::{Routes, finish};

/// Beside `limits.connections`.
pub const RESERVED_CONNECTIONS: usize = 32;

/// Each is answered at once unless the request has the operator's token.
const OPERATORS_ROUTES: [&str; 6] =
    ["/v1/admin", "/v1/admin/install", "/v1/approvals", "/metrics", "/healthz", "/readyz"];

/// Each erases something.
const CLOSING_TOOLS: [&str; 2] = [Revoke::TOOL, Discard::TOOL];

/// As much of a message to `/mcp` or `/internal/mcp/call` as says which tool it calls.
#[derive(Deserialize)]
struct Message {
    name: Option<String>,
    params: Option<Box<Message>>,
}

/// Answers the one request of a reserved connection. It may give way to another until its request is being worked on.
pub async fn answer(
    routes: Routes,
    metrics: Arc<Metrics>,
    activity: Arc<Activity>,
    request: Request,
) -> io::Result<Response> {
    let Some(request) = let_in(request).await else {
        metrics.connections_refused.inc();
        return Ok(finish(&metrics, "other", Refusal::from(Error::overloaded()).into_response()));
    };
    let busy = activity.begin_request().ok_or(io::ErrorKind::ConnectionAborted)?;
    Ok(holding(routes.answer(request).await, busy))
}

/// Gives the request back if it is the operator's, a revoke or a discard. A revoke needs no token, so its body is read
/// here, while a slow one can still be made to give way.
async fn let_in(request: Request) -> Option<Request> {
    // A proxy may leave the public URL's path in front.
    let path = request.uri().path();
    if OPERATORS_ROUTES.iter().any(|route| path.ends_with(route)) {
        return Some(request);
    }
    let is_closing_route = path.ends_with("/revoke") || CLOSING_TOOLS.iter().any(|tool| path.ends_with(tool));
    let is_message = path.ends_with("/mcp") || path.ends_with("/mcp/call");

    let (head, body) = request.into_parts();
    if !is_closing_route && !is_message {
        drop(Unread(body));
        return None;
    }
    let body = axum::body::to_bytes(body, SMALL_BODY as usize).await.ok()?;
    (is_closing_route || calls_closing_tool(&body)).then(|| Request::from_parts(head, Body::from(body)))
}

fn calls_closing_tool(message: &[u8]) -> bool {
    let Ok(Message { name, params }) = serde_json::from_slice(message) else { return false };
    params.map_or(name, |params| params.name).is_some_and(|name| CLOSING_TOOLS.contains(&&*name))
}
