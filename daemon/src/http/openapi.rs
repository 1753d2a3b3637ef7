//! `/openapi.json`, from the table of tools.

use axum::response::Response;
use serde_json::{Map, Value, json};

use super::State;
use crate::error::{Error, Result};
use crate::tools::{self, Tool};

const ERRORS: [(&str, &str); 11] = [
    ("400", "INVALID_INPUT, FACT_ERROR or CORPUS_EMPTY"),
    ("401", "UNAUTHENTICATED"),
    ("403", "FORBIDDEN or APPROVAL_REQUIRED"),
    ("404", "NOT_FOUND"),
    ("409", "REPLAY_MISMATCH, ALREADY_PUBLISHED or CONFLICT"),
    ("410", "GONE"),
    ("413", "TOO_LARGE or ANSWERS_TOO_LARGE"),
    ("429", "RATE_LIMITED"),
    ("500", "DAMAGED or INTERNAL"),
    ("503", "OVERLOADED or STORAGE_UNAVAILABLE"),
    ("504", "CALL_TIMEOUT"),
];

/// A plugin's schemas are not public, so without a token it lists only what every answerd has.
pub async fn serve(front: State, headers: axum::http::HeaderMap) -> Result<Response> {
    let service = &front.service;
    let registry = service.store.registry().await?;
    let (catalog, is_known) = (service.catalog(&registry).await?, front.authenticate(&headers).await.is_ok());
    let is_public = |tool: &Tool| match tool {
        Tool::Builtin(_) => true,
        Tool::Producer(producer) => {
            is_known || producer.plugins.iter().any(|plugin| registry.shared.contains(&plugin.digest()))
        }
    };
    let offered = tools::all(&catalog).filter(|tool| tool.check_offered(&service.config).is_ok()).filter(is_public);
    let mut paths: Map<_, _> =
        offered.map(|tool| (format!("/v1/tools/{}", tool.name()), json!({"post": operation(tool)}))).collect();
    let reads = [
        ("/a/{publicId}", "The page", "text/html"),
        ("/a/{publicId}/answer.json", "The signed bytes", "application/json"),
        ("/a/{publicId}/download", "The bundle", "application/zip"),
        ("/a/{publicId}/status", "Whether it stands, signed", "application/json"),
        ("/status/{publicIdHash}", "The same, for the holder of a bundle", "application/json"),
        ("/keys", "The trust file", "application/json"),
        ("/log/checkpoint", "The log's signed checkpoint", "text/plain"),
        ("/healthz", "Whether the store answers", "application/json"),
        ("/readyz", "Whether it can serve, sign and write", "application/json"),
    ];
    paths.extend(reads.map(|(path, summary, kind)| (path.to_owned(), json!({"get": read(path, summary, kind)}))));
    let errors: Map<_, _> = ERRORS
        .iter()
        .map(|(status, codes)| {
            (
                format!("E{status}"),
                json!({"description": codes, "content": content(json!({"$ref": "#/components/schemas/Error"}))}),
            )
        })
        .collect();
    Ok(super::json(&json!({
        "openapi": "3.1.0",
        "info": {"title": "answerd", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION")},
        "servers": [{"url": service.base_url}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Error": answerd_plugin::schema::result::<Error>()},
            "responses": errors,
        },
    })))
}

fn operation(tool: Tool) -> Value {
    let mut responses: Map<_, _> = ERRORS
        .iter()
        .map(|(status, _)| ((*status).to_owned(), json!({"$ref": format!("#/components/responses/E{status}")})))
        .collect();
    responses.insert("200".to_owned(), json!({"description": "The reply", "content": content(tool.output_schema())}));
    json!({
        "operationId": tool.name(),
        "description": tool.description(),
        "security": tool.scope().map(|scope| json!({"token": [scope]})).into_iter().collect::<Vec<_>>(),
        "requestBody": {"required": true, "content": content(tool.input_schema())},
        "responses": responses,
    })
}

fn read(path: &str, summary: &str, kind: &str) -> Value {
    let (name, digits) = if path.contains("{publicIdHash}") { ("publicIdHash", 64) } else { ("publicId", 32) };
    let schema = json!({"type": "string", "pattern": format!("^[0-9a-f]{{{digits}}}$")});
    let id = json!({"name": name, "in": "path", "required": true, "schema": schema});
    json!({
        "summary": summary,
        "parameters": path.contains('{').then_some(id).into_iter().collect::<Vec<_>>(),
        "responses": {
            "200": {"description": summary, "content": {kind: {}}},
            "404": {"description": "Unknown"},
            "410": {"description": "Revoked or expired"},
            "default": {"description": "An error"},
        },
    })
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}
