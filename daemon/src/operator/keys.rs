//! Rotating the signing key, and marking one as compromised.

use answerd_document::{Digest, SigningKey, endorsement_input, key_id};
use answerd_storage::{self as storage, Change, Hex};
use ed25519_dalek::Signer as _;
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::gate::Author;
use crate::keys::Keys;
use crate::service::Service;

/// Other replicas may add leaves between reading the tree's size and appending.
const ATTEMPTS: usize = 200;

impl Service {
    /// Adds the next key to the file without using it, so that the file can reach every replica first.
    pub(super) async fn stage_key(&self) -> Result<Value> {
        let _rotating = self.locks.tree.write().await;
        Ok(json!({"staged": key_id(&self.staged().await?.1.verifying_key()).hex()}))
    }

    pub(super) async fn rotate_key(&self, by: Author, compromised: bool) -> Result<Value> {
        let _rotating = self.locks.tree.write().await;
        // The new key is on disk before the log names it, and the old one leaves the disk only afterwards.
        let ((mut keys, next), old) = (self.staged().await?, self.signer().await?);
        let endorsement = Hex(old.key.sign(&endorsement_input(&old.origin, &next.verifying_key())).to_bytes().into());
        let mut outcome = Err(storage::Error::Conflict);
        for _ in 0..ATTEMPTS {
            if !matches!(outcome, Err(storage::Error::Conflict)) || self.signer().await?.key != old.key {
                break;
            }
            let (tree_size, last_checkpoint) = old.checkpoint(&self.store).await?;
            let (key, endorsement) = (Hex(next.verifying_key().to_bytes().into()), endorsement.clone());
            outcome = self.record(by, Change::KeyRotated { key, endorsement, tree_size, last_checkpoint }).await;
        }
        outcome?;
        let retired = key_id(&old.key.verifying_key());
        if compromised {
            self.record_compromise(Author::DAEMON, retired).await?;
        }
        keys.keep_only(&next);
        self.save_keys(keys)?;
        Ok(json!({"active": key_id(&next.verifying_key()).hex(), "retired": retired.hex(), "compromised": compromised}))
    }

    /// Takes a key's id, or at least its first 16 digits.
    pub(super) async fn mark_compromised(&self, by: Author, keyid: &str) -> Result<Value> {
        let registry = self.store.registry().await?;
        let key = registry.keys.iter().find(|key| keyid.len() >= 16 && key.id().hex().starts_with(keyid));
        let key = key.ok_or_else(|| Error::new(Code::NotFound, "no key has this id; `answerd key list` shows them"))?;
        if key.last_checkpoint.is_none() {
            return Err(Error::invalid("that is the active key; run `answerd key rotate --compromised`"));
        }
        self.record_compromise(by, key.id()).await?;
        Ok(json!({"keyid": key.id().hex(), "compromised": true}))
    }

    async fn record_compromise(&self, by: Author, key: Digest) -> Result<()> {
        self.record(by, Change::KeyCompromised { key }).await?;
        // Cached pages go by the registry as it was last read.
        self.store.registry().await?;
        Ok(())
    }

    async fn staged(&self) -> Result<(Keys, SigningKey)> {
        let registry = self.store.registry().await?;
        let on_file = Keys::read(&self.keys_file).ok().flatten().filter(|keys| keys.active(&registry).is_some());
        let mut keys =
            on_file.ok_or_else(|| storage::Error::Unavailable("the key file does not hold the active key".into()))?;
        let next = keys.stage(&registry);
        self.save_keys(keys.clone()).map(|()| (keys, next))
    }

    fn save_keys(&self, keys: Keys) -> Result<()> {
        keys.write(&self.keys_file).map_err(storage::Error::from)?;
        self.set_keys(keys);
        Ok(())
    }
}
