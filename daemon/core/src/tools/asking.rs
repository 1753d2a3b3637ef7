//! The handlers of the tools that only compute.

use std::cmp::Reverse;

use answerd_api::tools::{
    Answered, Capabilities, Capability, GetCapabilities, ListPackages, Neural, PackageSummary, Packages, Page,
    RequestLimits, Support,
};
use answerd_api::{Error, Result};
use answerd_document::Content;
use answerd_document::json::Canonical;
use answerd_sandbox::Plugin;
use serde_json::Value;

use super::Tool;
use super::table::Handler;
use crate::bundled;
use crate::catalog::{Package, Producer};
use crate::engine::{Asked, Asker};
use crate::meaning::Candidate;

/// Runs a producer, or a built-in tool that only computes. Gives the reply as JSON.
pub async fn compute(tool: &Tool, asker: Asker, arguments: Value) -> Result<Vec<u8>> {
    if let Some(Handler::Computes(handler)) = tool.handler() {
        return handler(asker, arguments).await;
    }
    ask(&asker, tool.name(), arguments).await
}

pub async fn capabilities(asker: Asker, GetCapabilities { producer }: GetCapabilities) -> Result<Capabilities> {
    let settings = asker.settings();
    let offered = asker.catalog.producers.values().filter(|it| settings.withhold.check_name(&it.info.id).is_ok());
    let producers = match producer {
        Some(id) => {
            settings.withhold.check_name(&id)?;
            vec![in_full(asker.catalog.producer(&id).map_err(|error| error.at("producer"))?)]
        }
        None => offered.map(|producer| capability(producer)).collect(),
    };

    let limits = &settings.limits;
    Ok(Capabilities {
        schema_version: Capabilities::SCHEMA.to_owned(),
        producers,
        limits: RequestLimits {
            request_bytes: limits.request.0,
            request_depth: limits.request_depth,
            document_bytes: limits.document.0,
            calculations: Content::MAX_CALCULATIONS,
            memory_bytes: limits.memory.0,
            fuel: limits.fuel,
            run_seconds: limits.run_time.as_secs_f64(),
            preview_seconds: settings.preview_ttl.as_secs_f64(),
            max_ttl_seconds: settings.max_ttl.map(|ttl| ttl.as_secs()),
        },
    })
}

pub async fn packages(asker: Asker, arguments: ListPackages) -> Result<Packages> {
    let query = arguments.query.as_deref().unwrap_or_default();
    let page = arguments.page;
    let (packages, signatures, total) = match &arguments.package {
        None => {
            let found = search(&asker.catalog.packages, query, |package| searched_text(package));
            (on_page(&found, page).map(|package| summary(package)).collect(), None, found.len())
        }
        Some(reference) => {
            let package = asker.catalog.package(reference).map_err(|error| error.at("package"))?;
            let found = search(&package.info.signatures, query, Value::to_string);
            (vec![summary(package)], Some(on_page(&found, page).cloned().collect()), found.len())
        }
    };
    Ok(Packages { packages, signatures, paging: page.among(total as u64, |page| ListPackages { page, ..arguments }) })
}

async fn ask(asker: &Asker, producer: &str, mut arguments: Value) -> Result<Vec<u8>> {
    let wants_proof = match arguments.as_object_mut().and_then(|fields| fields.remove("proof")) {
        None | Some(Value::Null) => false,
        Some(Value::Bool(wanted)) => wanted,
        Some(_) => return Err(Error::invalid("proof is true or false").at("proof")),
    };

    let write = move |asked: Asked<Canonical>, neural| {
        let evaluation = if wants_proof { asked.result } else { None };
        let answered =
            Answered { answer: asked.answer, evaluation, neural, replay_control: asked.control, view: asked.view };
        serde_json::to_vec(&answered).expect("replies are plain data")
    };
    if producer != bundled::SEARCH_PRODUCER {
        return asker.ask_and(producer, arguments, move |asked| write(asked, None)).await;
    }

    let asked = asker.ask_and(producer, arguments, |asked| asked).await?;
    let neural = match &asked.control {
        Some(control) => Some(by_meaning(asker, &control.request.to_value()).await?),
        None => None,
    };
    Ok(write(asked, neural))
}

/// The predicates of the searched package whose labels are closest to the query.
async fn by_meaning(asker: &Asker, search: &Value) -> Result<Neural> {
    let package = asker.catalog.package(search["package"].as_str().unwrap_or_default())?;
    let candidate = |signature: &Value| {
        let title = signature["label"].as_str()?.to_owned();
        let id = signature["predicate"].as_str()?.to_owned();
        Some(Candidate { id, labels: vec![title.clone()], title, package: Some(package.info.name.clone()) })
    };
    let candidates = package.info.signatures.iter().filter_map(candidate);
    Ok(asker.engine.meanings.closest(search["query"].as_str().unwrap_or_default(), candidates).await)
}

fn in_full(producer: &Producer) -> Capability {
    let request_schema = Some(producer.schema.json.clone());
    Capability { description: producer.info.description.clone(), request_schema, ..capability(producer) }
}

fn capability(producer: &Producer) -> Capability {
    let is_declared_only = producer.is_declared_only();
    let first_paragraph = producer.info.description.split("\n\n").next().unwrap_or_default();
    Capability {
        id: producer.info.id.clone(),
        status: if is_declared_only { Support::DeclaredOnly } else { Support::Supported },
        description: first_paragraph.to_owned(),
        plugins: producer.plugins.iter().map(Plugin::pin).collect(),
        request_schema: is_declared_only.then(|| producer.schema.json.clone()),
    }
}

/// The items whose text holds any word of the query, those with the most letters matched first.
fn search<'a, T>(items: &'a [T], query: &str, text_of: impl Fn(&T) -> String) -> Vec<&'a T> {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 1).collect();
    if words.is_empty() {
        return items.iter().collect();
    }

    let mut scored = Vec::new();
    for item in items {
        let text = text_of(item).to_lowercase();
        let score: usize = words.iter().filter(|word| text.contains(**word)).map(|word| word.len()).sum();
        if score > 0 {
            scored.push((score, item));
        }
    }
    scored.sort_by_key(|(score, _)| Reverse(*score));
    scored.into_iter().map(|(_, item)| item).collect()
}

fn on_page<'a, T>(found: &[&'a T], page: Page) -> impl Iterator<Item = &'a T> {
    found.iter().copied().skip(page.offset() as usize).take(page.limit() as usize)
}

fn searched_text(package: &Package) -> String {
    let info = &package.info;
    let mut parts = vec![info.name.clone(), info.aliases.join(" "), info.title.clone(), info.description.clone()];
    parts.extend(info.signatures.iter().map(Value::to_string));
    parts.join(" ")
}

fn summary(package: &Package) -> PackageSummary {
    let info = &package.info;
    PackageSummary {
        name: info.name.clone(),
        version: info.version.clone(),
        aliases: info.aliases.clone(),
        title: info.title.clone(),
        description: info.description.clone(),
        plugin: package.plugin_name().to_owned(),
        hash: package.hash,
        problem: package.problem().map(str::to_owned),
    }
}
