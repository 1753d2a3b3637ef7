//! The tools that only compute. They need no store, so `answerd mcp` has them too.

use answerd_document::{Control, Digest, PinnedPlugin, json};
use answerd_plugin::view::{Mark, View};
use answerd_storage::CallerId;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::builtin::{CapabilitiesArguments, Kind, PackagesArguments, Page, Paging};
use super::{Tool, check_profile};
use crate::catalog::{Catalog, Package, Ran};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::runner::Runner;

#[derive(Clone, Copy)]
pub struct Asker<'a> {
    pub config: &'a Config,
    pub catalog: &'a Catalog,
    pub runner: &'a Runner,
    /// Whose turn the runs take.
    pub caller: CallerId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answered {
    /// Read evaluationStatus first, then truthStatus or value.
    #[schemars(extend("type" = "object"))]
    answer: Value,
    /// The answer in words, as typed blocks.
    #[schemars(extend("type" = "object"))]
    view: Value,
    /// For law_prepare_answer. Absent when the sandbox stopped the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    replay_control: Option<Control>,
    /// The full result, when proof was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    evaluation: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Captured {
    #[schemars(extend("type" = "object"))]
    answer: Value,
    #[schemars(extend("type" = "object"))]
    view: Value,
    /// For law_prepare_answer. Absent when the sandbox stopped the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub producer_control: Option<Control>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    schema_version: &'static str,
    producers: Vec<Capability>,
    limits: Limits,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Capability {
    id: String,
    /// supported, or declared_only when it has a schema and nothing to run.
    status: &'static str,
    description: String,
    plugins: Vec<PinnedPlugin>,
    /// Only of one that is declared_only; the others are tools with schemas of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    request_schema: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Limits {
    request_bytes: u64,
    request_depth: usize,
    document_bytes: u64,
    calculations: usize,
    memory_bytes: u64,
    fuel: u64,
    run_seconds: f64,
    preview_seconds: f64,
    max_ttl_seconds: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Packages {
    packages: Vec<PackageSummary>,
    /// When one package was asked for. Then the paging is of these.
    #[serde(skip_serializing_if = "Option::is_none")]
    signatures: Option<Vec<Value>>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct PackageSummary {
    name: String,
    version: String,
    aliases: Vec<String>,
    title: String,
    description: String,
    plugin: String,
    hash: Digest,
    /// Why it cannot be asked yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

impl Asker<'_> {
    /// Takes any tool of the scope `ask`.
    pub async fn call(self, tool: Tool<'_>, mut arguments: Value) -> Result<Value> {
        match tool {
            Tool::Producer(producer) => {
                let proof = match arguments.as_object_mut().and_then(|fields| fields.remove("proof")) {
                    None | Some(Value::Null) => false,
                    Some(given) => {
                        given.as_bool().ok_or_else(|| Error::invalid("proof is true or false").at("proof"))?
                    }
                };
                let (captured, result) = self.run(&producer.info.id, arguments, Control::REPLAY).await?;
                // Moved into place, since serialising would copy them.
                let mut reply = json::to_value(&Answered {
                    answer: Value::Null,
                    view: Value::Null,
                    replay_control: captured.producer_control,
                    evaluation: None,
                });
                (reply["answer"], reply["view"]) = (captured.answer, captured.view);
                result.filter(|_| proof).into_iter().for_each(|result| reply["evaluation"] = result);
                Ok(reply)
            }
            Tool::Builtin(tool) if tool.kind == Kind::Packages => {
                Ok(json::to_value(&self.packages(tool.read(arguments)?)?))
            }
            Tool::Builtin(tool) => {
                tool.read(arguments).map(|CapabilitiesArguments {}| json::to_value(&self.capabilities()))
            }
        }
    }

    /// Gives the reply with a control of this schema, and the full result.
    pub async fn run(self, producer: &str, request: Value, schema_version: &str) -> Result<(Captured, Option<Value>)> {
        let job = self.catalog.job(producer, request, &self.config.limits)?;
        Ok(match self.runner.run(self.caller, |cancel| job.run(cancel)).await?? {
            Ran::Finished(run) => {
                let (response, control) = run.into_reply(schema_version);
                (
                    Captured { answer: response.answer, view: response.view, producer_control: Some(control) },
                    Some(response.result),
                )
            }
            Ran::Stopped { status, message } => {
                let view = View::new()
                    .verdict(format!("No answer was computed ({status})."), Mark::Unknown)
                    .notice(status, &message);
                let answer = json!({"evaluationStatus": status, "message": message});
                (Captured { answer, view: json::to_value(&view), producer_control: None }, None)
            }
        })
    }

    fn capabilities(self) -> Capabilities {
        let offered =
            self.catalog.producers.values().filter(|producer| check_profile(self.config, &producer.info.id).is_ok());
        let producers = offered.map(|producer| Capability {
            id: producer.info.id.clone(),
            status: if producer.plugins.is_empty() { "declared_only" } else { "supported" },
            description: producer.info.description.split("\n\n").next().unwrap_or_default().to_owned(),
            plugins: producer.plugins.iter().map(answerd_sandbox::Plugin::pin).collect(),
            request_schema: producer.plugins.is_empty().then(|| producer.schema.json.clone()),
        });
        let (config, limits) = (self.config, &self.config.limits);
        let limits = Limits {
            request_bytes: limits.request.0,
            request_depth: limits.request_depth,
            document_bytes: limits.document.0,
            calculations: answerd_document::Content::MAX_CALCULATIONS,
            memory_bytes: limits.memory.0,
            fuel: limits.fuel,
            run_seconds: limits.run_time.as_secs_f64(),
            preview_seconds: config.preview_ttl.as_secs_f64(),
            max_ttl_seconds: config.max_ttl.map(|ttl| ttl.as_secs()),
        };
        Capabilities { schema_version: "law.answers.capabilities/0.2", producers: producers.collect(), limits }
    }

    fn packages(self, PackagesArguments { package, query, page }: PackagesArguments) -> Result<Packages> {
        let repeated = json!({"package": package, "query": query});
        let Some(reference) = package else {
            let text = |package: &&Package| {
                let info = &package.info;
                format!(
                    "{} {:?} {} {} {}",
                    info.name,
                    info.aliases,
                    info.title,
                    info.description,
                    json!(info.signatures)
                )
            };
            let (found, total) =
                search(self.catalog.packages.iter().map(|package| &**package), text, query.as_deref(), page);
            return Ok(Packages {
                packages: found.into_iter().map(summary).collect(),
                signatures: None,
                paging: page.paging(total, repeated),
            });
        };
        let package = self.catalog.package(&reference).map_err(|error| error.at("package"))?;
        let (found, total) = search(package.info.signatures.iter().cloned(), Value::to_string, query.as_deref(), page);
        Ok(Packages { packages: vec![summary(package)], signatures: Some(found), paging: page.paging(total, repeated) })
    }
}

/// One page of the items that hold any word of the query, those with the most letters matched first; and their number.
fn search<T>(
    items: impl Iterator<Item = T>,
    text: impl Fn(&T) -> String,
    query: Option<&str>,
    page: Page,
) -> (Vec<T>, u64) {
    let query = query.unwrap_or_default().to_lowercase();
    let words: Vec<_> = query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 1).collect();
    let score = |item: &T| {
        let text = if words.is_empty() { return 1 } else { text(item).to_lowercase() };
        words.iter().filter(|word| text.contains(**word)).map(|word| word.len()).sum()
    };
    let mut scored: Vec<(usize, T)> = items.map(|item| (score(&item), item)).filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let total = scored.len() as u64;
    (scored.into_iter().skip(page.offset() as usize).take(page.limit() as usize).map(|(_, item)| item).collect(), total)
}

fn summary(package: &Package) -> PackageSummary {
    let answerd_plugin::abi::PackageInfo { name, version, aliases, title, description, .. } = &package.info;
    PackageSummary {
        name: name.clone(),
        version: version.clone(),
        aliases: aliases.clone(),
        title: title.clone(),
        description: description.clone(),
        plugin: package.plugin.manifest().name.clone(),
        hash: package.hash,
        problem: package.loaded.as_ref().err().cloned(),
    }
}
