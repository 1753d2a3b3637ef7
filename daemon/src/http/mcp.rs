//! MCP at `/mcp`. The token, the origin and the body are checked here, before rmcp sees the request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use answerd_storage::{Approval, CallerId};
use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use url::Url;

use super::body::discard;
use super::{State, bearer, json};
use crate::error::{Code, Error, Result};
use crate::mcp::{Backend, Handler, screen};
use crate::service::Service;
use crate::tools::Caller;

type Endpoint = StreamableHttpService<Handler, LocalSessionManager>;

pub struct Endpoints {
    /// It keeps nothing between requests, so any replica can answer any of them.
    stateless: Endpoint,
    /// Before 2026-07-28, asking the client's user needs a session. Each token has its own, out of every other's reach.
    with_sessions: Mutex<HashMap<CallerId, Endpoint>>,
}

pub async fn handle(front: State, request: Request) -> Result<Response> {
    let (service, (mut parts, body)) = (&front.service, request.into_parts());
    let caller = match check_origin(service, &parts.headers) {
        Ok(()) => service.authenticate(bearer(&parts.headers).as_ref()).await,
        Err(refusal) => Err(refusal),
    };
    let caller = match caller {
        Ok(caller) => caller,
        Err(refusal) => {
            discard(body);
            return Err(refusal);
        }
    };
    let endpoint = front.mcp.for_caller(service, &caller);
    if caller.approval == Approval::Client
        && !parts.headers.contains_key("mcp-session-id")
        && !parts.headers.contains_key("mcp-method")
    {
        // It may open a session, which costs memory, so it counts as a call.
        service.count_call(&caller)?;
    }
    let mut upload = front.read(body, service.config.limits.request.0).await?;
    let message = match parts.method {
        Method::POST => screen(std::mem::take(&mut upload.bytes)),
        _ => Ok(Vec::new()),
    };
    parts.extensions.insert(caller);
    parts.headers.remove(header::CONTENT_LENGTH);
    Ok(match message {
        Ok(message) => endpoint.handle(Request::from_parts(parts, Body::from(message))).await.map(Body::new),
        Err(refusal) => (StatusCode::BAD_REQUEST, json(&refusal)).into_response(),
    })
}

/// A page on another site must not reach a local daemon through its visitor's browser.
fn check_origin(service: &Service, headers: &axum::http::HeaderMap) -> Result<()> {
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
    let origin = origin.to_str().ok().and_then(|origin| Url::parse(origin).ok()).map(|url| url.origin());
    let allowed = Url::parse(&service.base_url).into_iter().chain(service.config.allowed_origins.iter().cloned());
    match allowed.map(|url| url.origin()).any(|known| Some(known) == origin) {
        true => Ok(()),
        false => Err(Error::new(
            Code::Forbidden,
            "this Origin may not call /mcp; the operator can list it in allowed_origins",
        )),
    }
}

impl Endpoints {
    pub fn new(service: &Arc<Service>) -> Self {
        Self { stateless: endpoint(service, false), with_sessions: Mutex::default() }
    }

    fn for_caller(&self, service: &Arc<Service>, caller: &Caller) -> Endpoint {
        if caller.approval != Approval::Client {
            return self.stateless.clone();
        }
        self.with_sessions
            .lock()
            .expect("not poisoned")
            .entry(caller.id)
            .or_insert_with(|| endpoint(service, true))
            .clone()
    }
}

fn endpoint(service: &Arc<Service>, sessions: bool) -> Endpoint {
    // Every request carries a token, and a proxy may send any Host, so that header decides nothing.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(sessions)
        .with_json_response(true);
    let config = config.with_max_request_body_bytes(2 * service.config.limits.request.0 as usize);
    let service = service.clone();
    StreamableHttpService::new(move || Ok(Handler(Backend::Daemon(service.clone()))), Arc::default(), config)
}
