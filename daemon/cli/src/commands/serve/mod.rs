mod demo;
mod open_files;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use answerd_core::clock::Clock;
use answerd_core::settings::{self, Schedule, Settings};
use answerd_core::{Parts, event_log};
use anyhow::{Context as _, Result};
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use self::demo::Demo;
use crate::address_file;
use crate::arguments::ClusterFlags;
use crate::context::Context;
use crate::operator::require_owner_of;
use crate::output::{progress, usage};

/// Run the daemon
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  answerd serve --demo
  answerd serve --data /var/lib/answerd --public-url https://example.org/answers")]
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
    /// Take this machine's time although the log's last event is later, as after a clock that ran ahead
    #[arg(long)]
    reset_clock: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Greeting<'a> {
    listening: &'a str,
    public_url: &'a str,
    data: &'a Path,
    demo: Option<Demo>,
}

impl Serve {
    pub async fn run(self, context: &Context) -> Result<()> {
        let started = SystemTime::now();
        let stop = stop_signal()?;
        let Self { demo, reset_clock, .. } = self;
        let settings = self.applied_to(&context.settings)?;
        let data = settings.data()?;
        require_owner_of(&data.join(answerd_storage::embedded::LOG))?;

        let starting = address_file::hold_commands(&data);
        let store = settings.open_store().await?;
        let clock = if reset_clock { Clock::system() } else { event_log::clock_after(&store, Clock::system()).await? };
        let cannot_listen = format!("cannot listen on {}; choose another address with --listen", settings.listen);
        let listener = TcpListener::bind(settings.listen).await.context(cannot_listen)?;
        let address = listener.local_addr()?;
        let base_url = settings.base_url(address);
        let parts = Arc::new(Parts::open(settings, store, base_url, clock).await?);
        parts.vouching.check().await?;

        let mut server = answerd_server::http::start(parts.clone(), listener, Box::pin(stop));
        make_ready(&parts).await?;
        let demo = if demo { Some(Demo::publish(&parts).await.context("the demo")?) } else { None };

        let local_url = settings::local_url(address);
        // On a full disk the daemon still serves; commands then need LAW_ANSWERS_URL.
        let announcement = address_file::announce(&data, &local_url)
            .inspect_err(|error| tracing::warn!(%error, "the address was not written to the data folder"));
        drop(starting);
        Greeting { listening: &local_url, public_url: &parts.base_url, data: &data, demo }.print(context)?;

        let sweeper = tokio::spawn(parts.publications.clone().keep_sweeping(started));
        let watched = parts.clone();
        let mut watcher = tokio::spawn(async move {
            tokio::select! { alarm = watched.marks.keep() => alarm, alarm = watched.vouching.keep() => alarm }
        });
        let outcome = tokio::select! {
            ended = &mut server => ended.map_err(anyhow::Error::from),
            // Not even the calls under way are finished.
            alarm = &mut watcher => Err(alarm.map_or_else(anyhow::Error::from, anyhow::Error::from)),
        };

        server.abort();
        watcher.abort();
        sweeper.abort();
        drop(announcement);
        parts.marks.close().await;
        parts.log.store.ledger().close().await;
        parts.journal.close();
        outcome
    }

    fn applied_to(self, settings: &Settings) -> Result<Settings> {
        let mut settings = self.cluster.applied_to(settings);
        settings.listen = self.listen.unwrap_or(settings.listen);
        settings.public_url = self.public_url.or(settings.public_url);
        settings.preview_ttl = self.preview_ttl.unwrap_or(settings.preview_ttl);
        settings.sweep = self.sweep.unwrap_or(settings.sweep);
        settings.check().map_err(usage)?;

        settings.limits.connections = open_files::make_room_for(settings.limits.connections);
        Ok(settings)
    }
}

/// Listens from now on, so that a signal during the start is not missed.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        tracing::info!("stopping: finishing the calls under way");
    })
}

async fn make_ready(parts: &Parts) -> Result<()> {
    parts.tokens.ensure_admin().await?;
    let loading = progress("Loading plugins and packages");
    parts.installer.ensure_bundled().await?;
    drop(loading);

    let catalog = parts.catalogs.last();
    parts.settings.withhold.check_spelling(|name| catalog.producers.contains_key(name)).map_err(usage)?;
    Ok(parts.loaded.set(())?)
}

impl Greeting<'_> {
    fn print(&self, context: &Context) -> Result<()> {
        context.out.print(self, |out| {
            out.line(format_args!("answerd is listening on {}", self.listening));
            out.field("Data folder", self.data.display());
            if self.public_url != self.listening {
                out.field("Public URL", self.public_url);
            }
            if let Some(demo) = &self.demo {
                demo.describe(out, self.data, context.names_data);
            }
        })
    }
}
