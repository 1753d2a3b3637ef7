//! `answer.json`: the frozen document.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Checks, Digest, Instant, Invalid, Response, json};

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// Random, so that the document's hash cannot be used to test a guess at its content.
    pub nonce: String,
    pub prepared_at: Instant,
    pub content: Content,
}

/// What `contentHash` covers: the document without its nonce and time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Content {
    pub format_version: u32,
    pub language: String,
    pub question: String,
    pub assistant: Assistant,
    pub calculations: Vec<Calculation>,
}

/// An assistant's own words. Pages show them as claims, beside what was computed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assistant {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Explanation {
    /// The `id` of the calculation that this explains.
    pub calculation_id: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Calculation {
    pub id: String,
    pub label: String,
    pub producer: String,
    pub request: Value,
    pub result: Value,
    pub answer: Value,
    pub view: Value,
    pub checks: Checks,
    pub response_hash: Digest,
    pub plugin: PinnedPlugin,
    /// The package and then its dependencies; empty for a producer that needs none.
    pub packages: Vec<PinnedPackage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PinnedPlugin {
    pub name: String,
    pub version: String,
    pub hash: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PinnedPackage {
    pub name: String,
    pub version: String,
    pub files: FileList,
}

/// The hash of each file of a package, by path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileList(pub BTreeMap<String, Digest>);

impl FileList {
    pub fn of(files: &crate::verify::PackageFiles) -> Self {
        Self(files.iter().map(|(path, bytes)| (path.clone(), Digest::of(bytes))).collect())
    }

    /// The identity of a package.
    pub fn digest(&self) -> Digest {
        Digest::of(json::write(self))
    }
}

impl Content {
    pub const FORMAT_VERSION: u32 = 1;
    pub const MAX_CALCULATIONS: usize = 12;
}

impl Document {
    /// The RFC 8785 bytes, whose SHA-256 is the `documentHash`; and the `contentHash`.
    pub fn to_bytes(&self) -> (Vec<u8>, Digest) {
        let mut value = json::to_value(&self.content);
        let content_hash = Digest::of(json::canonical(&value));
        value["nonce"] = self.nonce.as_str().into();
        value["preparedAt"] = json::to_value(&self.prepared_at);
        (json::canonical(&value), content_hash)
    }

    /// Reads a document, which must be in canonical form.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let value = json::parse(bytes, json::MAX_DEPTH).map_err(|error| invalid(&error))?;
        if json::canonical(&value) != bytes {
            return Err(invalid(&"it is not in the canonical form of RFC 8785"));
        }
        Self::from_value(value)
    }

    /// Reads bytes that [`to_bytes`](Self::to_bytes) is known to have written, and so need no check of their form.
    pub fn parse_own(bytes: &[u8]) -> Result<Self, Invalid> {
        Self::from_value(serde_json::from_slice(bytes).map_err(|error| invalid(&error))?)
    }

    fn from_value(mut value: Value) -> Result<Self, Invalid> {
        if value["formatVersion"] != Content::FORMAT_VERSION {
            return Err(invalid(&"its formatVersion is not one that this release reads"));
        }
        let mut take = |key| value.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default();
        let nonce = serde_json::from_value(take("nonce")).map_err(|_| invalid(&"it has no nonce"))?;
        let prepared_at = serde_json::from_value(take("preparedAt")).map_err(|error| invalid(&error))?;
        let content: Content = serde_json::from_value(value).map_err(|error| invalid(&error))?;
        if !(1..=Content::MAX_CALCULATIONS).contains(&content.calculations.len()) {
            return Err(invalid(&"it must hold 1 to 12 calculations"));
        }
        Ok(Self { nonce, prepared_at, content })
    }
}

fn invalid(problem: &dyn std::fmt::Display) -> Invalid {
    Invalid::in_part("answer.json", problem)
}

impl Calculation {
    /// The checks and `responseHash` that this calculation's request and pins give with `response`.
    pub fn hashes_with(&self, response: &Response) -> (Checks, Digest) {
        Checks::of(&self.request, self.plugin.hash, Checks::program_hash(&self.packages), response)
    }

    pub fn response(&self) -> Response {
        Response { result: self.result.clone(), answer: self.answer.clone(), view: self.view.clone() }
    }
}
