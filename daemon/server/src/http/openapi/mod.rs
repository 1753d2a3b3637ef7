//! `/openapi.json`, from the table of tools.

mod components;

use answerd_api::Error;
use answerd_core::gate::Action;
use answerd_core::installer::is_plugin_shared;
use answerd_core::tools::Tool;
use answerd_document::{SignedStatus, TrustFile};
use axum::http::HeaderMap;
use serde_json::{Map, Value, json};

use self::components::Components;
use super::app::State;
use super::replies::{self, JSON, Reply};

const ERRORS: [(&str, &str); 11] = [
    ("400", "INVALID_INPUT, FACT_ERROR or CORPUS_EMPTY"),
    ("401", "UNAUTHENTICATED"),
    ("403", "FORBIDDEN, APPROVAL_REQUIRED or APPROVAL_DENIED"),
    ("404", "NOT_FOUND"),
    ("409", "REPLAY_MISMATCH, ALREADY_PUBLISHED or CONFLICT"),
    ("410", "GONE"),
    ("413", "TOO_LARGE or ANSWERS_TOO_LARGE"),
    ("429", "RATE_LIMITED"),
    ("500", "DAMAGED or INTERNAL"),
    ("503", "OVERLOADED or STORAGE_UNAVAILABLE"),
    ("504", "CALL_TIMEOUT"),
];

/// A plugin's schemas are not public, so without a token it lists only the producers of shared ones.
pub async fn serve(app: State, headers: HeaderMap) -> Reply {
    let parts = &app.parts;
    parts.loaded.wait().await;
    let registry = parts.log.store.registry().await?;
    let catalog = parts.catalogs.as_of(&registry).await?;
    let has_token = app.identify(&headers).await.is_ok();

    let is_visible = |tool: &Tool| match tool.producer() {
        Some(producer) => {
            has_token || producer.plugins.iter().any(|plugin| is_plugin_shared(&registry, plugin.digest()))
        }
        None => true,
    };
    let offered = Tool::all(&catalog).filter(|tool| tool.check_offered(&parts.settings).is_ok()).filter(is_visible);
    Ok(replies::json(&description(&parts.base_url, offered)))
}

fn description(base_url: &str, tools: impl Iterator<Item = Tool>) -> Value {
    let mut components = Components::new();
    let mut paths = Map::new();
    for tool in tools {
        paths.insert(format!("/v1/tools/{}", tool.name()), json!({"post": operation(&tool, &mut components)}));
    }

    let error = content(components.reply::<Error>());
    for (path, name, summary, content) in reads(&mut components) {
        let responses = json!({
            "200": {"description": summary, "content": content},
            "default": {"description": "It is unknown or closed, or the daemon failed", "content": error},
        });
        let read =
            json!({"operationId": name, "summary": summary, "parameters": parameters(path), "responses": responses});
        paths.insert(path.to_owned(), json!({"get": read}));
    }
    // Its errors are pages too, for any reader.
    paths["/a/{publicId}"]["get"]["responses"]["default"]["content"]["text/html"] =
        json!({"schema": {"type": "string"}});

    let mut errors = Map::new();
    for (status, codes) in ERRORS {
        errors.insert(format!("E{status}"), json!({"description": codes, "content": error}));
    }

    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "answerd",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Turns a computed answer into something a stranger can check",
        },
        "servers": [{"url": base_url}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": components.finish(),
            "responses": errors,
        },
    })
}

fn operation(tool: &Tool, components: &mut Components) -> Value {
    let (arguments, reply) = components.of_tool(tool);
    let mut responses = Map::new();
    responses.insert("200".to_owned(), json!({"description": "The reply", "content": content(reply)}));
    for (status, _) in ERRORS {
        responses.insert(status.to_owned(), json!({"$ref": format!("#/components/responses/E{status}")}));
    }

    json!({
        "operationId": tool.name(),
        "description": tool.description(),
        "security": Vec::from_iter(tool.scope().map(|scope| json!({"token": [scope]}))),
        "requestBody": {"required": true, "content": content(arguments)},
        "responses": responses,
    })
}

/// The path, name, summary and content of each route that is only read.
fn reads(components: &mut Components) -> [(&'static str, &'static str, &'static str, Value); 9] {
    let text = |kind: &str| json!({kind: {"schema": {"type": "string"}}});
    let object = content(json!({"type": "object", "additionalProperties": true}));
    let status = content(components.reply::<SignedStatus>());
    // Generators know a file only by the more general type.
    let file = json!({"schema": {"type": "string", "format": "binary"}});
    let zip = json!({"application/zip": file, "application/octet-stream": file});
    [
        ("/a/{publicId}", "get_page", "The page", text("text/html")),
        ("/a/{publicId}/answer.json", "get_document", "The signed bytes", object.clone()),
        ("/a/{publicId}/download", "get_bundle", "The bundle", zip),
        ("/a/{publicId}/status", "get_status", "Whether it stands, signed", status.clone()),
        ("/status/{publicIdHash}", "get_status_by_hash", "The same, for the holder of a bundle", status),
        ("/keys", "get_keys", "The trust file", content(components.reply::<TrustFile>())),
        ("/log/checkpoint", "get_checkpoint", "The log's signed checkpoint", text("text/plain")),
        ("/healthz", "get_health", "Whether the store answers", object.clone()),
        ("/readyz", "get_readiness", "Whether it can serve, sign and write", object),
    ]
}

fn parameters(path: &str) -> Vec<Value> {
    let mut parameters = Vec::new();
    for (name, digits) in [("publicId", 32), ("publicIdHash", 64)] {
        if path.contains(&format!("{{{name}}}")) {
            let schema = json!({"type": "string", "pattern": format!("^[0-9a-f]{{{digits}}}$")});
            parameters.push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
        }
    }
    if path.contains("/status") {
        let schema = json!({"type": "string", "pattern": "^[A-Za-z0-9]{1,64}$"});
        parameters.push(json!({"name": "nonce", "in": "query", "schema": schema}));
    }
    parameters
}

fn content(schema: Value) -> Value {
    json!({JSON: {"schema": schema}})
}
