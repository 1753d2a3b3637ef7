//! MCP at `/mcp`. The origin, the token and the body are checked here, before rmcp sees the request.

use answerd_api::{Approval, Code, Error, Result};
use answerd_core::Parts;
use answerd_core::gate::{Allowance, Caller};
use answerd_core::journal::Front;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use url::Url;

use super::app::{App, State};
use super::body::Unread;
use super::replies::{Reply, failed, holding, json};
use crate::mcp::{Admitted, Screened, screen};

/// How many parsed copies of a message are held: rmcp's, the handler's, and the one that the call takes.
const PARSED_COPIES: u64 = 3;

pub async fn handle(app: State, request: Request) -> Reply {
    let (mut head, body) = request.into_parts();
    let body = Unread(body);
    let (caller, allowance) = admit(&app, &head.headers).await?;

    let upload = body.read(&allowance, &app.parts.settings.limits).await?;
    allowance.share.grow(PARSED_COPIES * upload.parsed_size)?;
    let mut message = Screened::default();
    if head.method == Method::POST {
        message = match screen(upload.bytes) {
            Ok(message) => message,
            Err(refusal) => return Ok((StatusCode::BAD_REQUEST, json(&refusal)).into_response()),
        };
    }

    let endpoint = app.mcp.for_caller(&caller);
    let cancelled = app.mcp.track(caller.id, &message);
    head.extensions.insert(Admitted { caller, share: allowance.share.clone() });
    head.headers.remove(header::CONTENT_LENGTH);
    let response = tokio::select! {
        response = endpoint.handle(Request::from_parts(head, Body::from(message.bytes))) => response.map(Body::new),
        () = cancelled.notified() => StatusCode::ACCEPTED.into_response(),
    };
    Ok(holding(response, allowance.share))
}

/// An error of ours that is also one of OAuth's, whose description clients show.
pub async fn elsewhere(app: State) -> Response {
    #[derive(Serialize)]
    struct Both<'a> {
        #[serde(flatten)]
        ours: &'a Error,
        error: &'a str,
        error_description: &'a str,
    }

    let advice = format!(
        "answerd has no OAuth and no SSE transport. POST to {}/mcp with `Authorization: Bearer TOKEN`; the operator \
         makes a token with `answerd token create`",
        app.parts.base_url
    );
    let ours = Error::new(Code::NotFound, &advice);
    failed(json(&Both { ours: &ours, error: "invalid_request", error_description: &advice }), &ours)
}

async fn admit(app: &App, headers: &HeaderMap) -> Result<(Caller, Allowance)> {
    let Parts { gate, tools, settings, .. } = &*app.parts;
    let identity = match check_origin(&app.parts, headers) {
        Ok(()) => app.identify(headers).await,
        Err(refusal) => Err(refusal),
    };
    let caller = identity.clone().map_err(|refusal| tools.refuse(Front::Mcp, &identity, refusal))?;

    // A session costs memory, so a request that may open one counts as a call.
    let may_open_session = !headers.contains_key("mcp-session-id") && !headers.contains_key("mcp-method");
    if caller.approval == Approval::Client && may_open_session {
        gate.count(&caller)?;
    }
    Ok((caller, Allowance { limit: settings.limits.request.0, ..gate.admit_message(&identity) }))
}

/// A page on another site must not reach a local daemon through its visitor's browser.
fn check_origin(parts: &Parts, headers: &HeaderMap) -> Result<()> {
    let Some(given) = headers.get(header::ORIGIN) else { return Ok(()) };
    let given = given.to_str().ok().and_then(|origin| Url::parse(origin).ok()).map(|url| url.origin());

    let own = Url::parse(&parts.base_url).ok();
    if own.iter().chain(&parts.settings.allowed_origins).any(|allowed| Some(allowed.origin()) == given) {
        return Ok(());
    }
    Err(Error::new(Code::Forbidden, "this Origin may not call /mcp; the operator can list it in allowed_origins"))
}
