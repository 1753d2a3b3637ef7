//! Going through many records, some at a time.

use std::ops::Range;

use answerd_document::Instant;

use crate::codec::decode;
use crate::rows::{self, Key};
use crate::{CallerId, Record, Result, Store};

const AT_A_TIME: usize = 1024;

/// It is no snapshot: each step sees the records as they are then.
pub struct Walk<'a> {
    store: &'a Store,
    left: Range<Key>,
}

impl Store {
    /// Every record that there has been, in no useful order.
    pub fn all_records(&self) -> Walk<'_> {
        Walk { store: self, left: rows::all(rows::RECORDS) }
    }

    /// Oldest first.
    pub fn published_by(&self, caller: CallerId) -> Walk<'_> {
        Walk { store: self, left: rows::listed(caller, 0)..rows::listed(caller, u64::MAX) }
    }

    /// The previews and pages that end by `until`, in the order in which they end.
    pub fn ending_by(&self, until: Instant) -> Walk<'_> {
        Walk { store: self, left: rows::due_by(until) }
    }

    pub fn waiting_for_approval(&self) -> Walk<'_> {
        Walk { store: self, left: rows::all(rows::WAITING) }
    }
}

impl Walk<'_> {
    /// `None` at the end.
    pub async fn step(&mut self) -> Result<Option<Vec<Record>>> {
        let found = self.store.ledger.scan(self.left.clone(), AT_A_TIME).await?;
        let Some((last, _)) = found.last() else { return Ok(None) };
        self.left.start = [last, &[0][..]].concat();

        let records = match last[0] {
            rows::RECORDS => found.iter().map(|(_, row)| decode(row)).collect(),
            _ => self.store.records_of(&found).await,
        };
        records.map(Some)
    }

    /// Walks to the end, and keeps what `pick` gives.
    pub async fn collect<T>(mut self, mut pick: impl FnMut(Record) -> Option<T>) -> Result<Vec<T>> {
        let mut picked = Vec::new();
        while let Some(records) = self.step().await? {
            picked.extend(records.into_iter().filter_map(&mut pick));
        }
        Ok(picked)
    }
}
