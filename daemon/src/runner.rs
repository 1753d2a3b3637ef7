//! The threads on which plugins run, behind a bounded queue.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use answerd_sandbox::Cancel;
use tokio::sync::oneshot;

use crate::error::{Error, Result};

type Work = Box<dyn FnOnce() + Send>;

pub struct Runner(SyncSender<Work>);

/// A caller that times out or goes away drops this, which frees the run's core.
struct CancelOnDrop(Cancel);

impl Runner {
    pub fn start(threads: usize, waiting: usize) -> std::io::Result<Self> {
        let (sender, queue) = sync_channel(waiting);
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..threads {
            let queue = queue.clone();
            std::thread::Builder::new().name("sandbox".into()).spawn(move || work(&queue))?;
        }
        Ok(Self(sender))
    }

    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce(&Cancel) -> T + Send + 'static) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        let guard = CancelOnDrop(Cancel::default());
        let cancel = guard.0.clone();
        let work = move || {
            if !cancel.is_cancelled() {
                let _ = reply.send(job(&cancel));
            }
        };
        self.0.try_send(Box::new(work)).map_err(|_| Error::overloaded())?;
        outcome.await.map_err(|_| Error::overloaded())
    }
}

fn work(queue: &Mutex<Receiver<Work>>) {
    // Pages come first when every core is busy. Only on Linux is niceness a thread's own.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
    loop {
        let Ok(work) = queue.lock().expect("not poisoned").recv() else { return };
        // A panic fails its own call, whose reply it drops, and must not cost a thread.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Does work that grows with `size` bytes without holding up the other tasks of an async thread.
pub fn sized<T>(size: usize, work: impl FnOnce() -> T) -> T {
    if size > 64 << 10 { tokio::task::block_in_place(work) } else { work() }
}
