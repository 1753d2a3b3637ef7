//! Group commit: appends wait in a bounded queue, and one writer makes many durable at once.

use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Mutex, RwLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::{Error, Event, Guard, Result};

const CAPACITY: usize = 4096;
const LARGEST_BATCH: usize = 1024;
/// Under load, the writer waits this long for one more append, and [`LONGEST_WAIT`] in all.
const PAUSE: Duration = Duration::from_micros(400);
const LONGEST_WAIT: Duration = Duration::from_millis(3);

pub type Offered = Vec<(Event, Guard)>;
pub type Verdicts = Result<Vec<Result<()>>>;

struct Request<T> {
    items: Vec<T>,
    reply: oneshot::Sender<Verdicts>,
}

pub struct Queue<T> {
    requests: RwLock<Option<SyncSender<Request<T>>>>,
    writer: Mutex<Option<JoinHandle<()>>>,
}

impl<T: Send + 'static> Queue<T> {
    /// `commit` runs on a thread with this name, one batch at a time.
    pub fn start(name: &str, commit: impl FnMut(Vec<T>) -> Verdicts + Send + 'static) -> Result<Self> {
        let (requests, waiting) = sync_channel(CAPACITY);
        let writer = std::thread::Builder::new().name(name.into()).spawn(move || write(&waiting, commit))?;
        Ok(Self { requests: RwLock::new(Some(requests)), writer: Mutex::new(Some(writer)) })
    }

    pub async fn append(&self, items: Vec<T>) -> Verdicts {
        let (reply, verdicts) = oneshot::channel();
        let sent =
            self.requests.read().expect("not poisoned").as_ref().map(|queue| queue.try_send(Request { items, reply }));
        match sent {
            Some(Ok(())) => verdicts.await.unwrap_or_else(|_| Err(Error::Unknown("the writer stopped".into()))),
            Some(Err(TrySendError::Full(_))) => Err(Error::Busy),
            _ => Err(Error::Unavailable("the store is closed".into())),
        }
    }

    /// Returns once every queued append has its answer.
    pub async fn close(&self) {
        self.requests.write().expect("not poisoned").take();
        let writer = self.writer.lock().expect("not poisoned").take();
        if let Some(writer) = writer {
            // A writer that panicked has already failed its callers.
            let _ = tokio::task::spawn_blocking(move || writer.join()).await;
        }
    }
}

fn write<T>(waiting: &Receiver<Request<T>>, mut commit: impl FnMut(Vec<T>) -> Verdicts) {
    let mut crowded = false;
    while let Ok(first) = waiting.recv() {
        let began = Instant::now();
        let mut batch = vec![first];
        // A lone caller never waits. Once there are several, a short sleep gathers more of them for each sync.
        loop {
            let before = batch.len();
            if crowded {
                std::thread::sleep(PAUSE);
            }
            batch.extend(waiting.try_iter().take(LARGEST_BATCH - before));
            crowded = batch.len() > 1;
            if batch.len() == before || began.elapsed() >= LONGEST_WAIT {
                break;
            }
        }

        let counts: Vec<_> = batch.iter().map(|request| request.items.len()).collect();
        let mut verdicts =
            commit(batch.iter_mut().flat_map(|request| request.items.drain(..)).collect()).map(Vec::into_iter);
        for (request, count) in batch.into_iter().zip(counts) {
            let own = verdicts.as_mut().map(|all| all.take(count).collect()).map_err(|failure| failure.clone());
            // The caller may have gone; its items stand all the same.
            let _ = request.reply.send(own);
        }
    }
}
