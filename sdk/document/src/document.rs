//! `answer.json`: the frozen document.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{Checks, Digest, FormatError, Instant, Invalid, Response, json};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// Random, so that the document's hash cannot be used to test a guess at its content.
    pub nonce: String,
    pub prepared_at: Instant,
    #[serde(flatten)]
    pub content: Content,
}

/// What `contentHash` covers: the document without its nonce and time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Content {
    pub format_version: u32,
    pub language: String,
    /// From format 2 on.
    #[serde(default, deserialize_with = "never_null", skip_serializing_if = "Option::is_none")]
    pub publisher: Option<Publisher>,
    pub question: String,
    pub assistant: Assistant,
    pub calculations: Vec<Calculation>,
}

/// Who runs the site, as it describes itself. The signature shows that the site said so, and not that it is true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Publisher {
    pub name: String,
    /// Empty when the site gives none.
    pub contact: String,
}

/// Words that came with the calculations, from a person or their assistant. Pages show them as claims, beside what was computed.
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
    /// Empty when the publisher gave none.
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
    /// From format 2 on.
    #[serde(default, deserialize_with = "never_null", skip_serializing_if = "Option::is_none")]
    pub credits: Option<Credits>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PinnedPackage {
    pub name: String,
    pub version: String,
    pub files: FileList,
    /// From format 2 on.
    #[serde(default, deserialize_with = "never_null", skip_serializing_if = "Option::is_none")]
    pub credits: Option<Credits>,
}

/// What a plugin or a package says of its own origin. Each is empty where it says nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credits {
    pub author: String,
    pub license: String,
    pub source: String,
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
    pub const NEWEST_FORMAT: u32 = 2;
    pub const MAX_CALCULATIONS: usize = 12;

    /// A document is in the oldest format that can hold it, so that the most verifiers read it.
    pub fn format_for(publisher: Option<&Publisher>, calculations: &[Calculation]) -> u32 {
        let has_credits = calculations.iter().flat_map(Calculation::credits).any(|credits| credits.is_some());
        if publisher.is_some() || has_credits { 2 } else { 1 }
    }
}

impl Calculation {
    /// The credits of its plugin, and then of each package.
    pub fn credits(&self) -> impl Iterator<Item = Option<&Credits>> {
        let packages = self.packages.iter().map(|package| package.credits.as_ref());
        [self.plugin.credits.as_ref()].into_iter().chain(packages)
    }

    /// The checks and `responseHash` that this calculation's request and pins give with `response`.
    pub fn hashes_with(&self, response: &Response) -> (Checks, Digest) {
        Checks::of(&self.request, self.plugin.hash, Checks::program_hash(&self.packages), response)
    }

    pub fn response(&self) -> Response {
        Response { result: self.result.clone(), answer: self.answer.clone(), view: self.view.clone() }
    }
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
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut value = json::parse(bytes, json::MAX_DEPTH).map_err(Invalid::from)?;
        if let Some(version) = value["formatVersion"].as_u64().filter(|&it| it > Content::NEWEST_FORMAT.into()) {
            return Err(FormatError::Newer(version));
        }
        if json::canonical(&value) != bytes {
            return Err(Invalid::new("it is not in the canonical form of RFC 8785").into());
        }

        let (nonce, prepared_at) = take_nonce_and_time(&mut value)?;
        let content = json::read_exactly(&value).map_err(Invalid::from)?;
        Ok(Self { nonce, prepared_at, content }.checked()?)
    }

    /// Reads bytes that [`to_bytes`](Self::to_bytes) is known to have written, and so need no check of their form.
    pub fn parse_own(bytes: &[u8]) -> Result<Self, Invalid> {
        /// Flattening a [`Content`] into it would have serde buffer the whole document first.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Own {
            nonce: String,
            prepared_at: Instant,
            format_version: u32,
            language: String,
            publisher: Option<Publisher>,
            question: String,
            assistant: Assistant,
            calculations: Vec<Calculation>,
        }

        let Own { nonce, prepared_at, format_version, language, publisher, question, assistant, calculations } =
            serde_json::from_slice(bytes)?;
        let content = Content { format_version, language, publisher, question, assistant, calculations };
        Self { nonce, prepared_at, content }.checked()
    }

    fn checked(self) -> Result<Self, Invalid> {
        let oldest_format = Content::format_for(self.content.publisher.as_ref(), &self.content.calculations);
        if self.content.format_version != oldest_format {
            return Err(Invalid::new("its formatVersion must be 2 with a publisher or credits, and 1 without"));
        }
        if !(1..=Content::MAX_CALCULATIONS).contains(&self.content.calculations.len()) {
            return Err(Invalid::new("it must hold 1 to 12 calculations"));
        }
        Ok(self)
    }
}

/// Removes the nonce and the time from a document, which leaves what [`Content`] holds.
fn take_nonce_and_time(value: &mut Value) -> Result<(String, Instant), Invalid> {
    let mut take = |key| value.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default();
    let nonce = serde_json::from_value(take("nonce")).map_err(|_| Invalid::new("it has no nonce"))?;
    Ok((nonce, serde_json::from_value(take("preparedAt"))?))
}

/// Reads an optional field, which may be left out but may not be `null`.
fn never_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
