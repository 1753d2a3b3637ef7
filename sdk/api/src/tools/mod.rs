//! The arguments and replies of the tools. The doc comment of a tool's arguments is the description that models read.

mod asking;
mod batches;
mod editing;
mod finding;
mod forms;
mod meaning;
mod paging;
mod preparing;
mod publishing;
mod tokens;

pub use asking::*;
pub use batches::*;
pub use editing::*;
pub use finding::*;
pub use forms::*;
pub use meaning::*;
pub use paging::*;
pub use preparing::*;
pub use publishing::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use tokens::*;

/// The arguments of a built-in tool.
pub trait Arguments: Serialize + DeserializeOwned {
    const TOOL: &str;
    type Reply: Serialize + DeserializeOwned;
}

/// In a schema, it marks a part whose fields a model need not be told of, since it only reads it or passes it on.
pub const OPAQUE: &str = "x-opaque";

macro_rules! tools {
    ($(#[$about:meta])* $list:ident; $($name:literal: $arguments:ty => $reply:ty,)*) => {
        $(#[$about])*
        pub const $list: &[&str] = &[$($name),*];

        $(impl Arguments for $arguments {
            const TOOL: &str = $name;
            type Reply = $reply;
        })*
    };
}

tools! {
    /// The names of the daemon's own tools. Its others are plugins' producers.
    BUILT_IN;
    "law_answer_capabilities": GetCapabilities => Capabilities,
    "law_packages": ListPackages => Packages,
    "law_forms": ListForms => Forms,
    "law_ask_form": AskForm => Answered,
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
    "law_replace_token": HandOver => HandedOver,
}

tools! {
    /// Those that only `answerd mcp --allow-write` has.
    EDITING;
    "law_file_read": ReadFile => FileText,
    "law_case_edit": EditCase => Written,
    "law_draft_write": WriteDraft => Written,
    "law_draft_check": CheckDraft => DraftChecked,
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
