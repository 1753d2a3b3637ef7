//! The daemon's keys: signing with the one that the log names, and listing them all for verifiers.

mod file;
mod rotation;

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use answerd_api::operator::WitnessKey;
use answerd_api::{Code, Error, Result, Secret, random};
use answerd_document::tlog::{Checkpoint, verifier_key};
use answerd_document::{KeyState, SigningKey, TrustFile, TrustedKey, VerifyingKey, is_loopback};
use answerd_storage::embedded::Disk;
use answerd_storage::{self as storage, Change, Hex, Key, Publication, Registry, Store};
use anyhow::{Context, bail};
pub use file::Keys;
use url::Url;

use crate::event_log::{AFTER_ROLLBACK, Author, EventLog};

pub struct Keyring {
    log: Arc<EventLog>,
    file: PathBuf,
    keys: RwLock<Arc<Keys>>,
}

/// The active key, and the log for which it signs.
pub struct Signer {
    pub key: SigningKey,
    pub origin: String,
}

pub struct SignedCheckpoint {
    /// Of the tree.
    pub size: u64,
    pub note: String,
}

impl Keyring {
    /// Reads the key file. Only an empty log gets a new one, and is then started under a name taken from `base_url`.
    pub async fn open(log: Arc<EventLog>, file: PathBuf, base_url: &str) -> anyhow::Result<Self> {
        let _only_replica = log.store.ledger().lock_artifacts().await?;
        let registry = log.store.registry().await?;
        let mut keys = match Keys::read(&file)? {
            found if registry.active_key().is_none() => start_log(&log, found, &file, base_url).await?,
            Some(keys) if keys.active(&registry).is_some() => keys,
            Some(_) => bail!(
                "the keys in {} are not the ones that the log names. Put the latest key file there. If that is the \
                 latest, the store has been rolled back: {}",
                file.display(),
                AFTER_ROLLBACK
            ),
            None => bail!(
                "the key file {} is missing beside an existing log. Put it back, or restore a backup without it",
                file.display()
            ),
        };

        // A rotation that was killed may have left a private key behind. The file may also be read-only.
        let tidied =
            if keys.drop_retired(&registry) { keys.write(&file) } else { Disk::default().remove_leftovers(&file) };
        if let Err(error) = tidied {
            tracing::warn!(%error, "retired private keys may be left in or beside the key file");
        }
        Ok(Self { log, file, keys: RwLock::new(Arc::new(keys)) })
    }

    pub fn keys(&self) -> Arc<Keys> {
        self.keys.read().expect("not poisoned").clone()
    }

    /// The key that the log names now. After another replica has rotated it, the file is read again.
    pub async fn signer(&self) -> Result<Signer> {
        let registry = self.log.store.registry().await?;
        if let Some(signer) = Signer::of(&self.keys(), &registry) {
            return Ok(signer);
        }
        if let Ok(Some(keys)) = Keys::read(&self.file)
            && let Some(signer) = Signer::of(&keys, &registry)
        {
            self.adopt(keys);
            return Ok(signer);
        }
        tracing::error!("the key file lacks the log's active key; copy the rotated file here");
        Err(Error::new(Code::StorageUnavailable, "this replica cannot sign at the moment; try again later"))
    }

    /// A page's revoke secret. A replica that lacks a rotated key file cannot derive it for the pages since.
    pub async fn revoke_secret(&self, publication: &Publication) -> Result<Secret> {
        if !self.keys().reach(publication.first_key(), &*self.log.store.registry().await?) {
            self.signer().await?;
        }
        Ok(self.keys().revoke_secret(publication.public_id, publication.first_key()))
    }

    pub async fn witness_key(&self) -> Result<WitnessKey> {
        let Signer { origin, .. } = self.signer().await?;
        let newest = self.keys().witness_keys(&*self.log.store.registry().await?).pop().expect("there is always one");
        Ok(WitnessKey { verifier_key: verifier_key(&origin, &newest.verifying_key()), origin })
    }

    /// Every key that the log has named, as `/keys` serves them.
    pub async fn trust_file(&self) -> Result<TrustFile> {
        let registry = self.log.store.registry().await?;
        let origin = registry.active_key().map(|key| key.origin.clone()).unwrap_or_default();
        Ok(TrustFile { origin, keys: registry.keys.iter().map(listed).collect::<Result<_>>()? })
    }

    fn adopt(&self, keys: Keys) {
        *self.keys.write().expect("not poisoned") = Arc::new(keys);
    }
}

impl Signer {
    /// `None` unless `keys` hold the registry's active key.
    pub fn of(keys: &Keys, registry: &Registry) -> Option<Self> {
        Some(Self { key: keys.active(registry)?.clone(), origin: registry.active_key()?.origin.clone() })
    }

    /// Signs the tree as it is now. It holds only durable events.
    pub async fn checkpoint(&self, store: &Store) -> storage::Result<SignedCheckpoint> {
        let tree = store.head().await?.tree;
        let checkpoint = Checkpoint { origin: self.origin.clone(), size: tree.size(), root: tree.root() };
        Ok(SignedCheckpoint { size: tree.size(), note: checkpoint.sign(&self.key) })
    }
}

/// A log's name: its first address, and a random part that keeps a restored log apart from the one before. A loopback
/// address is nobody's own, and the name outlives it, so that is left out.
pub fn new_origin(address: &str) -> String {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    let site = address.rsplit_once("/log-").map_or(address, |(site, _)| site);
    let is_local = Url::parse(&format!("http://{site}")).is_ok_and(|url| url.host_str().is_some_and(is_loopback));
    format!("{}/log-{}", if is_local { "answerd" } else { site }, hex::encode(random::<6>()))
}

pub fn public_key(key: &Key) -> storage::Result<VerifyingKey> {
    VerifyingKey::try_from(&key.public.0[..]).map_err(|_| storage::Error::Damaged("a stored key is malformed".into()))
}

/// A key's public half, as events hold it.
pub fn public_bytes(key: &SigningKey) -> Hex {
    Hex(key.verifying_key().to_bytes().into())
}

async fn start_log(log: &EventLog, found: Option<Keys>, file: &Path, base_url: &str) -> anyhow::Result<Keys> {
    let is_new = found.is_none();
    let mut keys = found.unwrap_or_else(Keys::generate);
    let key = public_bytes(&keys.stage(&Registry::default()));
    if is_new {
        keys.write(file).with_context(|| format!("cannot write {}", file.display()))?;
    }

    let change = Change::LogStarted { origin: new_origin(base_url), key, secret_check: keys.secret_check() };
    log.record(Author::DAEMON, change).await?;
    Ok(keys)
}

fn listed(key: &Key) -> Result<TrustedKey> {
    let state = match key {
        Key { compromised: true, .. } => KeyState::Compromised,
        Key { last_checkpoint: Some(_), .. } => KeyState::Retired,
        _ => KeyState::Active,
    };
    let endorsement = key.endorsement.as_ref().map(|signature| &signature.0[..]);
    Ok(TrustedKey::new(&key.origin, &public_key(key)?, state, key.created_at, endorsement))
}
