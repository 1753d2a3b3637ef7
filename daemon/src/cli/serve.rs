//! The two commands that keep running: `serve` and `mcp`.

use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use super::Context;
use super::output::{progress, quoted, usage};
use super::store::ClusterFlags;
use super::target::Extras;
use crate::client::{ADDRESS_FILE, ADMIN_TOKEN_FILE, Client};
use crate::keys::Secret;
use crate::mcp::{Local, serve_stdio};
use crate::runner::Runner;
use crate::schedule::Schedule;
use crate::service::{Service, open_store};
use crate::tools::{self, Root};
use crate::{bundled, config, files, http};

/// Run the daemon
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  answerd serve --demo\n  answerd serve --data /var/lib/answerd --public-url https://example.org/answers"
)]
pub struct Serve {
    /// The address to listen on [default: 127.0.0.1:8722]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// Where readers reach it; every link starts with this
    #[arg(long, value_name = "URL")]
    public_url: Option<url::Url>,
    /// How long a preview works [default: 24h]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    preview_ttl: Option<Duration>,
    /// When to record expiry and erase, as a cron schedule in UTC, or off [default: "* * * * *"]
    #[arg(long, value_name = "SCHEDULE", value_parser = |text: &str| Schedule::try_from(text.to_owned()))]
    sweep: Option<Schedule>,
    /// Publish a first answer, and print what to try next
    #[arg(long)]
    demo: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
}

/// Serve MCP on standard input and output, answering in this process
///
/// Only capture, prepare, discard, publish, revoke and list go to a daemon, which is found through LAW_ANSWERS_URL and
/// LAW_ANSWERS_TOKEN alone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd mcp --corpus ./my-rules --root ./cases")]
pub struct Mcp {
    #[command(flatten)]
    extras: Extras,
    /// The folder from which file arguments may be read [default: no file is read]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Serve {
    pub async fn run(self, mut context: Context) -> Result<()> {
        let (config, started) = (&mut context.config, SystemTime::now());
        config.listen = self.listen.unwrap_or(config.listen);
        config.public_url = self.public_url.or(config.public_url.take());
        config.preview_ttl = self.preview_ttl.unwrap_or(config.preview_ttl);
        config.sweep = self.sweep.unwrap_or(config.sweep.clone());
        self.cluster.apply(config);
        config.check().map_err(usage)?;
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

        let store = open_store(config).await?;
        let listener = TcpListener::bind(config.listen)
            .await
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", config.listen))?;
        let address = listener.local_addr()?;
        let service = Service::open(config.clone(), store, config.base_url(address)).await?;
        service.ensure_admin_token().await?;
        let loading = progress("Loading plugins and packages");
        service.ensure_bundled().await?;
        drop(loading);
        tools::check_profile_names(config, &service.last_catalog()).map_err(usage)?;
        let demo = if self.demo { Some(demo(&service).await.context("the demo")?) } else { None };

        let (data, local_url) = (config.data()?, config::local_url(address));
        // On a full disk the daemon still serves; commands then need LAW_ANSWERS_URL.
        let announced = announce(&data, &local_url)
            .inspect_err(|error| tracing::warn!(%error, "the address was not written to the data folder"));
        greet(&context, &service, &local_url, demo)?;
        let sweeper = tokio::spawn(service.clone().keep_sweeping(started));
        let stop = async {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            tracing::info!("stopping: finishing the calls under way");
        };
        http::serve(service.clone(), listener, stop).await;
        sweeper.abort();
        if announced.is_ok() {
            std::fs::remove_file(data.join(ADDRESS_FILE)).ok();
        }
        service.store.ledger().close().await;
        crate::journal::flush();
        Ok(())
    }
}

impl Mcp {
    pub async fn run(self, context: Context) -> Result<()> {
        let config = context.config;
        let catalog = Arc::new(tokio::task::block_in_place(|| self.extras.catalog(&config))?);
        tools::check_profile_names(&config, &catalog).map_err(usage)?;
        let runner = Runner::start(config.limits.sandboxes, config.limits.waiting_runs)?;
        serve_stdio(Local {
            catalog,
            runner,
            root: self.root.as_deref().map(Root::new).transpose()?.unwrap_or_default(),
            daemon: Client::from_environment(true),
            config,
        })
        .await
    }
}

/// Tells commands where the daemon is. The lock, held as long as the file is, shows that it is still there.
fn announce(data: &Path, url: &str) -> Result<std::fs::File> {
    let mut file = tempfile::NamedTempFile::new_in(data)?;
    writeln!(file, "{url}")?;
    file.as_file().lock()?;
    Ok(file.persist(data.join(ADDRESS_FILE))?)
}

/// Goes through the same tools as any caller.
async fn demo(service: &Arc<Service>) -> Result<Value> {
    let (data, (producer, request, question)) = (service.config.data()?, bundled::DEMO);
    std::fs::write(data.join("question.json"), request)?;
    let caller = service.authenticate(Some(&Secret(files::text(&data.join(ADMIN_TOKEN_FILE))?))).await;
    let call = async |name, arguments| service.call(service.admit(&caller, name).await?, arguments, None).await;
    let request: Value = serde_json::from_str(request)?;
    let captured = call("law_capture_answer", json!({"producer": producer, "request": request})).await?;
    let run = json!({"id": "1", "label": bundled::DEMO_LABEL, "producer": producer, "request": request, "producerControl": captured["producerControl"]});
    let prepared = call("law_prepare_answer", json!({"question": question, "producerRuns": [run]})).await?;
    let mut published = call("law_publish_answer", json!({"preparationId": prepared["preparationId"]})).await?;
    published["verdict"] = captured["view"]["blocks"][0]["text"].clone();
    Ok(published)
}

fn greet(context: &Context, service: &Service, local_url: &str, demo: Option<Value>) -> Result<()> {
    let data = context.config.data()?;
    let result = json!({"listening": local_url, "publicUrl": service.base_url, "data": data, "demo": demo});
    context.out.print(&result, |out| {
        out.line(format_args!("answerd is listening on {local_url}")).field("Data folder", data.display());
        if service.base_url != local_url {
            out.field("Public URL", &service.base_url);
        }
        let Some(demo) = &demo else { return };
        let text = |field: &str| demo[field].as_str().unwrap_or_default();
        let program = quoted(std::env::args().next().unwrap_or_default());
        let on_data =
            if context.names_data { format!("{program} --data {}", quoted(data.display())) } else { program.clone() };
        out.line("").line(format_args!("Published: {}", bundled::DEMO.2)).field("Verdict", text("verdict"));
        out.field("Page", text("publicUrl")).field("Revoke secret", text("revokeSecret"));
        out.line("").line("Open the page, and in another terminal try:");
        out.line(format_args!("  {program} verify {}", text("publicUrl")));
        out.line(format_args!("  {on_data} ask {} --save saved.json", quoted(data.join("question.json").display())));
        out.line(format_args!("  {on_data} prepare --question 'Is the break too short?' saved.json"));
        out.line(format_args!("  {on_data} log")).line(format_args!("  {on_data} revoke {}", text("publicId")));
    })
}
