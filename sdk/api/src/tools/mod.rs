//! The arguments and replies of the tools. The doc comment of a tool's arguments is the description that models read.

mod asking;
mod batches;
mod finding;
mod forms;
mod paging;
mod preparing;
mod publishing;

pub use asking::*;
pub use batches::*;
pub use finding::*;
pub use forms::*;
pub use paging::*;
pub use preparing::*;
pub use publishing::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The arguments of a built-in tool.
pub trait Arguments: Serialize + DeserializeOwned {
    const TOOL: &str;
    type Reply: Serialize + DeserializeOwned;
}

macro_rules! built_in {
    ($($name:literal: $arguments:ty => $reply:ty,)*) => {
        /// The names of the built-in tools. Every other tool is a plugin's producer.
        pub const BUILT_IN: &[&str] = &[$($name),*];

        $(impl Arguments for $arguments {
            const TOOL: &str = $name;
            type Reply = $reply;
        })*
    };
}

built_in! {
    "law_answer_capabilities": GetCapabilities => Capabilities,
    "law_packages": ListPackages => Packages,
    "law_forms": ListForms => Forms,
    "law_capture_answer": Capture => Captured,
    "law_prepare_answer": Prepare => Prepared,
    "law_discard_preparation": Discard => Discarded,
    "law_publish_answer": Publish => Published,
    "law_revoke_answer": Revoke => Revoked,
    "law_renew_answer": Renew => Renewed,
    "law_list_publications": ListPublications => Listed,
    "law_withdraw_answers": Withdraw => Withdrawn,
    "law_read_batch": ReadBatch => Table,
    "law_ask_batch": AskBatch => Outcomes,
    "law_prepare_batch": PrepareBatch => Outcomes,
    "law_publish_batch": PublishBatch => PublishedBatch,
}

/// The body of `/internal/mcp/call`: a call that `answerd mcp` passes on as its client wrote it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Forwarded {
    pub schema_version: String,
    pub name: String,
    pub arguments: Value,
}

impl Forwarded {
    pub const SCHEMA: &str = "law.answers.mcp-call/0.1";
    /// The header with the [terms](Pending::terms) that the MCP client's user confirmed.
    pub const CONFIRMED: &str = "answerd-user-confirmed";
}
