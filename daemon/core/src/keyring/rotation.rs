//! Rotating the signing key, and marking one as compromised.

use answerd_api::operator::{CompromisedKey, MarkCompromised, RotateKey, RotatedKey, StagedKey};
use answerd_api::{Code, Error, Result};
use answerd_document::{SigningKey, endorsement_input, key_id};
use answerd_storage::{self as storage, Change, Hex};
use ed25519_dalek::Signer as _;

use super::{Keyring, Keys, Signer, public_bytes};
use crate::event_log::Author;

/// Other replicas may add leaves between reading the tree's size and appending.
const ATTEMPTS: usize = 200;
/// The fewest digits that name a key.
const SHORTEST_ID: usize = 16;

impl Keyring {
    /// Adds the next key to the file without using it.
    pub async fn stage(&self) -> Result<StagedKey> {
        let _rotating = self.log.tree.write().await;
        let (_, next) = self.save_next_key(false).await?;
        Ok(StagedKey { staged: key_id(&next.verifying_key()).hex() })
    }

    /// Switches to the next key. It is on disk before the log names it, and the old one is erased only afterwards.
    pub async fn rotate(&self, by: Author, RotateKey { compromised }: RotateKey) -> Result<RotatedKey> {
        let _rotating = self.log.tree.write().await;
        let (mut keys, next) = self.save_next_key(compromised).await?;
        let old = self.signer().await?;
        self.record_rotation(by, &old, &next, compromised).await?;

        let retired = key_id(&old.key.verifying_key());
        keys.keep_only(&next);
        self.save(keys)?;
        Ok(RotatedKey { active: key_id(&next.verifying_key()).hex(), retired: retired.hex(), compromised })
    }

    pub async fn mark_compromised(
        &self,
        by: Author,
        MarkCompromised { keyid }: MarkCompromised,
    ) -> Result<CompromisedKey> {
        let registry = self.log.store.registry().await?;
        let key = registry.keys.iter().find(|key| keyid.len() >= SHORTEST_ID && key.id().hex().starts_with(&keyid));
        let key = key.ok_or_else(|| Error::new(Code::NotFound, "no key has this id; `answerd key list` shows them"))?;
        if key.last_checkpoint.is_none() {
            return Err(Error::invalid("that is the active key; run `answerd key rotate --compromised`"));
        }

        self.log.record(by, Change::KeyCompromised { key: key.id() }).await?;
        // Cached pages go by the registry as it was last read.
        self.log.store.registry().await?;

        let _rotating = self.log.tree.write().await;
        let saved = self.read_file().await.and_then(|mut keys| {
            keys.compromised.insert(key.id());
            self.save(keys)
        });
        if let Err(error) = saved {
            tracing::warn!(%error, "the key file does not say that the key is compromised; take a backup now");
        }
        Ok(CompromisedKey { keyid: key.id().hex(), compromised: true })
    }

    /// Writes the rotation's event, and in the same write that of the old key's compromise, if any.
    async fn record_rotation(&self, by: Author, old: &Signer, next: &SigningKey, compromised: bool) -> Result<()> {
        let compromise = compromised.then(|| Change::KeyCompromised { key: key_id(&old.key.verifying_key()) });
        let endorsement = old.key.sign(&endorsement_input(&old.origin, &next.verifying_key()));
        for _ in 0..ATTEMPTS {
            let has_another_rotated = self.signer().await?.key != old.key;
            if has_another_rotated {
                break;
            }

            let checkpoint = old.checkpoint(&self.log.store).await?;
            let change = Change::KeyRotated {
                key: public_bytes(next),
                endorsement: Hex(endorsement.to_vec()),
                tree_size: checkpoint.size,
                last_checkpoint: checkpoint.note,
            };
            let changes = [change].into_iter().chain(compromise.clone()).collect();
            if self.log.record_all(by, changes).await?[0] {
                // Cached pages go by the registry as it was last read.
                self.log.store.registry().await?;
                return Ok(());
            }
        }
        Err(Error::conflict())
    }

    /// Gives what the file then holds, and the key in it that follows the active one.
    async fn save_next_key(&self, has_leaked: bool) -> Result<(Keys, SigningKey)> {
        let mut keys = self.read_file().await?;
        let registry = self.log.store.registry().await?;
        if has_leaked && let Some(active) = keys.active(&registry).cloned() {
            // A staged key has leaked with it.
            keys.keep_only(&active);
            keys.compromised.insert(key_id(&active.verifying_key()));
        }

        let next = keys.stage(&registry);
        self.save(keys.clone())?;
        Ok((keys, next))
    }

    async fn read_file(&self) -> storage::Result<Keys> {
        let registry = self.log.store.registry().await?;
        match Keys::read(&self.file) {
            Ok(Some(keys)) if keys.active(&registry).is_some() => Ok(keys),
            _ => Err(storage::Error::Unavailable("the key file does not hold the active key".into())),
        }
    }

    fn save(&self, keys: Keys) -> storage::Result<()> {
        keys.write(&self.file)?;
        self.adopt(keys);
        Ok(())
    }
}
