//! Connections: bounded in number, timed out when slow or idle, and drained on the way out.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpStream};

use super::Routes;
use super::connections::{Busy, Connections};
use crate::error::Error;
use crate::metrics::METRICS;
use crate::service::Service;

/// Serves until `stop`, and then lets the calls under way finish.
pub async fn serve(service: Arc<Service>, listener: TcpListener, stop: impl Future<Output = ()>) {
    let limits = service.config.limits.clone();
    let routes = super::routes(service);
    let mut connections = Connections::new(limits.connections);
    let graceful = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    // The wait for a request's head also covers a kept-alive connection that says nothing.
    http.timer(TokioTimer::new()).header_read_timeout(limits.idle_time).max_buf_size(64 << 10);
    let mut stop = std::pin::pin!(stop);
    loop {
        let stream = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => stream,
                Err(error) => {
                    tracing::warn!(%error, "a connection was not accepted");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                }
            },
        };
        let Some(place) = connections.admit() else {
            turn_away(stream);
            continue;
        };
        let _ = stream.set_nodelay(true);
        // Ends a connection whose peer stops reading.
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(limits.idle_time));

        let routes = routes.clone();
        let activity = place.activity.clone();
        let service = service_fn(move |request| answer(routes.clone(), activity.begin_request(), request));
        let connection = graceful.watch(http.serve_connection(TokioIo::new(place.activity.watch(stream)), service));
        tokio::spawn(async move {
            // A connection's failure is its peer's affair.
            tokio::select! { _ = connection => {}, () = place.activity.until_evicted() => {} }
            drop(place);
        });
    }
    drop(listener);
    if tokio::time::timeout(limits.run_time, graceful.shutdown()).await.is_err() {
        tracing::warn!("some connections were still open at the end of the drain");
    }
}

/// An error closes the connection with no reply, as if it had been closed a moment before the request came.
async fn answer(
    routes: Routes,
    busy: Option<Busy>,
    request: Request<Incoming>,
) -> io::Result<Response<impl Body<Data = Bytes, Error = axum::Error>>> {
    let busy = busy.ok_or(io::ErrorKind::ConnectionAborted)?;
    let Ok(response) = routes.answer(request).await;
    // A reply may be a stream, so it is the body that holds the connection, through a closure that changes nothing.
    let hold = move |error| {
        let _held = &busy;
        error
    };
    Ok(response.map(|body| body.map_err(hold)))
}

/// Answers without reading, so that it costs no task and no slot.
fn turn_away(stream: TcpStream) {
    METRICS.connections_refused.inc();
    let body = serde_json::to_string(&Error::overloaded()).expect("an error is plain data");
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncache-control: no-store\r\ncontent-type: application/json";
    if let Ok(mut stream) = stream.into_std() {
        // Closing on unread bytes would reset the connection before the peer sees the reply.
        let _ = stream.read(&mut [0; 8192]);
        let _ = stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }
}
