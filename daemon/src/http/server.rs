//! Connections: bounded in number, timed out when slow or idle, and drained on the way out.

use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use crate::error::Error;
use crate::service::Service;

/// Serves until `stop`, and then lets the calls under way finish.
pub async fn serve(service: Arc<Service>, listener: TcpListener, stop: impl Future<Output = ()>) {
    let limits = service.config.limits.clone();
    let routes = super::routes(service);
    let (open, graceful) = (Arc::new(Semaphore::new(limits.connections)), GracefulShutdown::new());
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
        let Ok(slot) = open.clone().try_acquire_owned() else {
            turn_away(stream);
            continue;
        };
        let _ = stream.set_nodelay(true);
        // Ends a connection whose peer stops reading.
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(limits.idle_time));
        let routes = routes.clone();
        let answer = service_fn(move |request| routes.clone().answer(request));
        let connection = graceful.watch(http.serve_connection(TokioIo::new(stream), answer));
        tokio::spawn(async move {
            // A connection's failure is its peer's affair.
            let _ = connection.await;
            drop(slot);
        });
    }
    drop(listener);
    if tokio::time::timeout(limits.run_time, graceful.shutdown()).await.is_err() {
        tracing::warn!("some connections were still open at the end of the drain");
    }
}

/// Answers without reading, so that it costs no task and no slot.
fn turn_away(stream: TcpStream) {
    use std::io::{Read, Write};
    let body = serde_json::to_string(&Error::overloaded()).expect("an error is plain data");
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncache-control: no-store\r\ncontent-type: application/json";
    if let Ok(mut stream) = stream.into_std() {
        // Closing on unread bytes would reset the connection before the peer sees the reply.
        let _ = stream.read(&mut [0; 8192]);
        let _ = stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }
}
