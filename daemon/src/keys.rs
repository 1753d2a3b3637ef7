//! The key file, and the capabilities that are derived from its server secret.

use std::collections::BTreeSet;
use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use answerd_document::{Digest, SigningKey, key_id};
use answerd_storage::embedded::{Disk, absent_as_none};
use answerd_storage::{CallerId, Hex, PreparationId, PublicId, Registry, random};
use anyhow::{Context, Result, bail};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

/// It has no `Debug`, so it cannot reach a log.
#[derive(Clone)]
pub struct Keys {
    /// It outlives every rotation, so revoke secrets do too.
    secret: [u8; 32],
    /// The active key, and any that is staged to follow it.
    signing: Vec<SigningKey>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct KeyFile {
    format_version: u32,
    secret: Hex,
    signing_keys: Vec<Hex>,
}

/// A token or a revoke secret. It prints redacted.
#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Secret(pub String);

impl Keys {
    pub fn generate() -> Self {
        Self { secret: random(), signing: vec![SigningKey::from_bytes(&random())] }
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) =
            absent_as_none(std::fs::read(path)).with_context(|| format!("cannot read {}", path.display()))?
        else {
            return Ok(None);
        };
        if std::fs::metadata(path)?.permissions().mode() & 0o007 != 0 {
            bail!("every user can read the key file; run: chmod 600 {}", path.display());
        }
        let parse = || {
            let file = serde_json::from_slice::<KeyFile>(&bytes).ok().filter(|file| file.format_version == 1)?;
            let signing =
                file.signing_keys.iter().map(|seed| SigningKey::try_from(&seed.0[..]).ok()).collect::<Option<_>>()?;
            Some(Self { secret: file.secret.0.try_into().ok()?, signing })
        };
        parse().map(Some).with_context(|| format!("{} is not an answerd key file", path.display()))
    }

    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        let signing_keys = self.signing.iter().map(|key| Hex(key.to_bytes().into())).collect();
        Disk::default().replace(
            path,
            &serde_json::to_vec_pretty(&KeyFile { format_version: 1, secret: Hex(self.secret.into()), signing_keys })?,
        )
    }

    /// The key that the log names as active, if these are that log's keys.
    pub fn active(&self, registry: &Registry) -> Option<&SigningKey> {
        let id = registry.active_key().filter(|_| self.belong_to(registry))?.id();
        self.signing.iter().find(|key| key_id(&key.verifying_key()) == id)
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
        key
    }

    pub fn keep_only(&mut self, key: &SigningKey) {
        self.signing = vec![key.clone()];
    }

    pub fn secret_check(&self) -> Digest {
        self.derive("secret check", &[])
    }

    pub fn preview_token(&self, id: PreparationId) -> String {
        self.derive("preview", &[&id.0]).hex()[..40].to_owned()
    }

    pub fn revoke_secret(&self, id: PublicId) -> Secret {
        Secret(format!("revoke_{}", self.derive("revoke", &[&id.0]).hex()))
    }

    pub fn repeat_key(&self, caller: CallerId, content: Digest) -> Digest {
        self.derive("repeat", &[&caller.0, &content.0])
    }

    fn derive(&self, purpose: &str, parts: &[&[u8]]) -> Digest {
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&self.secret)
            .expect("HMAC takes any key")
            .chain_update(purpose)
            .chain_update([0]);
        Digest(parts.iter().fold(mac, |mac, part| mac.chain_update(part)).finalize().into_bytes().into())
    }
}

impl Secret {
    pub fn new_token() -> Self {
        Self(format!("answerd_{}", hex::encode(random::<32>())))
    }

    /// The one revoke secret in a pasted line or file. Any other text stays as it is.
    pub fn revoke_secret_in(pasted: &str) -> Self {
        let is_secret = |word: &&str| word.strip_prefix("revoke_").and_then(Digest::from_hex).is_some();
        let words = pasted.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let secrets: BTreeSet<_> = words.filter(is_secret).collect();
        Self(secrets.first().filter(|_| secrets.len() == 1).unwrap_or(&pasted).to_string())
    }

    /// In constant time. Spaces from copying and pasting do not count.
    pub fn matches(&self, other: &Self) -> bool {
        self.0.trim().as_bytes().ct_eq(other.0.trim().as_bytes()).into()
    }

    pub fn hash(&self) -> Digest {
        Digest::of(self.0.trim())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secret(…)")
    }
}
