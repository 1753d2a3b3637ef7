//! The memory that requests, replies and open documents may hold together. It is charged as it is held: JSON costs what
//! it takes once parsed, which can be many times its bytes.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use answerd_api::{Error, Result};

/// A share up to this size is never refused, since the number of connections bounds those. Revoking is among them.
const ALWAYS_GRANTED: u64 = 64 << 10;

/// The two halves of `limits.working_memory`. Readers need no token, so they must not be able to crowd out callers.
pub struct Budgets {
    pub calls: Budget,
    pub readers: Budget,
}

#[derive(Clone)]
pub struct Budget {
    total: u64,
    used: Arc<AtomicU64>,
}

/// A part of a budget, which is given back when its last clone is dropped.
#[derive(Clone)]
pub struct Share(Arc<Account>);

struct Account {
    budget: Budget,
    size: Mutex<u64>,
    may_be_refused: bool,
}

/// Bytes that count against a budget for as long as they exist.
pub struct Held {
    bytes: Vec<u8>,
    _share: Share,
}

impl Budgets {
    pub fn new(total: u64) -> Self {
        Self { calls: Budget::new(total / 2), readers: Budget::new(total / 2) }
    }

    pub fn used(&self) -> u64 {
        self.calls.used() + self.readers.used()
    }
}

impl Budget {
    pub fn new(total: u64) -> Self {
        Self { total, used: Arc::default() }
    }

    /// An empty share.
    pub fn share(&self) -> Share {
        Share(Arc::new(Account { budget: self.clone(), size: Mutex::new(0), may_be_refused: true }))
    }

    /// An empty share that counts and is never refused.
    pub fn privileged_share(&self) -> Share {
        Share(Arc::new(Account { budget: self.clone(), size: Mutex::new(0), may_be_refused: false }))
    }

    /// Charges bytes that exist already, such as the reply to a write. It is later work that is refused for them.
    pub fn hold(&self, mut bytes: Vec<u8>) -> Held {
        bytes.shrink_to_fit();
        let share = self.share();
        share.force(bytes.len() as u64);
        Held { bytes, _share: share }
    }

    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed)
    }
}

impl Share {
    /// Takes `bytes` more, or fails with `OVERLOADED`.
    pub fn grow(&self, bytes: u64) -> Result<()> {
        if self.0.add(bytes, self.0.may_be_refused) { Ok(()) } else { Err(Error::overloaded()) }
    }

    /// Takes `bytes` more whether or not they fit, for what cannot be refused any more.
    pub fn force(&self, bytes: u64) {
        self.0.add(bytes, false);
    }
}

impl Account {
    /// Charges `bytes` more, and gives whether they were granted.
    fn add(&self, bytes: u64, may_be_refused: bool) -> bool {
        let Budget { total, used } = &self.budget;
        let mut size = self.size.lock().expect("not poisoned");
        // No share is charged over three quarters of the budget, so that the largest call still fits a quiet daemon.
        let grown = size.saturating_add(bytes).min(total / 4 * 3);
        let more = grown - *size;

        let is_granted_anyway = !may_be_refused || more == 0 || grown <= ALWAYS_GRANTED;
        let charge = |used: u64| (is_granted_anyway || used + more <= *total).then_some(used + more);
        let is_granted = used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, charge).is_ok();
        if is_granted {
            *size = grown;
        }
        is_granted
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(*self.size.get_mut().expect("not poisoned"), Ordering::Relaxed);
    }
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    fn taken(budget: &Budget, bytes: u64) -> Option<Share> {
        let share = budget.share();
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
