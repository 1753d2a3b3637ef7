//! The routes that take a token: tools, the operator's commands, and metrics.

use answerd_storage::Scope;
use axum::body::Body;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;

use super::body::{Unread, Upload};
use super::{Front, State, bearer, json, typed};
use crate::error::{Error, Result};
use crate::gate::{self, Caller};
use crate::metrics::METRICS;
use crate::operator::{Command, Install};
use crate::tools::{self, Builtin};

pub const MCP_CALL: &str = "law.answers.mcp-call/0.1";
/// Carries the terms that the user of `answerd mcp`'s client confirmed.
pub const CONFIRMED: &str = "answerd-user-confirmed";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct McpCall {
    schema_version: String,
    name: String,
    arguments: Value,
}

pub async fn tool(
    front: State,
    name: Result<Path<String>, PathRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let body = Unread::from(body);
    let service = &front.service;
    let name = name.map(|name| name.0).unwrap_or_default();
    let caller = front.authenticate(&headers).await;

    let mut entry = service.journal("http", &name, &caller);
    let call = async {
        let permit = service.admit(&caller, &name).await?;
        let mut upload = front.read(body, permit.body_limit()).await?;
        let arguments = front.parse(&mut upload)?;
        entry.arguments(&arguments);
        service.call(permit, arguments, None).await
    };
    let outcome = call.await;
    entry.finish(outcome).map(|reply| front.held_json(&reply))
}

/// A tool's error is a result here, as over MCP. Only a body that is not a call gets an HTTP error.
pub async fn mcp_call(front: State, headers: HeaderMap, body: Body) -> Result<Response> {
    let body = Unread::from(body);
    let service = &front.service;
    let caller = front.authenticate(&headers).await;
    let (McpCall { name, arguments, .. }, _upload) = match read_mcp_call(&front, &caller, body).await {
        Ok(read) => read,
        Err(refusal) => return service.journal("internal", "", &caller).finish(Err(refusal)).map(|reply| json(&reply)),
    };

    let mut entry = service.journal("internal", &name, &caller);
    entry.arguments(&arguments);
    let confirmed = headers.get(CONFIRMED).and_then(|terms| terms.to_str().ok()?.parse().ok());
    let call = async { service.call(service.admit(&caller, &name).await?, arguments, confirmed).await };
    Ok(front.held_json(&crate::mcp::tool_result(entry.finish(call.await))))
}

pub async fn admin(front: State, headers: HeaderMap, body: Body) -> Result<Response> {
    let body = Unread::from(body);
    let service = front.service.clone();
    let permit = front.authenticate(&headers).await?.admit_operator()?;

    let mut upload = front.read_for_operator(&permit, body, service.config.limits.document.0).await?;
    let command = Command::deserialize(front.parse(&mut upload)?).map_err(|error| Error::invalid(error.to_string()))?;
    Ok(json(&tokio::spawn(async move { service.operate(permit, command).await }).await??))
}

pub async fn install(
    front: State,
    install: Result<Query<Install>, QueryRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let body = Unread::from(body);
    let service = front.service.clone();
    let permit = front.authenticate(&headers).await?.admit_operator()?;
    let Query(install) = install.map_err(|error| Error::invalid(error.body_text()))?;

    let limits = &service.config.limits;
    let limit = if install.is_plugin() { limits.plugin.0 } else { limits.package.0 };
    let upload = front.read_for_operator(&permit, body, limit).await?;
    Ok(json(&tokio::spawn(async move { service.install(permit, &install, upload.bytes()).await }).await??))
}

pub async fn metrics(front: State, headers: HeaderMap) -> Result<Response> {
    front.authenticate(&headers).await?.require(Scope::Metrics)?;
    Ok(typed("application/openmetrics-text; version=1.0.0; charset=utf-8", METRICS.render(&front.service).await?))
}

/// Without a valid token, anything but a revoke is refused for that reason.
async fn read_mcp_call(front: &Front, caller: &Result<Caller>, body: Unread) -> Result<(McpCall, Upload)> {
    let read = async {
        let mut upload = front.read(body, gate::body_limit_for(caller, &front.service.config.limits)).await?;
        let call =
            McpCall::deserialize(front.parse(&mut upload)?).map_err(|error| Error::invalid(error.to_string()))?;
        if call.schema_version != MCP_CALL {
            return Err(Error::invalid(format!("it must be {MCP_CALL}")).at("schemaVersion"));
        }
        Ok((call, upload))
    };
    let read = read.await;

    let is_revoke = read.as_ref().is_ok_and(|(call, _)| tools::builtin(&call.name).is_some_and(Builtin::takes_secret));
    match caller {
        Err(refusal) if !is_revoke => Err(refusal.clone()),
        _ => read,
    }
}

impl Front {
    pub(super) async fn authenticate(&self, headers: &HeaderMap) -> Result<Caller> {
        self.service.authenticate(bearer(headers).as_ref()).await
    }
}
