//! The key file, and the capabilities that are derived from its server secret.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use answerd_api::{CallerId, PreparationId, PublicId, Secret, random};
use answerd_document::{Digest, SigningKey, key_id};
use answerd_storage::embedded::{Disk, absent_as_none};
use answerd_storage::{Hex, Key, Registry};
use anyhow::{Context, Result, bail};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};

type Seed = [u8; 32];

/// What the key file holds. It has no `Debug`, so it cannot reach a log.
#[derive(Clone)]
pub struct Keys {
    /// It outlives every rotation, and so does what is derived from it.
    secret: Seed,
    /// The active key, and any that is staged to follow it.
    signing: Vec<SigningKey>,
    /// By key id: the secret behind the revoke secrets of the pages that this key signed first. So a copy of the file
    /// withdraws no page from after the next rotation. A key that has none here uses `secret`.
    own_secrets: BTreeMap<Digest, Seed>,
    /// The ids of those that the operator has called compromised. A backup may be older than that.
    pub compromised: BTreeSet<Digest>,
}

/// Version 2 has the last two fields.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct KeyFile {
    format_version: u32,
    secret: Hex,
    signing_keys: Vec<Hex>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    key_secrets: BTreeMap<Digest, Hex>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    compromised: BTreeSet<Digest>,
}

impl Keys {
    pub fn generate() -> Self {
        let signing = vec![SigningKey::from_bytes(&random())];
        Self { secret: random(), signing, own_secrets: BTreeMap::new(), compromised: BTreeSet::new() }
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = absent_as_none(fs::read(path)).with_context(|| format!("cannot read {}", path.display()))?;
        let Some(bytes) = bytes else { return Ok(None) };
        if fs::metadata(path)?.permissions().mode() & 0o007 != 0 {
            bail!("every user can read the key file; run: chmod 600 {}", path.display());
        }
        Self::parse(&bytes).map(Some).with_context(|| format!("{} is not an answerd key file", path.display()))
    }

    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        let file = KeyFile {
            format_version: if self.own_secrets.is_empty() && self.compromised.is_empty() { 1 } else { 2 },
            secret: Hex(self.secret.into()),
            signing_keys: self.signing.iter().map(|key| Hex(key.to_bytes().into())).collect(),
            key_secrets: self.own_secrets.iter().map(|(id, secret)| (*id, Hex(secret.into()))).collect(),
            compromised: self.compromised.clone(),
        };
        Disk::default().remove_leftovers(path)?;
        Disk::default().replace(path, &serde_json::to_vec_pretty(&file)?)
    }

    /// The key that the log names as active, if these are that log's keys.
    pub fn active(&self, registry: &Registry) -> Option<&SigningKey> {
        if !self.belong_to(registry) {
            return None;
        }
        let id = registry.active_key()?.id();
        self.signing.iter().find(|key| key_id(&key.verifying_key()) == id)
    }

    /// Whether these keys are from the time of `key` or later, and so have that key's secret.
    pub fn reach(&self, key: Digest, registry: &Registry) -> bool {
        let mut since = registry.keys.iter().map(Key::id).skip_while(|id| *id != key);
        since.any(|id| self.signing.iter().any(|own| key_id(&own.verifying_key()) == id))
    }

    pub fn belong_to(&self, registry: &Registry) -> bool {
        registry.secret_check == Some(self.secret_check())
    }

    /// The key that the log does not name yet. One is made if there is none.
    pub fn stage(&mut self, registry: &Registry) -> SigningKey {
        let staged = self.signing.iter().find(|key| registry.key(key_id(&key.verifying_key())).is_none()).cloned();
        staged.unwrap_or_else(|| self.add_key())
    }

    pub fn add_key(&mut self) -> SigningKey {
        let key = SigningKey::from_bytes(&random());
        self.signing.push(key.clone());
        self.own_secrets.insert(key_id(&key.verifying_key()), random());
        key
    }

    pub fn keep_only(&mut self, key: &SigningKey) {
        self.signing = vec![key.clone()];
    }

    /// Drops the keys that the log has retired, and gives whether there were any.
    pub fn drop_retired(&mut self, registry: &Registry) -> bool {
        let before = self.signing.len();
        self.signing
            .retain(|own| registry.key(key_id(&own.verifying_key())).is_none_or(|it| it.last_checkpoint.is_none()));
        self.signing.len() < before
    }

    /// The keys by which witnesses know the log, the newest last. Each compromise adds one, which the thief lacks.
    pub fn witness_keys(&self, registry: &Registry) -> Vec<SigningKey> {
        let successors = registry.keys.windows(2).filter(|pair| pair[0].compromised).map(|pair| pair[1].id());
        let secrets = [&self.secret].into_iter().chain(successors.filter_map(|id| self.own_secrets.get(&id)));
        secrets.map(|secret| SigningKey::from_bytes(&derive(secret, "witness key", &[]).0)).collect()
    }

    pub fn secret_check(&self) -> Digest {
        derive(&self.secret, "secret check", &[])
    }

    pub fn preview_token(&self, id: PreparationId) -> String {
        derive(&self.secret, "preview", &[&id.0]).hex()[..40].to_owned()
    }

    /// `first_key` is the one that signed the page's first statement.
    pub fn revoke_secret(&self, id: PublicId, first_key: Digest) -> Secret {
        let secret = self.own_secrets.get(&first_key).unwrap_or(&self.secret);
        Secret(format!("revoke_{}", derive(secret, "revoke", &[&id.0]).hex()))
    }

    pub fn repeat_key(&self, caller: CallerId, content: Digest) -> Digest {
        derive(&self.secret, "repeat", &[&caller.0, &content.0])
    }

    /// Vouches for the pass of a sign-in link or a session, for as long as `token` is the hash of a token.
    pub fn seal_pass(&self, purpose: u8, token: Digest, pass: &[u8]) -> Digest {
        derive(&self.secret, "pass", &[&[purpose], &token.0, pass])
    }

    /// Reads a key file's bytes. A failure gives no reason, since that could quote a key.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let file = serde_json::from_slice::<KeyFile>(bytes).ok().filter(|file| matches!(file.format_version, 1 | 2))?;
        let signing = file.signing_keys.iter().map(|seed| SigningKey::try_from(&seed.0[..]).ok());
        let own_secrets = file.key_secrets.into_iter().map(|(id, secret)| Some((id, secret.0.try_into().ok()?)));
        Some(Self {
            secret: file.secret.0.try_into().ok()?,
            signing: signing.collect::<Option<_>>()?,
            own_secrets: own_secrets.collect::<Option<_>>()?,
            compromised: file.compromised,
        })
    }
}

fn derive(secret: &Seed, purpose: &str, parts: &[&[u8]]) -> Digest {
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(secret).expect("HMAC takes any key");
    mac.update(purpose.as_bytes());
    mac.update(&[0]);
    for part in parts {
        mac.update(part);
    }
    Digest(mac.finalize().into_bytes().into())
}
