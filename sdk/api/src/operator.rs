//! The operator's commands, which `/v1/admin` takes, and their replies.

use std::collections::HashSet;

use answerd_document::{Digest, TrustFile};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::log::LoggedEvent;
use crate::tools::{Discarded, Pending, Revoked};
use crate::{Approval, CallerId, PreparationId, Reason, Scope, Secret};

/// One of the operator's commands.
pub trait Operation: Into<Command> {
    type Reply: Serialize + DeserializeOwned;
}

macro_rules! commands {
    ($($name:ident($operation:ty) => $reply:ty,)*) => {
        /// Any operation, as it is sent.
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(tag = "command", rename_all = "snake_case")]
        pub enum Command {
            $($name($operation),)*
        }

        $(impl Operation for $operation {
            type Reply = $reply;
        }

        impl From<$operation> for Command {
            fn from(operation: $operation) -> Self {
                Self::$name(operation)
            }
        })*
    };
}

commands! {
    Log(ReadLog) => Vec<LoggedEvent>,
    Waiting(ListWaiting) => Vec<Waiting>,
    Approve(Approve) => Approved,
    Deny(Deny) => Denied,
    Takedown(TakeDown) => TakenDown,
    Release(Release) => Released,
    TokenCreate(CreateToken) => CreatedToken,
    TokenReplace(ReplaceToken) => CreatedToken,
    TokenList(ListTokens) => Vec<ListedToken>,
    TokenRevoke(RevokeToken) => RevokedToken,
    List(ListInstalled) => Vec<Installed>,
    Remove(Remove) => Removed,
    KeyList(ListKeys) => TrustFile,
    KeyWitness(ShowWitnessKey) => WitnessKey,
    KeyStage(StageKey) => StagedKey,
    KeyRotate(RotateKey) => RotatedKey,
    KeyCompromised(MarkCompromised) => CompromisedKey,
}

impl Command {
    /// Whether `/v1/approvals` takes it too, for which the scope `approve` is enough.
    pub fn is_about_approval(&self) -> bool {
        matches!(self, Self::Waiting(_) | Self::Approve(_) | Self::Deny(_))
    }
}

/// Reads events, at most [`ReadLog::MOST`] at a time.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadLog {
    pub from: u64,
    pub limit: usize,
}

impl ReadLog {
    pub const MOST: usize = 4096;
}

/// Lists the publications that wait for a person.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListWaiting {
    pub only: Option<PreparationId>,
    /// How many of a batch's documents to skip.
    #[serde(default)]
    pub offset: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Waiting {
    /// The name of its token.
    pub caller: String,
    #[serde(flatten)]
    pub pending: Pending,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    pub id: PreparationId,
    /// Those that the operator was shown.
    pub terms: Digest,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Approved {
    pub preparation_id: PreparationId,
    pub approved: bool,
}

/// Refuses what waits, and erases its previews. Its owner learns of it by repeating the call.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deny {
    pub id: PreparationId,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Denied {
    pub preparation_id: PreparationId,
    pub denied: bool,
}

/// Closes and erases a page or a preview of any token.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TakeDown {
    /// Or a preparation's id, or the link of either.
    pub public_id: String,
    pub reason: Reason,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TakenDown {
    Page(Revoked),
    Preview(Discarded),
}

/// Reopens the pages that a restore has kept closed.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Release {
    /// Without them, all pages.
    pub public_ids: Option<Vec<String>>,
    /// The statements that a mirror shows revoked. Their pages are revoked again.
    pub revoked: HashSet<Digest>,
    /// Those that it shows corrected. Their pages are revoked too, unless the restored log knows the correction.
    #[serde(default)]
    pub superseded: HashSet<Digest>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Released {
    pub released: usize,
    pub revoked: usize,
    pub still_held: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CreateToken {
    pub name: String,
    pub scopes: Vec<Scope>,
    pub approval: Approval,
    /// This and the quota override the server's default. 0 means no limit.
    pub calls_per_minute: Option<u32>,
    pub quota_bytes: Option<u64>,
}

/// Creates a token that takes over the pages and previews of another, which ends in the same step.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReplaceToken {
    /// The other's name. It may have been revoked already.
    pub replaces: String,
    #[serde(flatten)]
    pub rights: CreateToken,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CreatedToken {
    #[serde(flatten)]
    pub rights: CreateToken,
    /// It is given this once.
    pub token: Secret,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListTokens {}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedToken {
    #[serde(flatten)]
    pub rights: CreateToken,
    pub caller: CallerId,
    pub stored_bytes: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RevokeToken {
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RevokedToken {
    pub name: String,
    pub revoked: bool,
    /// It was the admin token, and another is in the data folder.
    pub replaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Plugin,
    Package,
}

/// The query of an upload to `/v1/admin/install`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Install {
    pub kind: Kind,
    /// Whether bundles may carry it. By default it is shared if the one before it was.
    pub share: Option<bool>,
    /// It may take the place of something bundled, or of other bytes under its own version.
    #[serde(default)]
    pub replace: bool,
    /// The plugin that a package is for.
    pub plugin: Option<String>,
    /// For a package that is one file and no archive.
    pub file_name: Option<String>,
    /// A JSON object of texts, which is merged into the package's `answerd.json`.
    pub settings: Option<String>,
    /// Only load the package alone, and tell what it says of itself.
    #[serde(default)]
    pub dry_run: bool,
}

impl Install {
    /// On the default terms.
    pub fn new(kind: Kind) -> Self {
        Self { kind, share: None, replace: false, plugin: None, file_name: None, settings: None, dry_run: false }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListInstalled {
    pub kind: Kind,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Installed {
    pub name: String,
    pub version: String,
    pub hash: Digest,
    pub bundled: bool,
    pub shared: bool,
    /// A plugin's producers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub producers: Vec<String>,
    /// A package's plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// Why it cannot be asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// What it took the place of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced: Option<String>,
    #[serde(flatten)]
    pub about: AboutPackage,
}

/// What a package's plugin tells whoever adds it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AboutPackage {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What sharing it would make public.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disclosure: Option<String>,
    /// Those that it reads, beside `author`, `license` and `source`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<answerd_plugin::form::Field>,
}

impl Installed {
    /// `name@version`.
    pub fn reference(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    pub kind: Kind,
    /// A name, an alias or `name@version`.
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Removed {
    /// As `name@version`.
    pub removed: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListKeys {}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShowWitnessKey {}

/// What a witness must know of the log. A rotation changes the key only after a compromise.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WitnessKey {
    pub origin: String,
    pub verifier_key: String,
}

/// Adds the next key to the key file without using it, so that the file can reach every replica first.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageKey {}

#[derive(Debug, Serialize, Deserialize)]
pub struct StagedKey {
    /// The key's id.
    pub staged: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RotateKey {
    /// Also mark the outgoing key as compromised.
    pub compromised: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RotatedKey {
    pub active: String,
    pub retired: String,
    pub compromised: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarkCompromised {
    /// A retired key's id, or at least its first 16 digits.
    pub keyid: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CompromisedKey {
    pub keyid: String,
    pub compromised: bool,
}
