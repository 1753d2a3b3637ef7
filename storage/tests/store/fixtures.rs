//! Sample events and documents, and the steps that every test takes with them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use answerd_api::log::Pins;
use answerd_api::{CallerId, Options, PreparationId, PublicId};
use answerd_document::{Digest, FileList, Instant};
use answerd_storage::maintenance::{self, Findings, Source};
use answerd_storage::{
    Change, Event, Guard, Hex, InstalledPackage, InstalledPlugin, Record, Result, Store, Vouched, Voucher,
};
use futures_util::TryStreamExt;

pub const CALLER: CallerId = CallerId([7; 16]);
pub const PLUGIN: &[u8] = b"the bytes of a plugin";
pub const PREVIEW_SECONDS: u64 = 100;
const KEY: [u8; 32] = [1; 32];

/// A document, all of whose ids and content follow from its number.
#[derive(Clone, Copy, Debug)]
pub struct Sample(pub u8);

impl Sample {
    pub fn id(self) -> PreparationId {
        PreparationId([self.0; 16])
    }

    pub fn public_id(self) -> PublicId {
        PublicId([!self.0; 16])
    }

    pub fn content(self) -> Vec<u8> {
        format!("the private question number {:03}", self.0).into_bytes()
    }

    pub fn repeat(self) -> Digest {
        Digest::of([b'r', self.0])
    }

    pub fn preview(self) -> Digest {
        Digest::of([b'p', self.0])
    }

    pub fn prepared(self) -> Change {
        Change::Prepared {
            id: self.id(),
            caller: CALLER,
            preview: self.preview(),
            preview_until: second(PREVIEW_SECONDS),
            document: Digest::of(self.content()),
            size: self.content().len() as u64,
            pins: pins(),
        }
    }

    pub fn published(self, ttl_seconds: Option<u64>) -> Change {
        self.published_at(self.public_id(), ttl_seconds)
    }

    pub fn published_at(self, public_id: PublicId, ttl_seconds: Option<u64>) -> Change {
        let options = Options { ttl_seconds, indexable: false };
        Change::Published { id: self.id(), public_id, options, key: Digest::of(KEY), signature: Hex(vec![2; 64]) }
    }

    pub fn correcting(self, old: Self) -> Change {
        Change::Corrected {
            id: self.id(),
            public_id: self.public_id(),
            options: Options::default(),
            key: Digest::of(KEY),
            signature: Hex(vec![2; 64]),
            supersedes: old.id(),
        }
    }

    pub fn renewed(self, ttl_seconds: Option<u64>) -> Change {
        let options = Options { ttl_seconds, indexable: false };
        Change::Renewed { id: self.id(), options, key: Digest::of(KEY), signature: Hex(vec![3; 64]) }
    }

    /// Every other sample has one.
    pub fn reference(self) -> Option<String> {
        self.0.is_multiple_of(2).then(|| format!("the file number {:03}", self.0))
    }

    pub fn revoked(self) -> Change {
        Change::Revoked { id: self.id(), reason: None }
    }

    pub async fn put(self, store: &Store) -> Result<()> {
        store.put_body(self.id(), &self.content(), self.reference().as_deref(), self.repeat()).await
    }

    pub async fn prepare(self, store: &Store) {
        self.put(store).await.unwrap();
        append(store, self.prepared()).await.unwrap();
    }

    pub async fn publish(self, store: &Store, ttl_seconds: Option<u64>) {
        self.prepare(store).await;
        append(store, self.published(ttl_seconds)).await.unwrap();
    }

    pub async fn revoke(self, store: &Store) {
        append(store, self.revoked()).await.unwrap();
        store.erase(&[self.id()]).await.unwrap();
    }

    pub async fn record(self, store: &Store) -> Record {
        store.record(self.id()).await.unwrap().expect("it was prepared")
    }

    pub async fn body(self, store: &Store) -> Result<Vec<u8>> {
        store.body(&self.record(store).await).await
    }

    /// The names of its body and of the pointer to it.
    pub fn names(self) -> [String; 2] {
        [self.id().to_string(), format!("repeat_{}", self.repeat().hex())]
    }
}

pub fn package() -> BTreeMap<String, Arc<[u8]>> {
    BTreeMap::from([("rules.law".to_owned(), Arc::from(&b"the rules of a package"[..]))])
}

pub fn pins() -> Pins {
    Pins { plugins: vec![Digest::of(PLUGIN)], packages: vec![FileList::of(&package()).digest()] }
}

/// Starts the log, and installs what [`pins`] names.
pub fn installation() -> [Change; 3] {
    let Pins { plugins, packages } = pins();
    let bundled = false;
    let plugin = InstalledPlugin { name: "law".into(), version: "1".into(), hash: plugins[0], bundled };
    let package =
        InstalledPackage { name: "tax".into(), version: "1".into(), hash: packages[0], plugin: "law".into(), bundled };
    [
        Change::LogStarted {
            origin: "example.org/log".into(),
            key: Hex(KEY.into()),
            secret_check: Digest::of("check"),
        },
        Change::PluginAdded { plugin, shared: false },
        Change::PackageAdded { package, shared: false },
    ]
}

pub fn removal() -> [Change; 2] {
    [Change::PackageRemoved { name: "tax".into(), version: "1".into() }, Change::PluginRemoved { name: "law".into() }]
}

pub fn captured(producer: &str) -> Change {
    Change::Captured { caller: CALLER, producer: producer.into() }
}

pub fn vouched(by: Voucher, size: u64) -> Change {
    Change::Vouched { by, checkpoint: Vouched { size, note: format!("a note of {size}"), token: Hex(vec![4; 8]) } }
}

pub async fn install(store: &Store) {
    store.put_artifact(PLUGIN).await.unwrap();
    store.put_package(&package()).await.unwrap();
    for change in installation() {
        append(store, change).await.unwrap();
    }
}

pub fn second(number: u64) -> Instant {
    Instant::from_millis(1_800_000_000_000 + number * 1000)
}

/// Later than every write of a test.
pub fn all_settled() -> SystemTime {
    SystemTime::now() + Duration::from_secs(3600)
}

pub fn event(change: Change) -> Event {
    Event { at: second(0), change }
}

pub async fn append(store: &Store, change: Change) -> Result<()> {
    store.append(event(change), Guard::default()).await
}

pub async fn log(store: &Store) -> Vec<Event> {
    store.ledger().events(0, usize::MAX).await.unwrap()
}

pub async fn rows(store: &Store) -> Vec<(Vec<u8>, Vec<u8>)> {
    let mut rows = Vec::new();
    store.ledger().dump(&mut |row| rows.push(row)).await.unwrap();
    rows
}

pub async fn check(store: &Store) -> Findings {
    maintenance::check(&Source::from(store)).await.unwrap()
}

pub async fn assert_sound(store: &Store) {
    let findings = check(store).await;
    assert!(findings.index_compared, "{findings:?}");
    assert!(findings.problems.is_empty(), "{findings:?}");
}

/// The names of all bodies and pointers that are stored.
pub async fn stored_names(store: &Store) -> BTreeSet<String> {
    names_in(&Source::from(store)).await
}

pub async fn names_in(source: &Source) -> BTreeSet<String> {
    source.blobs.list("bodies").map_ok(|(blob, _)| blob.name()).try_collect().await.unwrap()
}

pub fn names_of(samples: &[Sample]) -> BTreeSet<String> {
    samples.iter().flat_map(|sample| sample.names()).collect()
}
