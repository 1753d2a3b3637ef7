//! `answerd mcp`: answers in this process, and goes to the daemon only to store something.

use std::io::{BufRead, Read, Write};
use std::sync::Arc;

use answerd_document::Digest;
use answerd_storage::CallerId;
use rmcp::ServiceExt;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use super::{Backend, Handler, screen};
use crate::catalog::Catalog;
use crate::client::Client;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::runner::Runner;
use crate::tools::{self, Asker, Root, Tool};

pub struct Local {
    pub config: Config,
    pub catalog: Arc<Catalog>,
    pub runner: Runner,
    pub root: Root,
    pub daemon: Result<Client>,
}

/// Nothing but JSON-RPC goes to standard output.
pub async fn serve_stdio(local: Local) -> anyhow::Result<()> {
    let ((ours, theirs), limit) = (tokio::io::duplex(1 << 16), local.config.limits.document.0);
    let (from_server, to_server) = tokio::io::split(ours);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || feed(to_server, limit, &runtime));
    let echo = tokio::spawn(async move {
        let mut lines = BufReader::new(from_server).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            tokio::task::block_in_place(|| print_line(&line));
        }
    });
    match Handler(Backend::Local(Arc::new(local))).serve(theirs).await {
        Ok(server) => drop(server.waiting().await?),
        // Its message would quote what the client sent.
        Err(_) => tracing::warn!("the client left, or did not begin with initialize or a 2026-07-28 request"),
    }
    Ok(echo.await?)
}

fn feed(
    mut server: tokio::io::WriteHalf<DuplexStream>,
    limit: u64,
    runtime: &tokio::runtime::Handle,
) -> std::io::Result<()> {
    let mut input = std::io::stdin().lock();
    let mut pass_on = || loop {
        let mut line = Vec::new();
        if input.by_ref().take(limit + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        } else if line.len() as u64 > limit {
            if line.last() != Some(&b'\n') {
                input.skip_until(b'\n')?;
            }
            let error = Error::too_large("the message", limit);
            print_line(&json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32600, "message": error.0.message, "data": error}}).to_string());
        } else if !line.trim_ascii().is_empty() {
            match screen(line) {
                Ok(message) => runtime.block_on(server.write_all(&[message.bytes.trim_ascii(), b"\n"].concat()))?,
                Err(refusal) => print_line(&refusal.to_string()),
            }
        }
    };
    let outcome: std::io::Result<()> = pass_on();
    runtime.block_on(server.shutdown()).and(outcome)
}

fn print_line(line: &str) {
    // A client that has closed its end will close ours too.
    let _ = writeln!(std::io::stdout().lock(), "{line}");
}

impl Local {
    pub async fn call(&self, name: &str, arguments: Result<Value>, confirmed: Option<Digest>) -> Result<Value> {
        let tool = tools::find(&self.catalog, name)?;
        tool.check_offered(&self.config)?;
        if let Tool::Builtin(tool) = tool
            && !tool.is_local()
        {
            let (daemon, mut arguments) = (self.daemon.clone()?, arguments?);
            if tool.takes_secret() {
                daemon.require_own_page(arguments["publicId"].as_str().unwrap_or_default())?;
            }
            self.inline_requests(&mut arguments)?;
            return daemon.mcp_call(tool.name, arguments, confirmed).await;
        }
        let mut arguments = arguments?;
        self.inline(name, &mut arguments)?;
        let (asker, limit) = (
            Asker { config: &self.config, catalog: &self.catalog, runner: &self.runner, caller: CallerId::ADMIN },
            self.config.limits.call_time,
        );
        tokio::time::timeout(limit, asker.call(tool, arguments)).await.unwrap_or_else(|_| Err(Error::timeout(limit)))
    }

    /// The requests inside a capture or a prepare.
    fn inline_requests(&self, arguments: &mut Value) -> Result<()> {
        let producer = [&arguments["producer"], &arguments["replayControl"]["producer"]]
            .into_iter()
            .find_map(Value::as_str)
            .map(str::to_owned);
        if let Some((producer, request)) = producer.zip(arguments.get_mut("request")) {
            tools::check_profile(&self.config, &producer)?;
            self.inline(&producer, request).map_err(|error| error.within("request"))?;
        }
        for list in ["calculations", "producerRuns"] {
            arguments
                .get_mut(list)
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .try_for_each(|item| self.inline_requests(item))?;
        }
        Ok(())
    }

    fn inline(&self, producer: &str, request: &mut Value) -> Result<()> {
        self.catalog
            .producers
            .get(producer)
            .map_or(Ok(()), |known| self.root.inline(producer, &known.schema.json, request))
    }
}
