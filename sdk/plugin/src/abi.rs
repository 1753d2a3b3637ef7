//! The JSON messages between a host and a plugin.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Refusal;
use crate::form::Field;

pub const VERSION: u32 = 1;

/// The `evaluationStatus` of a run that reached its result.
pub const COMPUTED: &str = "COMPUTED";
/// The `evaluationStatus` of a run that ran out of steps, fuel or memory.
pub const RESOURCE_LIMIT: &str = "RESOURCE_LIMIT";
/// The `evaluationStatus` of a run that failed.
pub const RUNTIME_ERROR: &str = "RUNTIME_ERROR";

/// The output of `answerd_describe`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    pub abi: u32,
    pub name: String,
    pub version: String,
    pub producers: Vec<ProducerInfo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credits: Option<Credits>,
}

/// Who made a plugin or a package, on what terms, and where its source is. Pages show them as its own claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Credits {
    pub author: String,
    pub license: String,
    pub source: String,
}

impl Credits {
    /// `None` unless it names something.
    pub fn of(author: Option<&str>, license: Option<&str>, source: Option<&str>) -> Option<Self> {
        let [author, license, source] = [author, license, source].map(|it| it.unwrap_or_default().trim().to_owned());
        Some(Self { author, license, source }).filter(|credits| *credits != Self::default())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProducerInfo {
    pub id: String,
    pub description: String,
    pub request_schema: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_schema: Option<Value>,
    /// A JSON Pointer to the string in the request that names its package. Absent when it needs none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package_at: Option<String>,
    #[serde(default)]
    pub declared_only: bool,
}

/// The input of `answerd_load`: the package first, then the packages it depends on.
///
/// Files are numbered from 0 across the whole list.
#[derive(Debug, Serialize, Deserialize)]
pub struct LoadInput {
    pub packages: Vec<Vec<FileEntry>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub size: usize,
}

/// The output of `answerd_load`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LoadOutput {
    /// These files are for some other plugin.
    NotMine {},
    Refused(Refusal),
    /// Load again, with the dependencies that this names.
    Needs(PackageInfo),
    Loaded(PackageInfo),
}

/// What a package says of itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PackageInfo {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Each is a name, an alias or `name@version`.
    #[serde(default)]
    pub dependencies: Vec<String>,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub description: String,
    /// What a request may name, in the plugin's own shape. `law_packages` returns and searches it.
    #[serde(default)]
    pub signatures: Vec<Value>,
    #[serde(default)]
    pub examples: Vec<Example>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<Review>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credits: Option<Credits>,
    /// The producers that can run on it, unless that is all of the plugin's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub producers: Option<Vec<String>>,
    /// What whoever adds it is told.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What they are told before they share it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disclosure: Option<String>,
    /// The [`Settings`](crate::Settings) that it reads, beside its credits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Field>,
}

/// A request whose view tells the package's author something, such as what no example reaches. It cannot fail a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Review {
    pub producer: String,
    pub request: Value,
}

impl PackageInfo {
    /// Whether `reference` is this package's name or one of its aliases, with or without `@version`.
    pub fn answers_to(&self, reference: &str) -> bool {
        let (name, version) = reference.split_once('@').unwrap_or((reference, &self.version));
        version == self.version && (name == self.name || self.aliases.iter().any(|alias| alias == name))
    }
}

/// A request and what it must give. An expected object matches when each of its fields does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Example {
    pub name: String,
    pub producer: String,
    pub request: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Words that the refusal must contain, when the request is meant to be refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// Where it is written, as `file:line:column`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

/// The output of `answerd_run`, whose input is `{"producer": …, "request": …}`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum RunOutput<R = Value, V = Value> {
    Refused(Refusal),
    Answered { result: R, answer: Value, view: V },
}
