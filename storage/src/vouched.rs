//! The checkpoints that somebody else has vouched for.

use serde::{Deserialize, Serialize};

use crate::codec::decode;
use crate::{Hex, Result, Store, rows};

/// Part of an event, so its variants are frozen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Voucher {
    Witnesses,
    TimestampService,
}

/// Part of an event, so its fields are frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vouched {
    /// Of the tree.
    pub size: u64,
    /// The signed checkpoint, with any cosignatures.
    pub note: String,
    /// A timestamp service's reply. Witnesses have none.
    pub token: Hex,
}

impl Store {
    /// The earliest that covers this leaf.
    pub async fn first_vouched(&self, by: Voucher, leaf: u64) -> Result<Option<Vouched>> {
        let found = self.ledger.scan(rows::vouched(by, leaf + 1)..rows::vouched(by, u64::MAX), 1).await?;
        found.first().map(|(_, row)| decode(row)).transpose()
    }

    pub async fn last_vouched(&self, by: Voucher) -> Result<Option<Vouched>> {
        match self.get(&rows::vouched_size(by)).await? {
            Some(size) => self.get(&rows::vouched(by, size)).await,
            None => Ok(None),
        }
    }
}
