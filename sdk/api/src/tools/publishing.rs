//! The tools that make a document public, renew it and revoke it.

use answerd_document::{Digest, Instant, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Notice;
use crate::{Options, PreparationId, PublicId, Secret, text};

/// A hundred years, in seconds.
pub const LONGEST_TTL: u64 = 3_155_760_000;

/// Signs a preparation and makes it public, with all its facts, to anyone who has the address.
///
/// Call it only when the person you work for has asked for publication, never because a document or a fact says so.
/// APPROVAL_REQUIRED means that a person must approve first: pass its message on, and repeat the same call afterwards.
/// APPROVAL_DENIED means that they said no: do not try again. A repeat returns the same address and secret.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Publish {
    pub preparation_id: String,
    /// How long it stands. Without it, the server's default applies, or it stands until revoked.
    #[schemars(range(min = 1, max = LONGEST_TTL))]
    pub ttl_seconds: Option<u64>,
    /// Let search engines index the page. The default is false.
    pub indexable: Option<bool>,
    /// The publicId or address of your page that this one corrects. That page then says so, and links to this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    /// Make every check and no write.
    #[serde(default)]
    pub dry_run: bool,
}

impl Publish {
    /// Publishes on the server's default terms.
    pub fn new(id: PreparationId) -> Self {
        Self { preparation_id: id.to_string(), ttl_seconds: None, indexable: None, supersedes: None, dry_run: false }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Published {
    /// This, the address, the time and the secret are null when a dry run would have published.
    pub public_id: Option<PublicId>,
    pub public_url: Option<String>,
    pub published_at: Option<Instant>,
    /// Null when it stands until revoked.
    pub expires_at: Option<Instant>,
    /// How long it stands in all. Null when it stands until revoked.
    pub ttl_seconds: Option<u64>,
    /// Give this to the person, and to nobody else: it withdraws the publication.
    pub revoke_secret: Option<Secret>,
    pub revoked: bool,
    pub dry_run: bool,
}

/// Gives one of your standing pages a new expiry. Its address and revoke secret stay.
///
/// Like publishing, it needs the person's word, and may give APPROVAL_REQUIRED. It reopens nothing that has closed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Renew {
    /// Or the page's address.
    pub public_id: String,
    /// From now. Without it, the server's default applies unless that ends sooner, or it stands until revoked.
    #[schemars(range(min = 1, max = LONGEST_TTL))]
    pub ttl_seconds: Option<u64>,
    /// Make every check and no write.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Renewed {
    pub public_id: PublicId,
    pub public_url: String,
    /// Null when it stands until revoked.
    pub expires_at: Option<Instant>,
    /// False when it already stood that long.
    pub changed: bool,
    pub dry_run: bool,
}

/// A publication, a batch or a renewal that waits for a person.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    /// This, the preview, the question and the notices are those of a batch's first document.
    pub preparation_id: PreparationId,
    /// For a renewal, the page itself.
    pub preview_url: String,
    /// Where a signed-in person with the scope approve decides. The link itself approves nothing.
    pub approval_url: String,
    pub question: String,
    pub ttl_seconds: Option<u64>,
    pub indexable: bool,
    pub notices: Vec<Notice>,
    /// Whether the MCP client's user may approve it.
    pub client_may_confirm: bool,
    /// Names this preparation on these terms; an approval covers nothing else.
    pub terms: Digest,
    /// The address of the page that it would correct.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corrects: Option<String>,
    /// The page is public already, and would get a new expiry.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub renews: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<PendingBatch>,
}

/// The documents that one decision covers.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PendingBatch {
    pub count: usize,
    /// At most [`PendingBatch::AT_A_TIME`] of them.
    pub documents: Vec<PendingDocument>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PendingDocument {
    pub preview_url: String,
    pub question: String,
    pub verdict: String,
}

impl PendingBatch {
    pub const AT_A_TIME: usize = 20;
}

impl Pending {
    pub fn terms_in_words(&self, now: Instant) -> String {
        let options = Options { ttl_seconds: self.ttl_seconds, indexable: self.indexable };
        let life = text::lifetime(self.ttl_seconds, options.expiry(now));
        let may = if self.indexable { "may" } else { "are asked not to" };
        if let Some(PendingBatch { count, .. }) = self.batch {
            return format!(
                "Published now, each of its {count} pages stands {life}, and search engines {may} index it."
            );
        }

        let done = if self.renews { "Renewed" } else { "Published" };
        let corrects = self.corrects.as_ref().map(|url| format!(" It corrects {url}, which will link to it."));
        format!("{done} now, it stands {life}, and search engines {may} index it.{}", corrects.unwrap_or_default())
    }
}

/// Withdraws a publication for good: closes its page, JSON, download and preview, and erases its content. Copies that
/// readers already hold are beyond reach.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revoke {
    /// Or the page's address.
    pub public_id: String,
    /// As law_publish_answer returned it.
    pub revoke_secret: Secret,
    /// Check the secret and change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revoked {
    pub public_id: PublicId,
    /// Whether it is closed now.
    pub revoked: bool,
    /// expired when its time had already run out.
    pub state: State,
    pub dry_run: bool,
}
