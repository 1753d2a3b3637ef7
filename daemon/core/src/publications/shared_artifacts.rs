//! The plugins and packages that go into bundles, packed once for all the documents that pin the same ones.

use answerd_api::Result;
use answerd_api::log::Pins;
use answerd_document::{Artifacts, Digest, ZippedArtifacts};
use answerd_storage::{Registry, Store};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::task::block_in_place;

use crate::budget::Share;

const CACHE_BYTES: u64 = 32 << 20;

pub struct SharedArtifacts(Cache<Hashes, ZippedArtifacts, BySize>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Hashes {
    plugins: Vec<Digest>,
    packages: Vec<Digest>,
}

#[derive(Clone)]
struct BySize;

impl SharedArtifacts {
    /// Those of `pins` that the operator shares now. What has to be read is charged to `share`.
    pub async fn of(&self, store: &Store, pins: &Pins, registry: &Registry, share: &Share) -> Result<ZippedArtifacts> {
        let shared = |hashes: &[Digest]| hashes.iter().copied().filter(|hash| registry.shared.contains(hash)).collect();
        let hashes = Hashes { plugins: shared(&pins.plugins), packages: shared(&pins.packages) };
        if let Some(zipped) = self.0.get(&hashes) {
            return Ok(zipped);
        }

        let artifacts = hashes.read(store).await?;
        share.grow(artifacts.iter().map(|(_, bytes)| bytes.len() as u64).sum())?;
        let zipped = block_in_place(|| ZippedArtifacts::of(&artifacts));
        self.0.insert(hashes, zipped.clone());
        Ok(zipped)
    }
}

impl Default for SharedArtifacts {
    fn default() -> Self {
        // So few items make one shard, in which a single one may take most of the room.
        Self(Cache::with_weighter(16, CACHE_BYTES, BySize))
    }
}

impl Hashes {
    async fn read(&self, store: &Store) -> Result<Artifacts> {
        let mut artifacts = Artifacts::default();
        for &plugin in &self.plugins {
            artifacts.add(store.artifact(plugin).await?);
        }
        for &package in &self.packages {
            for file in store.package(package).await?.into_values() {
                artifacts.add(file);
            }
        }
        Ok(artifacts)
    }
}

impl Weighter<Hashes, ZippedArtifacts> for BySize {
    fn weight(&self, _: &Hashes, zipped: &ZippedArtifacts) -> u64 {
        zipped.size() as u64
    }
}
