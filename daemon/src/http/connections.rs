//! The open connections, bounded in number. When there is no room, the one that has been idle longest gives way.

use std::collections::HashMap;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll};
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;

use crate::metrics::METRICS;

pub struct Connections {
    most: usize,
    /// By the order in which they were accepted.
    open: Arc<Mutex<HashMap<u64, Arc<Activity>>>>,
    accepted: u64,
}

/// A connection's place among them, which it gives up when dropped.
pub struct Place {
    number: u64,
    open: Arc<Mutex<HashMap<u64, Arc<Activity>>>>,
    pub activity: Arc<Activity>,
}

#[derive(Default)]
pub struct Activity {
    state: Mutex<State>,
    evicted: Notify,
}

#[derive(Default)]
struct State {
    /// Requests whose replies are not yet wholly handed to the connection.
    requests: usize,
    /// Whether a reply's last bytes are still to be written to the peer.
    is_writing: bool,
    /// When it first waited for a request, or last finished one.
    idle_since: Option<Instant>,
    is_evicted: bool,
}

/// Keeps a connection from giving way.
pub struct Busy(Arc<Activity>);

/// A stream that reports to its [`Activity`].
pub struct Watched {
    stream: TcpStream,
    activity: Arc<Activity>,
}

impl Connections {
    pub fn new(most: usize) -> Self {
        Self { most, open: Arc::default(), accepted: 0 }
    }

    /// `None` when every place is in use.
    pub fn admit(&mut self) -> Option<Place> {
        let mut open = self.open.lock().expect("not poisoned");
        while open.len() >= self.most {
            let idle = open.iter().filter_map(|(&number, activity)| Some((activity.state().idle()?, number)));
            let (_, longest) = idle.min()?;
            // It may have got a request just now.
            if open[&longest].evict() {
                open.remove(&longest);
                METRICS.connections_evicted.inc();
            }
        }

        self.accepted += 1;
        let activity = Arc::<Activity>::default();
        open.insert(self.accepted, activity.clone());
        Some(Place { number: self.accepted, open: self.open.clone(), activity })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.open.lock().expect("not poisoned").remove(&self.number);
    }
}

impl Activity {
    pub fn watch(self: &Arc<Self>, stream: TcpStream) -> Watched {
        Watched { stream, activity: self.clone() }
    }

    /// `None` when the connection has given way, so that the request must not be begun.
    pub fn begin_request(self: &Arc<Self>) -> Option<Busy> {
        let mut state = self.state();
        if state.is_evicted {
            return None;
        }
        state.requests += 1;
        Some(Busy(self.clone()))
    }

    pub async fn until_evicted(&self) {
        self.evicted.notified().await;
    }

    /// Gives whether it was still idle.
    fn evict(&self) -> bool {
        let mut state = self.state();
        state.is_evicted = state.idle().is_some();
        if state.is_evicted {
            self.evicted.notify_one();
        }
        state.is_evicted
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("not poisoned")
    }
}

impl State {
    fn idle(&self) -> Option<Instant> {
        self.idle_since.filter(|_| self.requests == 0 && !self.is_writing)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.requests -= 1;
        state.is_writing = true;
        state.idle_since = Some(Instant::now());
    }
}

impl AsyncRead for Watched {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.stream).poll_read(context, buffer);
        if read.is_pending() {
            self.activity.state().idle_since.get_or_insert_with(Instant::now);
        }
        read
    }
}

impl AsyncWrite for Watched {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    /// hyper flushes a stream once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.activity.state().is_writing = false;
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A connection whose last reply has been written.
    fn idle(connections: &mut Connections) -> Place {
        let place = connections.admit().unwrap();
        drop(place.activity.begin_request());
        place.activity.state().is_writing = false;
        place
    }

    #[test]
    fn the_one_that_has_been_idle_longest_gives_way_and_begins_no_request() {
        let mut connections = Connections::new(2);
        let older = idle(&mut connections);
        let newer = idle(&mut connections);
        assert!(connections.admit().is_some());
        assert!(older.activity.begin_request().is_none());
        assert!(newer.activity.begin_request().is_some());
    }

    #[test]
    fn none_gives_way_before_it_is_read_during_a_request_or_while_its_reply_is_written() {
        let mut connections = Connections::new(1);
        let place = connections.admit().unwrap();
        assert!(connections.admit().is_none());

        let request = place.activity.begin_request();
        assert!(connections.admit().is_none());
        drop(request);
        assert!(connections.admit().is_none());

        drop(place);
        assert!(connections.admit().is_some());
    }
}
