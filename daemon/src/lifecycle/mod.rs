//! A document's life: prepared, published, and then revoked or expired. [`decide`] says what may happen, and the other
//! files make it so.

mod close;
pub mod decide;
mod prepare;
mod publish;
mod read;
mod sweep;

use answerd_document::{Content, Digest};
use answerd_plugin::view::{Block, View};
use answerd_storage::{self as storage, CallerId, PreparationId, Record};
pub use close::{read_public_id, state};
pub use prepare::{Item, Prepared};
pub use publish::Published;
pub use read::{Closed, SMALL_DOCUMENT, StatusOf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, RwLock};

use crate::error::{Code, Error, Result};
use crate::service::Service;

/// How often a command is decided again after another event came first. A record only moves forward, so a few suffice.
const ATTEMPTS: usize = 8;

/// Correctness rests on the log refusing events that do not follow. These only spare this process needless races.
pub struct Locks {
    /// By repeat key, so that a retry which overtakes its original finds its preparation.
    repeats: [Mutex<()>; 256],
    /// Held to add a leaf, and exclusively to rotate the key, which must name the tree's size.
    pub tree: RwLock<()>,
}

/// Something that a person should know before publishing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    pub calculation_id: String,
    pub code: String,
    pub text: String,
}

impl Default for Locks {
    fn default() -> Self {
        Self { repeats: std::array::from_fn(|_| Mutex::default()), tree: RwLock::default() }
    }
}

impl Locks {
    fn repeat(&self, key: Digest) -> &Mutex<()> {
        &self.repeats[usize::from(key.0[0])]
    }
}

impl Service {
    pub fn preview_url(&self, id: PreparationId) -> String {
        format!("{}/p/{}", self.base_url, self.keys().preview_token(id))
    }

    /// Another caller's preparation is as unknown as one that never existed.
    async fn own_record(&self, caller: CallerId, id: &str) -> Result<Record> {
        let record = match id.trim().parse() {
            Ok(id) => self.store.record(id).await?,
            Err(_) => None,
        };
        record.filter(|record| record.caller == caller).ok_or_else(no_preparation)
    }
}

fn no_preparation() -> Error {
    Error::new(Code::NotFound, "you have no preparation with this id").at("preparationId")
}

/// Whether the event was appended. If not, another came first, and the command must be decided again.
fn appended(outcome: storage::Result<()>) -> Result<bool> {
    match outcome {
        Err(storage::Error::Conflict) => Ok(false),
        other => Ok(other.map(|()| true)?),
    }
}

/// The notices of each view, and our own.
pub fn notices(content: &Content) -> Vec<Notice> {
    let mut notices = Vec::new();
    for calculation in &content.calculations {
        let mut add = |code: &str, text: String| {
            notices.push(Notice { calculation_id: calculation.id.clone(), code: code.to_owned(), text })
        };
        let view = View::deserialize(&calculation.view).unwrap_or_default();
        if let Some(status) =
            calculation.answer["evaluationStatus"].as_str().filter(|status| *status != answerd_plugin::abi::COMPUTED)
        {
            add("NOT_COMPUTED", format!("This calculation ended with the status {status}."));
        }
        if let Some(language) = view.language.filter(|language| !content.language.starts_with(language)) {
            add(
                "OTHER_LANGUAGE",
                format!(
                    "This answer is worded in {language:?}, and the document is in {:?}. Where the producer takes `language`, ask again with it.",
                    content.language
                ),
            );
        }
        for block in view.blocks {
            if let Block::Notice { code, text } = block {
                add(&code, text);
            }
        }
    }
    notices
}
