//! The tools that freeze answers as a private document.

use answerd_document::{Assistant, Control, Digest, Instant};
use answerd_plugin::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Answer;
use crate::PreparationId;

/// In characters.
pub const LONGEST_QUESTION: usize = 4000;
pub const LONGEST_REFERENCE: usize = 200;

/// Runs any producer on the daemon, and returns its answer with a producerControl for law_prepare_answer. No content is
/// stored.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Capture {
    /// An id from law_answer_capabilities, such as law_ask.
    pub producer: String,
    /// The producer's own arguments.
    #[schemars(extend("type" = "object"))]
    pub request: Value,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Captured {
    #[schemars(with = "Answer", extend("x-opaque" = true))]
    pub answer: Value,
    /// For law_prepare_answer. Absent when the sandbox stopped the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-opaque" = true))]
    pub producer_control: Option<Control>,
    #[schemars(with = "View", extend("x-opaque" = true))]
    pub view: Value,
}

/// Runs your calculations again and freezes them as a private document with a preview link. Nothing becomes public.
///
/// Give calculations (each with the replayControl of an ask) or producerRuns (each with the producerControl of a
/// capture), never both. An unchanged control is all that each needs. Show the previewUrl and the notices to the
/// person. Repeating the call is safe.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Prepare {
    /// The question in the person's words.
    #[schemars(length(min = 1, max = LONGEST_QUESTION))]
    pub question: String,
    #[schemars(length(min = 1, max = 12))]
    pub calculations: Option<Vec<HeldCalculation>>,
    #[schemars(length(min = 1, max = 12))]
    pub producer_runs: Option<Vec<ProducerRun>>,
    pub assistant: Option<Assistant>,
    /// The language of the page, as a tag: en (the default), ru or de. With any other, the page's own text is English.
    #[schemars(regex(pattern = "^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$"))]
    pub language: Option<String>,
    /// Your private note, such as a file number. It is in nothing public, and is erased with the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = LONGEST_REFERENCE))]
    pub reference: Option<String>,
    /// Make every check and no write.
    #[serde(default)]
    pub dry_run: bool,
}

impl Prepare {
    /// Prepares the answers that these `replayControl`s came with. Their ids count from 1.
    pub fn new(question: impl Into<String>, controls: impl IntoIterator<Item = Control>) -> Self {
        let held = |replay_control| HeldCalculation { heading: Heading::default(), replay_control };
        Self {
            question: question.into(),
            calculations: Some(controls.into_iter().map(held).collect()),
            ..Self::default()
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HeldCalculation {
    #[serde(flatten)]
    pub heading: Heading,
    #[schemars(extend("x-opaque" = true))]
    pub replay_control: Control,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProducerRun {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub producer: Option<String>,
    #[schemars(extend("x-opaque" = true))]
    pub producer_control: Control,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Heading {
    /// The default is its number, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub id: Option<String>,
    /// Its heading on the page.
    #[schemars(length(min = 1, max = 500))]
    pub label: Option<String>,
    /// Not needed. It must be the control's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["object", "null"]))]
    pub request: Option<Value>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Prepared {
    /// This and the next three are null after a dry run.
    pub preparation_id: Option<PreparationId>,
    /// Show this to a person before publishing. Anyone with the link can read it.
    pub preview_url: Option<String>,
    /// When the preview ends, and with it the chance to publish.
    pub expires_at: Option<Instant>,
    pub document_hash: Option<Digest>,
    pub content_hash: Digest,
    pub calculation_count: usize,
    pub notices: Vec<Notice>,
    /// True when you have published this very content already, so that it is public now.
    #[serde(default)]
    pub published: bool,
    pub dry_run: bool,
}

/// Something that a person should know before publishing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    pub calculation_id: String,
    pub code: String,
    pub text: String,
}

/// Closes an unpublished preparation's preview now, and erases its content.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Discard {
    pub preparation_id: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Discarded {
    pub preparation_id: PreparationId,
    pub discarded: bool,
}
