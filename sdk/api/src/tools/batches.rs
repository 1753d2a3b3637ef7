//! The tools that take one form and many cases.

use answerd_document::{Digest, Instant};
use answerd_plugin::form::Values;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LONGEST_QUESTION, LONGEST_REFERENCE, LONGEST_TTL};
use crate::{PreparationId, Secret};

/// The most rows of one batch. Their ids fit one request, so one approval can cover them.
pub const MOST_ROWS: usize = 20_000;
/// The most cases that one call asks or prepares.
pub const MOST_CASES: usize = 200;

/// Reads a spreadsheet's CSV text as cases of a form, for law_ask_batch. Without csv, it gives the form's columns.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadBatch {
    /// An id from law_forms.
    pub form: String,
    pub csv: Option<String>,
    pub language: Option<String>,
    #[serde(flatten)]
    pub habits: Habits,
}

/// How a file writes what has two readings. It is needed only where no other row shows that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Habits {
    /// For a number such as 1,500.
    pub decimal_mark: Option<DecimalMark>,
    /// For a date such as 01/02/2026.
    pub date_order: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    pub delimiter: char,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Column {
    pub heading: String,
    /// As a spreadsheet names it.
    pub letter: String,
    /// The id of the field that it fills.
    pub field: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// As a spreadsheet counts.
    pub number: u64,
    pub cells: Vec<String>,
    pub case: Case,
    /// With any, the case is not to be asked.
    pub problems: Vec<Problem>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// An index among the columns.
    pub column: Option<usize>,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Case {
    /// By the ids of the form's fields.
    pub values: Values,
    /// The default is the form's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = LONGEST_QUESTION))]
    pub question: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = LONGEST_REFERENCE))]
    pub reference: Option<String>,
    /// Equal cases get one document, unless their keys differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 100))]
    pub key: Option<String>,
    /// From law_ask_batch. Preparing then runs the case once and must give the same; without it, twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_hash: Option<Digest>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cases {
    /// An id from law_forms.
    pub form: String,
    pub language: Option<String>,
    #[schemars(length(min = 1, max = MOST_CASES))]
    pub cases: Vec<Case>,
}

/// Answers a form for many cases, and stores nothing. If the outcomes are fewer than the cases, send the rest again.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AskBatch {
    #[serde(flatten)]
    pub cases: Cases,
}

/// Like law_ask_batch, and freezes each answer behind a private preview link. A repeat gives the same documents.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PrepareBatch {
    #[serde(flatten)]
    pub cases: Cases,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Outcomes {
    /// In the order of the cases.
    pub outcomes: Vec<Outcome>,
}

/// It has either an answer or a refusal.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Gist>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<Refused>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_hash: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preparation_id: Option<PreparationId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview_url: Option<String>,
}

/// An answer, as much of it as fits a row.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gist {
    /// Its evaluationStatus.
    pub status: String,
    /// Its value or truthStatus, as a text.
    pub value: String,
    pub verdict: String,
    /// The fields that it still needs.
    pub needs: Vec<String>,
    /// Those that could still change it.
    pub may_need: Vec<String>,
    pub notices: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Refused {
    pub field: Option<String>,
    pub message: String,
}

/// Publishes many preparations on the same terms. One approval covers them all, and a repeat publishes none twice.
///
/// Call it only when the person you work for has asked for publication. It is refused as law_publish_answer is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PublishBatch {
    #[schemars(length(max = MOST_ROWS))]
    pub preparation_ids: Vec<PreparationId>,
    #[schemars(range(min = 1, max = LONGEST_TTL))]
    pub ttl_seconds: Option<u64>,
    pub indexable: Option<bool>,
    /// Only tell the state of each.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PublishedBatch {
    /// In the order of the ids. One that was published before keeps its terms.
    pub pages: Vec<BatchPage>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BatchPage {
    pub state: BatchState,
    pub public_url: Option<String>,
    pub revoke_secret: Option<Secret>,
    pub expires_at: Option<Instant>,
}

// Only a dry run gives the first three.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BatchState {
    Ready,
    Unapproved,
    Lapsed,
    Published,
    Superseded,
    Revoked,
    Expired,
}
