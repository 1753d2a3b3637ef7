//! MCP at `/mcp`. The token, the origin and the body are checked here, before rmcp sees the request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use answerd_storage::{Approval, CallerId};
use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::Notify;
use url::Url;

use super::body::Unread;
use super::{State, json};
use crate::error::{Code, Error, Result};
use crate::gate::Caller;
use crate::mcp::{Backend, Handler, Screened, screen};
use crate::service::Service;

/// rmcp's, the handler's, and the one that the call takes.
const PARSED_COPIES: u64 = 3;

type Endpoint = StreamableHttpService<Handler, LocalSessionManager>;

pub struct Endpoints {
    /// It keeps nothing between requests, so any replica can answer any of them.
    stateless: Endpoint,
    /// Before 2026-07-28, asking the client's user needs a session. Each token has its own, out of every other's reach.
    with_sessions: Mutex<HashMap<CallerId, Endpoint>>,
    /// The requests under way, by caller and id. Without a session, rmcp cannot match a cancellation to one.
    under_way: Mutex<Vec<(CallerId, String, Weak<Notify>)>>,
}

pub async fn handle(front: State, request: Request) -> Result<Response> {
    let (service, (mut parts, body)) = (&front.service, request.into_parts());
    let body = Unread::from(body);
    let caller = match check_origin(service, &parts.headers) {
        Ok(()) => front.authenticate(&parts.headers).await,
        Err(refusal) => Err(refusal),
    };
    let caller = match caller {
        Ok(caller) => caller,
        Err(refusal) => {
            return service.journal("mcp", "", &Err(refusal.clone())).finish(Err(refusal)).map(|reply| json(&reply));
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
    upload.charge_parsed(PARSED_COPIES)?;
    let message = match (parts.method == Method::POST).then(|| screen(upload.take_bytes())).transpose() {
        Ok(message) => message.unwrap_or_else(Screened::default),
        Err(refusal) => return Ok((StatusCode::BAD_REQUEST, json(&refusal)).into_response()),
    };
    let cancelled = front.mcp.track(caller.id, &message);
    parts.extensions.insert(caller);
    // In a session, the call outlasts this function.
    parts.extensions.insert(Arc::new(upload));
    parts.headers.remove(header::CONTENT_LENGTH);
    Ok(tokio::select! {
        response = endpoint.handle(Request::from_parts(parts, Body::from(message.bytes))) => response.map(Body::new),
        () = cancelled.notified() => StatusCode::ACCEPTED.into_response(),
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
        Self { stateless: endpoint(service, false), with_sessions: Mutex::default(), under_way: Mutex::default() }
    }

    /// Gives what tells this message's request that it is cancelled. Clients that share a token may use one id at once,
    /// and then neither is.
    fn track(&self, caller: CallerId, message: &Screened) -> Arc<Notify> {
        let (own, mut under_way) = (Arc::new(Notify::new()), self.under_way.lock().expect("not poisoned"));
        under_way.retain(|(_, _, request)| request.strong_count() > 0);
        let named = under_way.iter().filter(|(owner, id, _)| *owner == caller && Some(id) == message.cancels.as_ref());
        if let [only] = &named.filter_map(|(_, _, request)| request.upgrade()).collect::<Vec<_>>()[..] {
            only.notify_one();
        }
        under_way.extend(message.id.clone().map(|id| (caller, id, Arc::downgrade(&own))));
        own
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
