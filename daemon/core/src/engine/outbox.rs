//! Handing finished runs back to their callers. Waking a thread costs about a fifth of a short run, so while more runs
//! are waiting, several results go back together.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::Handle;

const LONGEST_HOLD: Duration = Duration::from_millis(1);

/// Wakes one caller.
pub type Delivery = Box<dyn FnOnce() + Send>;

#[derive(Clone, Default)]
pub struct Outbox(Arc<Mutex<Vec<Delivery>>>);

impl Outbox {
    /// Makes this delivery and all that are held.
    pub fn send(&self, delivery: Delivery) {
        self.flush();
        delivery();
    }

    /// Makes it with the next that is sent, or else after [`LONGEST_HOLD`], since the next run may be a long one.
    pub fn hold(&self, delivery: Delivery, runtime: &Handle) {
        let mut held = self.0.lock().expect("not poisoned");
        held.push(delivery);
        let is_first = held.len() == 1;
        drop(held);

        if is_first {
            let outbox = self.clone();
            runtime.spawn(async move {
                tokio::time::sleep(LONGEST_HOLD).await;
                outbox.flush();
            });
        }
    }

    fn flush(&self) {
        let held = std::mem::take(&mut *self.0.lock().expect("not poisoned"));
        held.into_iter().for_each(|delivery| delivery());
    }
}
