//! Accepting connections, timing out those that are slow or idle, and draining them on the way out.

use std::io::{self, Read, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use answerd_api::Error;
use answerd_core::Parts;
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use super::connections::{Busy, Connections, Place};
use super::replies::holding;
use super::reserve::{self, RESERVED_CONNECTIONS};
use super::routes::Routes;
use super::stream::Watched;

/// Boxed, so that the server is compiled in this crate, which is optimised further than its caller.
type Stop = Pin<Box<dyn Future<Output = ()> + Send>>;

struct Server {
    parts: Arc<Parts>,
    routes: Routes,
    ordinary: Connections,
    reserved: Connections,
    graceful: GracefulShutdown,
}

/// Serves in a task of its own until `stop`, and then lets the calls under way finish.
pub fn start(parts: Arc<Parts>, listener: TcpListener, stop: Stop) -> JoinHandle<()> {
    tokio::spawn(serve(parts, listener, stop))
}

async fn serve(parts: Arc<Parts>, listener: TcpListener, mut stop: Stop) {
    let evicted = &parts.metrics.connections_evicted;
    let mut server = Server {
        routes: Routes::new(parts.clone()),
        ordinary: Connections::new(parts.settings.limits.connections, evicted.clone()),
        reserved: Connections::new(RESERVED_CONNECTIONS, evicted.clone()),
        graceful: GracefulShutdown::new(),
        parts,
    };

    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        match accepted {
            Ok((stream, _)) => server.take(stream),
            Err(error) => {
                tracing::warn!(%error, "a connection was not accepted");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }

    drop(listener);
    if tokio::time::timeout(server.parts.settings.limits.run_time, server.graceful.shutdown()).await.is_err() {
        tracing::warn!("some connections were still open at the end of the drain");
    }
}

impl Server {
    fn take(&mut self, stream: TcpStream) {
        let routes = self.routes.clone();
        if let Some(place) = self.ordinary.admit() {
            let activity = place.activity.clone();
            let handler = move |request| answer(routes.clone(), activity.begin_request(), request);
            self.spawn(stream, place, &self.http(), handler);
        } else if let Some(place) = self.reserved.admit() {
            let activity = place.activity.clone();
            let metrics = self.parts.metrics.clone();
            let handler = move |request| reserve::answer(routes.clone(), metrics.clone(), activity.clone(), request);
            self.spawn(stream, place, self.http().keep_alive(false), handler);
        } else {
            self.parts.metrics.connections_refused.inc();
            turn_away(stream);
        }
    }

    fn http(&self) -> http1::Builder {
        let mut http = http1::Builder::new();
        // The wait for a request's head also covers a kept-alive connection that says nothing.
        http.timer(TokioTimer::new()).header_read_timeout(self.parts.settings.limits.idle_time).max_buf_size(64 << 10);
        http
    }

    fn spawn<F>(
        &self,
        stream: TcpStream,
        place: Place,
        http: &http1::Builder,
        handler: impl Fn(Request) -> F + Send + 'static,
    ) where
        F: Future<Output = io::Result<Response>> + Send + 'static,
    {
        let stream = Watched::new(stream, place.activity.clone(), self.parts.settings.limits.idle_time);
        let service = service_fn(move |request: Request<Incoming>| handler(request.map(Body::new)));
        let connection = self.graceful.watch(http.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move {
            // A connection's failure is its peer's affair.
            tokio::select! { _ = connection => {}, () = place.activity.until_evicted() => {} }
            drop(place);
        });
    }
}

/// An error closes the connection with no reply, as if it had been closed a moment before the request came.
async fn answer(routes: Routes, busy: Option<Busy>, request: Request) -> io::Result<Response> {
    let busy = busy.ok_or(io::ErrorKind::ConnectionAborted)?;
    Ok(holding(routes.answer(request).await, busy))
}

/// Answers 503 without waiting for the request, so that it costs no task and no place.
fn turn_away(stream: TcpStream) {
    let Ok(mut stream) = stream.into_std() else { return };
    let body = serde_json::to_string(&Error::overloaded()).expect("an error is plain data");
    let reply = format!(
        "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncache-control: no-store\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );

    // Closing on unread bytes would reset the connection before the peer sees the reply.
    let _ = stream.read(&mut [0; 8192]);
    let _ = stream.write_all(reply.as_bytes());
}
