//! The tools that find a caller's pages and previews, and withdraw all that they find.

use answerd_document::{Digest, Instant, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Page, Paging};
use crate::{PreparationId, PublicId, Reason};

/// All that are given must hold. What is closed has no content left, so only its state and its changes find it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    /// A part of the question, the facts, your own words or the reference, in any letter case.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    pub text: Option<String>,
    /// The whole reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    pub reference: Option<String>,
    /// A name or name@version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// A name or name@version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<WantedState>,
    /// The cursor of an earlier list, or a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preparation_id: Option<PreparationId>,
    /// Those of every token. It needs the scope admin.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
}

// A preview is prepared, waiting or approved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WantedState {
    Published,
    Superseded,
    Revoked,
    Expired,
    Preview,
    Prepared,
    Waiting,
    Approved,
}

impl Filter {
    /// Whether it rules anything out.
    pub fn narrows(&self) -> bool {
        let texts = [&self.text, &self.reference, &self.package, &self.plugin, &self.changed_since];
        texts.iter().any(|text| text.is_some()) || self.state.is_some() || self.preparation_id.is_some()
    }
}

/// Lists or searches your own publications, newest first, with their questions and without their secrets.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListPublications {
    /// Also list your unpublished previews, as a filter and all do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub previews: bool,
    #[serde(flatten)]
    pub filter: Filter,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub publications: Vec<Summary>,
    /// The same offset and limit apply to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previews: Option<Vec<ListedPreview>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_previews: Option<u64>,
    /// How many open documents are damaged, and so could not be searched.
    #[serde(default)]
    pub unread: u64,
    /// For changedSince. Of several pages of one list, keep the first's.
    #[serde(default)]
    pub cursor: String,
    #[serde(flatten)]
    pub paging: Paging<ListPublications>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub public_id: PublicId,
    pub public_url: String,
    pub preparation_id: PreparationId,
    #[serde(flatten)]
    pub about: About,
    pub state: State,
    pub revoked: bool,
    pub published_at: Instant,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renewed_at: Option<Instant>,
    pub expires_at: Option<Instant>,
    pub indexable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<PublicId>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedPreview {
    pub preparation_id: PreparationId,
    pub preview_url: String,
    #[serde(flatten)]
    pub about: About,
    pub state: PreviewState,
    /// This, indexable and supersedes are the terms that wait, or are approved.
    pub ttl_seconds: Option<u64>,
    pub indexable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<PublicId>,
    /// When the preview ends.
    pub expires_at: Instant,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct About {
    /// This and the reference are absent once it is closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The text in which the filter's text was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// Only of another token's: its name, or its caller once it is revoked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PreviewState {
    Prepared,
    Waiting,
    Approved,
}

/// Closes and erases for good all your pages and previews that match. Give at least one filter.
///
/// Call it with dryRun first, show the person what it would close, and go on only on their word. Repeating it finishes
/// one that was interrupted.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Withdraw {
    #[serde(flatten)]
    pub filter: Filter,
    /// The selection of a dry run. Nothing is closed if the matches are others now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Digest>,
    /// What another token's page then gives as the operator's reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Withdrawn {
    /// Pages and previews together.
    pub count: u64,
    /// The newest 500 of each.
    pub publications: Vec<Summary>,
    pub previews: Vec<ListedPreview>,
    pub truncated: bool,
    /// How many open documents are damaged, and so could not be searched.
    pub unread: u64,
    pub selection: Digest,
    pub dry_run: bool,
}
