//! MCP on standard input and output. Each line is screened before rmcp sees it.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use answerd_api::Error;
use rmcp::ServiceExt;
use rmcp::model::ErrorCode;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf};
use tokio::runtime::Handle;

use super::message::{Refused, screen};
use super::{Handler, Local};

/// Serves until the client closes its end. Nothing but JSON-RPC goes to standard output.
///
/// `limit` is the most bytes that a message may have.
pub async fn serve_stdio(local: Arc<Local>, limit: u64) -> anyhow::Result<()> {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let (from_server, mut to_server) = tokio::io::split(ours);

    let runtime = Handle::current();
    let loading = local.clone();
    std::thread::spawn(move || {
        // However the input ends, the server then hears that it has.
        let _ = feed(&mut to_server, limit, &runtime);
        // It gives the last calls only a short while, which loading must not use up.
        runtime.block_on(loading.tools.wait());
        let _ = runtime.block_on(to_server.shutdown());
    });
    let printer = tokio::spawn(print_all(from_server));

    match Handler::Local(local).serve(theirs).await {
        Ok(server) => drop(server.waiting().await?),
        // Its message would quote what the client sent.
        Err(_) => tracing::warn!("the client left, or did not begin with initialize or a 2026-07-28 request"),
    }
    Ok(printer.await?)
}

/// Passes standard input on to the server, and itself answers what may not reach it.
fn feed(server: &mut WriteHalf<DuplexStream>, limit: u64, runtime: &Handle) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(limit + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() as u64 > limit {
            if !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            print_refusal(&Refused::for_error(
                Value::Null,
                ErrorCode::INVALID_REQUEST,
                &Error::too_large("the message", limit),
            ));
            continue;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }

        match screen(line) {
            Ok(message) => runtime.block_on(server.write_all(&[message.bytes.trim_ascii(), b"\n"].concat()))?,
            Err(refusal) => print_refusal(&refusal),
        }
    }
}

async fn print_all(server: ReadHalf<DuplexStream>) {
    let mut lines = BufReader::new(server).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        tokio::task::block_in_place(|| print_line(&line));
    }
}

fn print_refusal(refusal: &Refused) {
    print_line(&serde_json::to_string(refusal).expect("a refusal is plain data"));
}

fn print_line(line: &str) {
    // A client that has closed its end will close ours too.
    let _ = writeln!(io::stdout().lock(), "{line}");
}
