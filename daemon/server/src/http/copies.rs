//! One copy of a large document for all who are reading it. Whether it may be shown is checked before this is asked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use answerd_api::{Error, PreparationId};
use answerd_core::budget::{Budget, Held};
use answerd_core::page_cache::Edition;
use answerd_core::publications::{Closed, SMALL_DOCUMENT};
use answerd_storage::Record;
use axum::body::Bytes;

/// A way to show a document, with all that can change in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Json,
    Page(Edition),
    Preview { is_published: bool, registry_version: u64 },
}

pub struct Copies {
    budget: Budget,
    /// A copy lasts as long as its last reader.
    in_use: Mutex<HashMap<(PreparationId, Form), Weak<Held>>>,
    /// Making a copy takes many times its size, so one is made at a time.
    making: tokio::sync::Mutex<()>,
    /// How long a reader waits for their turn to make one.
    patience: Duration,
}

struct Shared(Arc<Held>);

impl Copies {
    pub fn new(budget: Budget, patience: Duration) -> Self {
        Self { budget, in_use: Mutex::default(), making: tokio::sync::Mutex::default(), patience }
    }

    /// Runs `make` unless somebody is reading that copy now.
    pub async fn get(
        &self,
        record: &Record,
        form: Form,
        make: impl Future<Output = Result<Vec<u8>, Closed>>,
    ) -> Result<Bytes, Closed> {
        if record.size <= SMALL_DOCUMENT {
            // The page cache weighs a page by its length, so it should hold no more than that.
            return Ok(make.await?.into_boxed_slice().into());
        }
        let key = (record.id, form);
        if let Some(copy) = self.find(key) {
            return Ok(copy);
        }

        let _turn = tokio::time::timeout(self.patience, self.making.lock()).await.map_err(|_| Error::overloaded())?;
        if let Some(copy) = self.find(key) {
            return Ok(copy);
        }
        let copy = Arc::new(self.budget.hold(make.await?));
        let mut in_use = self.in_use.lock().expect("not poisoned");
        in_use.retain(|_, copy| copy.strong_count() > 0);
        in_use.insert(key, Arc::downgrade(&copy));
        Ok(Bytes::from_owner(Shared(copy)))
    }

    fn find(&self, key: (PreparationId, Form)) -> Option<Bytes> {
        let copy = self.in_use.lock().expect("not poisoned").get(&key)?.upgrade()?;
        Some(Bytes::from_owner(Shared(copy)))
    }
}

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        Held::as_ref(&self.0)
    }
}
