//! The tools that only compute.

use answerd_document::{Control, Digest, PinnedPlugin};
use answerd_plugin::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Neural, Page, Paging};

// The reply of every producer. The walk in docs/api.md cuts out the control by this order of the fields.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answered<Json = Value> {
    /// Read evaluationStatus first, then truthStatus or value.
    #[schemars(with = "Answer", extend("x-opaque" = true))]
    pub answer: Json,
    /// The full result, when proof was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Json>,
    /// Only of a search. It is in no hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-opaque" = true))]
    pub neural: Option<Neural>,
    /// For law_prepare_answer. Absent when the sandbox stopped the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-opaque" = true))]
    pub replay_control: Option<Control<Json>>,
    /// The answer in words, as typed blocks.
    #[schemars(with = "View", extend("x-opaque" = true))]
    pub view: Json,
}

/// The fields that producers share. Each may add its own.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("additionalProperties" = true))]
pub struct Answer {
    /// COMPUTED, RESOURCE_LIMIT, RUNTIME_ERROR, or a status of the plugin's own.
    pub evaluation_status: String,
    /// TRUE_ONLY, FALSE_ONLY, BOTH for a conflict, or NEITHER for undetermined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth_status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The codes of the view's notices.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// The ids of the form's fields that it still needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// Those that could still change it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_need: Vec<String>,
}

/// Lists the producers that can be asked, captured and published here, and the limits on a request.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetCapabilities {
    /// Only this one, with its whole description and requestSchema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub producer: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub schema_version: String,
    pub producers: Vec<Capability>,
    pub limits: RequestLimits,
}

impl Capabilities {
    pub const SCHEMA: &str = "law.answers.capabilities/0.2";
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capability {
    pub id: String,
    /// declared_only when it has a schema and nothing to run.
    pub status: Support,
    pub description: String,
    pub plugins: Vec<PinnedPlugin>,
    /// Only of one that was asked for, or is declared_only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_schema: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    Supported,
    DeclaredOnly,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestLimits {
    pub request_bytes: u64,
    pub request_depth: usize,
    pub document_bytes: u64,
    pub calculations: usize,
    pub memory_bytes: u64,
    pub fuel: u64,
    pub run_seconds: f64,
    pub preview_seconds: f64,
    pub max_ttl_seconds: Option<u64>,
}

/// Lists the installed packages, such as bodies of law.
///
/// With package, it gives that package's signatures: the names and argument types that a request may use.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListPackages {
    /// A name, an alias or name@version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// Words to look for. The best matches come first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    pub query: Option<String>,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Packages {
    pub packages: Vec<PackageSummary>,
    /// When one package was asked for. Then the paging is of these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signatures: Option<Vec<Value>>,
    #[serde(flatten)]
    pub paging: Paging<ListPackages>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PackageSummary {
    pub name: String,
    pub version: String,
    pub aliases: Vec<String>,
    pub title: String,
    pub description: String,
    pub plugin: String,
    pub hash: Digest,
    /// Why it cannot be asked yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}
