//! The memory that requests, replies and open documents may hold together. It is charged as it is held: JSON costs what
//! it takes once parsed, which can be many times its bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Result};

/// A share up to this size is never refused, since the number of connections bounds those. Revoking is among them.
const ALWAYS_GRANTED: u64 = 64 << 10;

#[derive(Clone)]
pub struct Budget {
    total: u64,
    used: Arc<AtomicU64>,
}

/// A part of the budget, which is given back when this is dropped.
pub struct Share {
    budget: Budget,
    size: u64,
    may_be_refused: bool,
}

/// Bytes that count against the budget for as long as they exist.
pub struct Held {
    bytes: Vec<u8>,
    _share: Share,
}

impl Budget {
    pub fn new(total: u64) -> Self {
        Self { total, used: Arc::default() }
    }

    /// An empty share.
    pub fn share(&self) -> Share {
        Share { budget: self.clone(), size: 0, may_be_refused: true }
    }

    /// An empty share that counts and is never refused.
    pub fn privileged_share(&self) -> Share {
        Share { budget: self.clone(), size: 0, may_be_refused: false }
    }

    /// Charges bytes that exist already, such as the reply to a write. It is later work that is refused for them.
    pub fn hold(&self, mut bytes: Vec<u8>) -> Held {
        bytes.shrink_to_fit();
        let mut share = self.privileged_share();
        share.grow(bytes.len() as u64).expect("a privileged share is not refused");
        Held { bytes, _share: share }
    }

    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed)
    }
}

impl Share {
    /// No share is charged over three quarters of the budget, so that the largest call still fits a quiet daemon.
    pub fn grow(&mut self, bytes: u64) -> Result<()> {
        let Budget { total, used } = &self.budget;
        let size = self.size.saturating_add(bytes).min(total / 4 * 3);
        let more = size - self.size;
        let is_granted = !self.may_be_refused || more == 0 || size <= ALWAYS_GRANTED;

        let add = |used: u64| Some(used + more).filter(|used| is_granted || used <= total);
        used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).map_err(|_| Error::overloaded())?;
        self.size = size;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.size, Ordering::Relaxed);
    }
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// About what JSON takes as a `serde_json::Value`. It does not parse, so signs inside strings count too.
pub fn parsed_size(json: &[u8]) -> u64 {
    let cost = |byte: &u8| match byte {
        // A node of a B-tree, with room for eleven fields.
        b'{' => 640,
        // A list starts with room for four values of 32 bytes, and doubles.
        b'[' => 128,
        b',' => 64,
        _ => 1,
    };
    json.iter().map(cost).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    fn taken(budget: &Budget, bytes: u64) -> Option<Share> {
        let mut share = budget.share();
        share.grow(bytes).ok().map(|()| share)
    }

    #[test]
    fn what_does_not_fit_is_refused_until_a_share_is_given_back() {
        let budget = Budget::new(100 * MIB);
        let first = taken(&budget, 60 * MIB).unwrap();
        assert!(taken(&budget, 41 * MIB).is_none());
        assert_eq!(budget.used(), 60 * MIB);

        drop(first);
        assert!(taken(&budget, 41 * MIB).is_some());
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn one_that_is_larger_than_the_budget_runs_but_not_beside_another() {
        let budget = Budget::new(100 * MIB);
        let _first = taken(&budget, 900 * MIB).unwrap();
        assert!(taken(&budget, 900 * MIB).is_none());
    }

    #[test]
    fn a_full_budget_refuses_neither_small_shares_nor_the_operator() {
        let budget = Budget::new(100 * MIB);
        let _full = [taken(&budget, 50 * MIB).unwrap(), taken(&budget, 50 * MIB).unwrap()];
        assert!(taken(&budget, ALWAYS_GRANTED).is_some());
        assert!(taken(&budget, ALWAYS_GRANTED + 1).is_none());
        assert!(budget.privileged_share().grow(50 * MIB).is_ok());
    }
}
