//! The threads on which plugins run. Callers take turns for them, in a bounded queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex};

use answerd_api::{CallerId, Error, Result};
use answerd_sandbox::Cancel;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::outbox::{Delivery, Outbox};
use super::turns::Turns;

/// Dropping it unrun tells its caller that there was no room.
type Work = Box<dyn FnOnce(&Queue) + Send>;

pub struct Runner(Arc<Queue>);

struct Queue {
    /// `None` once the runner is gone.
    waiting: Mutex<Option<Turns<CallerId, Work>>>,
    changed: Condvar,
    outbox: Outbox,
}

/// A caller that times out or goes away drops this, which frees the run's core.
struct CancelOnDrop(Cancel);

impl Runner {
    pub fn start(threads: usize, waiting: usize) -> std::io::Result<Self> {
        let waiting = Mutex::new(Some(Turns::new(waiting)));
        let runner = Self(Arc::new(Queue { waiting, changed: Condvar::new(), outbox: Outbox::default() }));
        for _ in 0..threads {
            let queue = runner.0.clone();
            std::thread::Builder::new().name("sandbox".into()).spawn(move || queue.work())?;
        }
        Ok(runner)
    }

    pub async fn run<T: Send + 'static>(
        &self,
        caller: CallerId,
        job: impl FnOnce(&Cancel) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        let guard = CancelOnDrop(Cancel::default());
        let cancel = guard.0.clone();
        let runtime = Handle::current();
        let work = move |queue: &Queue| {
            if !cancel.is_cancelled() {
                // A panic fails its own call, and must not cost a thread.
                let outcome = catch_unwind(AssertUnwindSafe(|| job(&cancel))).map_err(|_| Error::internal());
                queue.deliver(Box::new(move || drop(reply.send(outcome))), &runtime);
            }
        };
        self.0.add(caller, Box::new(work));
        outcome.await.unwrap_or_else(|_| Err(Error::overloaded()))
    }
}

impl Queue {
    fn add(&self, caller: CallerId, work: Work) {
        let turned_away = self.waiting.lock().expect("not poisoned").as_mut().and_then(|turns| turns.add(caller, work));
        if turned_away.is_none() {
            self.changed.notify_one();
        }
    }

    fn work(&self) {
        // Pages come first when every core is busy. With a greater difference, each reply would interrupt a run, which
        // costs a quarter of the asks. Only on Linux is niceness a thread's own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(3);
        while let Some(work) = self.next() {
            work(self);
        }
    }

    fn deliver(&self, delivery: Delivery, runtime: &Handle) {
        let is_crowded = self.waiting.lock().expect("not poisoned").as_ref().is_some_and(|turns| !turns.is_empty());
        if is_crowded { self.outbox.hold(delivery, runtime) } else { self.outbox.send(delivery) }
    }

    /// Waits for work. `None` once the runner is gone.
    fn next(&self) -> Option<Work> {
        let mut waiting = self.waiting.lock().expect("not poisoned");
        loop {
            if let Some(work) = waiting.as_mut()?.take() {
                return Some(work);
            }
            waiting = self.changed.wait(waiting).expect("not poisoned");
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        *self.0.waiting.lock().expect("not poisoned") = None;
        self.0.changed.notify_all();
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use answerd_api::Code;

    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_own_call_and_leaves_the_thread() {
        let runner = Runner::start(1, 1).unwrap();
        let panicked: Result<()> = runner.run(CallerId::ADMIN, |_| panic!("on purpose")).await;
        assert_eq!(panicked.unwrap_err().code, Code::Internal);
        assert_eq!(runner.run(CallerId::ADMIN, |_| 7).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_result_does_not_wait_for_the_run_after_it() {
        let runner = Runner::start(1, 2).unwrap();
        let (let_first_end, first_may_end) = std::sync::mpsc::channel();
        let (let_second_end, second_may_end) = std::sync::mpsc::channel();

        let first = async {
            runner.run(CallerId::ADMIN, move |_| first_may_end.recv().unwrap()).await.unwrap();
            let_second_end.send(()).unwrap();
        };
        let second = runner.run(CallerId::ADMIN, move |_| second_may_end.recv_timeout(Duration::from_secs(30)));
        let ((), second, ()) = tokio::join!(first, second, async { let_first_end.send(()).unwrap() });
        assert_eq!(second.unwrap(), Ok(()));
    }
}
