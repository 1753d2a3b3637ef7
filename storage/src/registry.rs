//! The small state that every request needs whole: keys, tokens and the catalog.

use std::collections::{BTreeMap, BTreeSet};

use answerd_document::{Digest, Instant};
use serde::{Deserialize, Serialize};

use crate::{Approval, CallerId, Change, Error, Event, Hex, Result, Scope};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Registry {
    /// Counts the events that changed it.
    pub version: u64,
    pub secret_check: Option<Digest>,
    /// Oldest first. The last one signs.
    pub keys: Vec<Key>,
    /// By the hash of their secret.
    pub tokens: BTreeMap<Digest, Token>,
    pub plugins: Vec<InstalledPlugin>,
    pub packages: Vec<InstalledPackage>,
    /// What bundles may carry. Removing a plugin or package leaves it here, so that its documents still replay.
    pub shared: BTreeSet<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub public: Hex,
    pub origin: String,
    pub created_at: Instant,
    pub endorsement: Option<Hex>,
    pub compromised: bool,
    /// The tree size and signed note at which it retired.
    pub last_checkpoint: Option<(u64, String)>,
}

/// Part of an event, so its fields are frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub caller: CallerId,
    pub name: String,
    /// The SHA-256 of 256 random bits, which no guess reaches.
    pub hash: Digest,
    pub scopes: Vec<Scope>,
    pub approval: Approval,
    /// Each overrides the server's default; 0 means no limit.
    pub calls_per_minute: Option<u32>,
    pub quota_bytes: Option<u64>,
}

/// Part of an event, so its fields are frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstalledPlugin {
    pub name: String,
    pub version: String,
    pub hash: Digest,
    /// It came with answerd, and follows its releases.
    pub bundled: bool,
}

/// Part of an event, so its fields are frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstalledPackage {
    pub name: String,
    pub version: String,
    pub hash: Digest,
    /// The name of the plugin that loads it.
    pub plugin: String,
    pub bundled: bool,
}

impl Key {
    pub fn id(&self) -> Digest {
        Digest::of(&self.public.0)
    }
}

impl Registry {
    pub fn active_key(&self) -> Option<&Key> {
        self.keys.last()
    }

    pub fn key(&self, id: Digest) -> Option<&Key> {
        self.keys.iter().find(|key| key.id() == id)
    }

    pub fn is_compromised(&self, id: Digest) -> bool {
        self.keys.iter().any(|key| key.compromised && key.id() == id)
    }

    pub fn is_installed(&self, hash: Digest) -> bool {
        self.plugins.iter().any(|plugin| plugin.hash == hash)
            || self.packages.iter().any(|package| package.hash == hash)
    }

    /// The registry after an event that concerns it. `leaves` is the size of the tree.
    pub(crate) fn after(mut self, event: &Event, leaves: u64) -> Result<Self> {
        let new_key = |public: &Hex, origin: &str, endorsement: Option<&Hex>| Key {
            public: public.clone(),
            origin: origin.to_owned(),
            created_at: event.at,
            endorsement: endorsement.cloned(),
            compromised: false,
            last_checkpoint: None,
        };
        match &event.change {
            Change::LogStarted { origin, key, secret_check } if self.keys.is_empty() => {
                self.secret_check = Some(*secret_check);
                self.keys.push(new_key(key, origin, None));
            }
            Change::KeyRotated { key, endorsement, tree_size, last_checkpoint } if *tree_size == leaves => {
                let origin = self.retire(leaves, last_checkpoint)?;
                self.keys.push(new_key(key, &origin, Some(endorsement)));
            }
            Change::Restored { origin, key, tree_size, last_checkpoint } if *tree_size == leaves => {
                self.retire(leaves, last_checkpoint)?;
                self.keys.push(new_key(key, origin, None));
                self.tokens.clear();
            }
            Change::SecretReplaced { secret_check } => self.secret_check = Some(*secret_check),
            Change::KeyCompromised { key } => {
                let retired = self.keys.iter_mut().find(|known| known.id() == *key && known.last_checkpoint.is_some());
                retired.ok_or(Error::Conflict)?.compromised = true;
            }
            Change::TokenCreated { token } => {
                self.tokens.retain(|_, known| known.caller != token.caller);
                if self.tokens.values().any(|known| known.name == token.name) {
                    return Err(Error::Conflict);
                }
                self.tokens.insert(token.hash, token.clone());
            }
            Change::TokenRevoked { caller } => self.tokens.retain(|_, known| known.caller != *caller),
            Change::PluginAdded { plugin, shared } => {
                match self.plugins.iter_mut().find(|known| known.name == plugin.name) {
                    Some(known) => *known = plugin.clone(),
                    None => self.plugins.push(plugin.clone()),
                }
                self.share(plugin.hash, *shared);
            }
            Change::PluginRemoved { name } => self.plugins.retain(|known| known.name != *name),
            Change::PackageAdded { package, shared } => {
                self.packages.retain(|known| (&known.name, &known.version) != (&package.name, &package.version));
                self.packages.push(package.clone());
                self.share(package.hash, *shared);
            }
            Change::PackageRemoved { name, version } => {
                self.packages.retain(|known| (&known.name, &known.version) != (name, version));
            }
            _ => return Err(Error::Conflict),
        }
        self.version += 1;
        Ok(self)
    }

    /// Retires the active key, and gives its origin.
    fn retire(&mut self, leaves: u64, checkpoint: &str) -> Result<String> {
        let key = self.keys.last_mut().ok_or(Error::Conflict)?;
        key.last_checkpoint = Some((leaves, checkpoint.to_owned()));
        Ok(key.origin.clone())
    }

    fn share(&mut self, hash: Digest, shared: bool) {
        if shared {
            self.shared.insert(hash);
        } else {
            self.shared.remove(&hash);
        }
    }
}
