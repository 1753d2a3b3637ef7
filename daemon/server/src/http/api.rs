//! The routes of the tools and of the operator's commands.

use answerd_api::operator::{Command, Install};
use answerd_api::tools::{Arguments, Forwarded, Revoke};
use answerd_api::{Error, Result};
use answerd_core::gate::{Allowance, Identity};
use answerd_core::journal::Front;
use answerd_core::operator::Operating;
use answerd_core::sessions::SigningIn;
use answerd_core::tools::Request;
use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::app::{App, State};
use super::body::Unread;
use super::replies::{JSON, Reply, json, typed};
use crate::mcp::tool_result;

pub async fn tool(app: State, name: Result<Path<String>, PathRejection>, headers: HeaderMap, body: Unread) -> Reply {
    call_tool(&app, Front::Http, &app.identify(&headers).await, name, body).await
}

pub async fn call_tool(
    app: &App,
    front: Front,
    identity: &Identity,
    name: Result<Path<String>, PathRejection>,
    body: Unread,
) -> Reply {
    let name = name.map(|Path(name)| name).unwrap_or_default();
    let limits = &app.parts.settings.limits;

    let request = Request { front, identity, tool: &name, confirmed: None };
    let reply = app.parts.tools.call(request, |allowance| body.json(allowance, limits)).await?;
    Ok(typed(JSON, reply))
}

/// A call from `answerd mcp`. A tool's error is a result here, as over MCP; only a body that is no call gets an HTTP error.
pub async fn forwarded(app: State, headers: HeaderMap, body: Unread) -> Reply {
    let tools = &app.parts.tools;
    let identity = app.identify(&headers).await;
    let allowance = app.parts.gate.admit_message(&identity);
    let read = read_forwarded(&app, &identity, allowance.clone(), body).await;
    let Forwarded { name, arguments, .. } =
        read.map_err(|refusal| tools.refuse(Front::Internal, &identity, refusal))?;

    let confirmed = headers.get(Forwarded::CONFIRMED).and_then(|terms| terms.to_str().ok()?.parse().ok());
    let request = Request { front: Front::Internal, identity: &identity, tool: &name, confirmed };
    let outcome = tools.call(request, async |_| Ok(arguments)).await;

    let result = serde_json::to_vec(&tool_result(outcome)).expect("a result is plain data");
    Ok(typed(JSON, Bytes::from_owner(app.parts.budgets.calls.hold(result))))
}

pub async fn admin(app: State, headers: HeaderMap, body: Unread) -> Reply {
    operate(&app, &app.identify(&headers).await, Operating::Anything, body).await
}

pub async fn approvals(app: State, headers: HeaderMap, body: Unread) -> Reply {
    operate(&app, &app.identify(&headers).await, Operating::Approvals, body).await
}

pub async fn operate(app: &App, identity: &Identity, operating: Operating, body: Unread) -> Reply {
    let permit = app.parts.gate.admit(identity, operating)?;
    let command: Command = into_type(body.json(permit.allowance(), &app.parts.settings.limits).await?)?;
    Ok(typed(JSON, app.parts.operator.run(permit, command).await?))
}

pub async fn sign_in_link(app: State, headers: HeaderMap, body: Unread) -> Reply {
    let permit = app.parts.gate.admit_any_token(&app.identify(&headers).await, SigningIn)?;
    let wanted = into_type(body.json(permit.allowance(), &app.parts.settings.limits).await?)?;
    Ok(json(&app.parts.sessions.link(permit, wanted).await?))
}

pub async fn install(
    app: State,
    query: Result<Query<Install>, QueryRejection>,
    headers: HeaderMap,
    body: Unread,
) -> Reply {
    let install = query.map(|Query(install)| install).map_err(|problem| Error::invalid(problem.body_text()));
    take_upload(&app, &app.identify(&headers).await, install, body).await
}

pub async fn take_upload(app: &App, identity: &Identity, install: Result<Install>, body: Unread) -> Reply {
    if install.is_err() {
        // Only the operator is told what the route takes.
        app.parts.gate.admit(identity, Operating::Anything)?;
    }
    let permit = app.parts.gate.admit(identity, install?)?;
    let allowance = permit.allowance();
    let upload = body.read(&allowance, &app.parts.settings.limits).await?;
    Ok(json(&app.parts.operator.install(permit, upload.bytes).await?))
}

/// Without a valid token, anything but a revoke is refused for that reason.
async fn read_forwarded(app: &App, identity: &Identity, allowance: Allowance, body: Unread) -> Result<Forwarded> {
    let read = body.json(allowance, &app.parts.settings.limits).await.and_then(into_type::<Forwarded>);
    if let Err(refusal) = identity
        && !read.as_ref().is_ok_and(|call| call.name == Revoke::TOOL)
    {
        return Err(refusal.clone());
    }

    let call = read?;
    if call.schema_version != Forwarded::SCHEMA {
        return Err(Error::invalid(format!("it must be {}", Forwarded::SCHEMA)).at("schemaVersion"));
    }
    Ok(call)
}

pub fn into_type<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_json::from_value(json).map_err(|error| Error::invalid(error.to_string()))
}
