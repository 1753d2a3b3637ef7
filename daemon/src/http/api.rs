//! The routes that take a token: tools, the operator's commands, and metrics.

use answerd_storage::Scope;
use axum::body::Body;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;

use super::body::{SMALL, discard};
use super::{Front, State, bearer, json, typed};
use crate::error::{Error, Result};
use crate::metrics::METRICS;
use crate::operator::{Command, Install};
use crate::tools::{self, Call, Caller};

pub const MCP_CALL: &str = "law.answers.mcp-call/0.1";
/// Carries the terms that the user of `answerd mcp`'s client confirmed.
pub const CONFIRMED: &str = "answerd-user-confirmed";

pub async fn tool(
    front: State,
    name: Result<Path<String>, PathRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let (service, name) = (&front.service, name.map(|name| name.0).unwrap_or_default());
    let (caller, builtin, limits) =
        (service.authenticate(bearer(&headers).as_ref()).await, tools::builtin(&name), &service.config.limits);
    let mut entry = service.journal("http", &name, &caller);
    let call = async {
        let limit = match (&caller, builtin) {
            (_, Some(tool)) if tool.scope.is_none() => SMALL,
            (Err(refusal), _) => {
                discard(body);
                return Err(refusal.clone());
            }
            (_, Some(tool)) if tool.takes_documents() => limits.document.0,
            // Room for the fields around a captured request.
            (_, Some(_)) => limits.request.0 + SMALL,
            (_, None) => limits.request.0,
        };
        let upload = front.read(body, limit).await?;
        let arguments = front.parse(&upload)?;
        entry.arguments(&arguments);
        service.call(&caller, Call { name: &name, arguments, confirmed: None }).await
    };
    let outcome = call.await;
    entry.finish(outcome).map(|reply| json(&reply))
}

/// A tool's error is a result here, as over MCP. Only a body that is not a call gets an HTTP error.
pub async fn mcp_call(front: State, headers: HeaderMap, body: Body) -> Result<Response> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Request {
        schema_version: String,
        name: String,
        arguments: Value,
    }
    let service = &front.service;
    let caller = service.authenticate(bearer(&headers).as_ref()).await;
    let read = async {
        let upload = front.read(body, if caller.is_ok() { service.config.limits.document.0 } else { SMALL }).await?;
        let request: Request =
            serde_json::from_value(front.parse(&upload)?).map_err(|error| Error::invalid(error.to_string()))?;
        if request.schema_version == MCP_CALL {
            Ok((request, upload))
        } else {
            Err(Error::invalid(format!("it must be {MCP_CALL}")).at("schemaVersion"))
        }
    };
    let (Request { name, arguments, .. }, _upload) = match (read.await, &caller) {
        (Ok((request, upload)), _)
            if caller.is_ok() || tools::builtin(&request.name).is_some_and(|tool| tool.scope.is_none()) =>
        {
            (request, upload)
        }
        (read, _) => {
            let refusal = caller.as_ref().err().cloned().or(read.err()).unwrap_or_else(Error::overloaded);
            return service.journal("internal", "", &caller).finish(Err(refusal)).map(|reply| json(&reply));
        }
    };
    let mut entry = service.journal("internal", &name, &caller);
    entry.arguments(&arguments);
    let confirmed = headers.get(CONFIRMED).and_then(|terms| terms.to_str().ok()?.parse().ok());
    let outcome = service.call(&caller, Call { name: &name, arguments, confirmed }).await;
    Ok(json(&crate::mcp::tool_result(entry.finish(outcome))))
}

pub async fn admin(front: State, headers: HeaderMap, body: Body) -> Result<Response> {
    let (caller, upload) = front.admit_operator(&headers, body, front.service.config.limits.document.0).await?;
    let command: Command =
        serde_json::from_value(front.parse(&upload)?).map_err(|error| Error::invalid(error.to_string()))?;
    let service = front.service.clone();
    Ok(json(&tokio::spawn(async move { service.operate(caller.id, command).await }).await??))
}

pub async fn install(
    front: State,
    install: Result<Query<Install>, QueryRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let limits = &front.service.config.limits;
    let is_plugin = install.as_ref().is_ok_and(|install| install.is_plugin());
    let (_, upload) =
        front.admit_operator(&headers, body, if is_plugin { limits.plugin.0 } else { limits.package.0 }).await?;
    let (Query(install), service) =
        (install.map_err(|error| Error::invalid(error.body_text()))?, front.service.clone());
    Ok(json(&tokio::spawn(async move { service.install(&install, &upload.bytes).await }).await??))
}

pub async fn metrics(front: State, headers: HeaderMap) -> Result<Response> {
    front.service.authenticate(bearer(&headers).as_ref()).await?.require(Scope::Metrics)?;
    Ok(typed("application/openmetrics-text; version=1.0.0; charset=utf-8", METRICS.render(&front.service).await?))
}

impl Front {
    async fn admit_operator(
        &self,
        headers: &HeaderMap,
        body: Body,
        limit: u64,
    ) -> Result<(Caller, super::body::Upload)> {
        let caller = self.service.authenticate(bearer(headers).as_ref()).await;
        match caller.and_then(|caller| caller.require(Scope::Admin).map(|()| caller)) {
            Ok(caller) => Ok((caller, self.read(body, limit).await?)),
            Err(refusal) => {
                discard(body);
                Err(refusal)
            }
        }
    }
}
