//! Rendered public pages. Whether one may be shown is checked before this is asked.

use answerd_api::PreparationId;
use bytes::Bytes;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

const CACHE_BYTES: u64 = 32 << 20;

pub struct PageCache(Cache<PreparationId, CachedPage, ByLength>);

#[derive(Clone)]
pub struct CachedPage {
    pub html: Bytes,
    pub edition: Edition,
}

/// All that can change on a page. Another replica may have changed it, so it is compared on every read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edition {
    /// That of its present statement.
    pub leaf: u64,
    pub is_superseded: bool,
    pub is_compromised: bool,
}

#[derive(Clone)]
struct ByLength;

impl PageCache {
    pub fn get(&self, id: PreparationId) -> Option<CachedPage> {
        self.0.get(&id)
    }

    pub fn keep(&self, id: PreparationId, page: CachedPage) {
        self.0.insert(id, page);
    }

    pub fn forget(&self, id: PreparationId) {
        self.0.remove(&id);
    }
}

impl Default for PageCache {
    fn default() -> Self {
        Self(Cache::with_weighter(4096, CACHE_BYTES, ByLength))
    }
}

impl Weighter<PreparationId, CachedPage> for ByLength {
    fn weight(&self, _: &PreparationId, page: &CachedPage) -> u64 {
        page.html.len() as u64
    }
}
