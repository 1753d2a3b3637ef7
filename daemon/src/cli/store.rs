//! The operator's commands about the store itself.

use std::path::PathBuf;

use answerd_storage::embedded;
use answerd_storage::maintenance::{self, Findings, Source};
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::Context;
use super::output::{BAD, GOOD, Lines, Reported, progress};
use super::target::Operator;
use crate::config::Config;
use crate::keys::Keys;
use crate::operator::{self, Command, recovery};
use crate::service::open_store;

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// PostgreSQL, as the role that owns the tables. Put a password in --config, not here
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// PostgreSQL, as a role that cannot write
    #[arg(long, value_name = "URL")]
    database_read_url: Option<String>,
    /// s3://bucket/prefix. Credentials come from the AWS_* variables
    #[arg(long, value_name = "URL")]
    bucket_url: Option<String>,
    /// The address of an S3 service other than AWS
    #[arg(long, value_name = "URL")]
    bucket_endpoint: Option<String>,
    /// The key file, which all replicas share [default: keys.json in the data folder]
    #[arg(long, value_name = "FILE")]
    keys_file: Option<PathBuf>,
}

/// Print the event log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd log --json")]
pub struct Log {
    /// The number of the first event
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// The most events to print [default: all]
    #[arg(long)]
    limit: Option<usize>,
}

/// Verify the log, index, tree, bodies, artifacts and keys. It works while the daemon serves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd check --data /var/lib/answerd")]
pub struct Check {}

/// Copy the store into a new folder, while the daemon serves. Keys are not included
#[derive(clap::Args)]
#[command(
    after_help = "A backup keeps content that is erased later, so let backups expire.\n\nExample:\n  answerd backup /backups/answerd-monday"
)]
pub struct Backup {
    folder: PathBuf,
}

/// Restore a backup into an empty store
#[derive(clap::Args)]
#[command(after_help = "\
Without --log, the log goes on under a new name, every token is void, and pages stay closed until `answerd release`.

Example:
  answerd restore /backups/answerd-monday --keys /safe/keys.json --data /var/lib/answerd")]
pub struct Restore {
    backup: PathBuf,
    /// The key file that was backed up separately
    #[arg(long, value_name = "FILE")]
    keys: PathBuf,
    /// The complete event log as the daemon last wrote it: its log folder. An older copy would fork the log
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,
    #[command(flatten)]
    cluster: ClusterFlags,
}

/// Move the embedded store to PostgreSQL and a bucket, keeping addresses, secrets and proofs. Stop the daemon first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd migrate --data /var/lib/answerd --config cluster.toml")]
pub struct Migrate {
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl ClusterFlags {
    pub fn apply(self, config: &mut Config) {
        let cluster = &mut config.cluster;
        cluster.database_url = self.database_url.or(cluster.database_url.take());
        cluster.database_read_url = self.database_read_url.or(cluster.database_read_url.take());
        cluster.bucket_url = self.bucket_url.or(cluster.bucket_url.take());
        cluster.bucket_endpoint = self.bucket_endpoint.or(cluster.bucket_endpoint.take());
        config.keys_file = self.keys_file.or(config.keys_file.take());
    }
}

impl Log {
    pub async fn run(self, context: &Context) -> Result<()> {
        let reader = match context.running_daemon(true)?.filter(|daemon| daemon.has_token()) {
            Some(daemon) => Err(Operator::Daemon(daemon)),
            None => Ok(recovery::source(&context.config).await?),
        };
        let (mut from, mut left, mut all) = (self.from, self.limit.unwrap_or(usize::MAX), Vec::new());
        while left > 0 {
            let limit = left.min(4096);
            let events: Vec<Value> = match &reader {
                Ok(source) => serde_json::from_value(operator::shown(from, &source.events.events(from, limit).await?))?,
                Err(daemon) => daemon.run(Command::Log { from, limit }).await?,
            };
            (from, left) = (from + events.len() as u64, if events.is_empty() { 0 } else { left - events.len() });
            if context.out.json {
                all.extend(events);
            } else {
                context.out.print(&(), |out| events.into_iter().for_each(|event| describe(out, event)))?;
            }
        }
        context.out.print(&json!({"events": all}), |_| {})
    }
}

fn describe(out: &mut Lines, mut event: Value) {
    let bare = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let [number, at, name] = ["number", "at", "event"].map(|field| bare(event[field].take()));
    let fields = event.as_object().into_iter().flatten().filter(|(name, value)| !value.is_null() && *name != "pins");
    let fields: Vec<_> = fields.map(|(name, value)| format!("{name}={}", bare(value.clone()))).collect();
    out.line(format_args!("{number:>5}  {at}  {name:<18} {}", fields.join(" ")));
}

impl Check {
    pub async fn run(self, context: &Context) -> Result<()> {
        let (config, checking) = (&context.config, progress("Checking"));
        let mut source = recovery::source(config).await?;
        // A backup has no index, and a running daemon keeps its own to itself.
        let data = config.data()?;
        let is_at_rest = source.index.is_none() && data.join(embedded::INDEX).exists() && !embedded::is_in_use(&data);
        let opened = if is_at_rest { Some(open_store(config).await?) } else { None };
        source = opened.as_ref().map_or(source, Source::from);
        let mut findings = maintenance::check(&source).await?;
        let registry = maintenance::registry(&source).await?;
        if Keys::read(&config.keys_file()?)?
            .map_or(findings.index_compared || embedded::is_in_use(&data), |keys| keys.active(&registry).is_none())
        {
            findings.problems.push("the key file is missing, or lacks the key that the log names".to_owned());
        }
        if let Some(store) = opened {
            store.ledger().close().await;
        }
        drop(checking);
        let index = if findings.index_compared {
            "The index and tree were compared with a replay."
        } else {
            "The index was not compared: a daemon holds it, or there is none."
        };
        report(context, &findings, &findings, "Checked", index)
    }
}

impl Backup {
    pub async fn run(self, context: &Context) -> Result<()> {
        let copying = progress("Copying");
        let findings = recovery::backup(&context.config, &self.folder).await?;
        drop(copying);
        let advice = format!("The keys are not in it; back up {} separately.", context.config.keys_file()?.display());
        report(context, &findings, &findings, "Backed up", &advice)
    }
}

impl Restore {
    pub async fn run(self, mut context: Context) -> Result<()> {
        self.cluster.apply(&mut context.config);
        let copying = progress("Restoring");
        let restored = recovery::restore(&context.config, &self.backup, &self.keys, self.log.as_deref()).await?;
        drop(copying);
        let advice = match restored.is_new_origin {
            true => format!(
                "The log goes on as {} with a new key; back that up. Every token is void, and {} pages stay closed until `answerd release`.",
                restored.origin, restored.held
            ),
            false => format!("The log goes on as {}.", restored.origin),
        };
        report(&context, &restored, &restored.copied, "Restored", &advice)
    }
}

impl Migrate {
    pub async fn run(self, mut context: Context) -> Result<()> {
        self.cluster.apply(&mut context.config);
        let copying = progress("Moving");
        let findings = recovery::migrate(&context.config).await?;
        drop(copying);
        report(
            &context,
            &findings,
            &findings,
            "Moved",
            "Give each replica the key file. The embedded store can no longer be served.",
        )
    }
}

/// Fails if anything was missing or damaged.
fn report(context: &Context, result: &impl Serialize, findings: &Findings, verb: &str, advice: &str) -> Result<()> {
    let Findings { events, leaves, bodies, artifacts, problems, .. } = findings;
    context.out.print(result, |out| {
        problems.iter().for_each(|problem| _ = out.marked(BAD, "problem:", problem));
        let style = if problems.is_empty() { GOOD } else { BAD };
        out.marked(
            style,
            verb,
            format_args!(
                "{events} events, {leaves} leaves, {bodies} bodies and {artifacts} artifacts, with {} problems.",
                problems.len()
            ),
        )
        .line(advice);
    })?;
    if problems.is_empty() { Ok(()) } else { Err(Reported.into()) }
}
