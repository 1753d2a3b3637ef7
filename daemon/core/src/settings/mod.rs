//! The daemon's settings, their defaults, and what they name: folders, the store and the sandbox.

mod load;
mod publisher;
mod schedule;
mod time_to_live;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use answerd_api::{Code, Error, Secret};
use answerd_document::tlog::Policy;
use answerd_sandbox::{Listener, Sandbox};
use answerd_storage::embedded::{self, Disk};
use answerd_storage::{Store, cluster};
use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
pub use publisher::Publisher;
pub use schedule::Schedule;
use serde::{Deserialize, Serialize, Serializer};
pub use time_to_live::time_to_live;
use url::Url;

use crate::files;
use crate::profile::Profile;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub data: Option<PathBuf>,
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    pub keys_file: Option<PathBuf>,
    pub cache_dir: Option<PathBuf>,
    /// Where it is noted how far the log has come. It must not be rolled back with the store.
    pub marks_dir: Option<PathBuf>,
    /// A C2SP tlog-policy file, whose witnesses are asked to cosign checkpoints.
    pub witness_policy: Option<PathBuf>,
    /// An RFC 3161 service.
    pub timestamp_url: Option<Url>,
    /// An OpenAI-compatible embeddings service, for search by meaning.
    pub neural_url: Option<String>,
    pub neural_token: Option<Secret>,
    pub neural_model: Option<String>,
    /// A collector for the journal.
    pub otlp_url: Option<String>,
    #[serde(with = "humantime_serde")]
    pub preview_ttl: Duration,
    #[serde(with = "time_to_live")]
    pub default_ttl: Option<Duration>,
    #[serde(with = "time_to_live")]
    pub max_ttl: Option<Duration>,
    pub sweep: Schedule,
    pub journal: JournalMode,
    /// Browser origins, beside the public URL's, that may call `/mcp`.
    pub allowed_origins: Vec<Url>,
    pub publisher: Publisher,
    pub withhold: Profile,
    pub limits: Limits,
    pub cluster: Cluster,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JournalMode {
    Off,
    Calls,
    /// With the arguments and replies, which hold case data.
    Bodies,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(serialize_with = "exactly")]
    pub request: ByteSize,
    pub request_depth: usize,
    #[serde(serialize_with = "exactly")]
    pub document: ByteSize,
    #[serde(serialize_with = "exactly")]
    pub memory: ByteSize,
    /// What requests, replies and the documents being read may hold together.
    #[serde(serialize_with = "exactly")]
    pub working_memory: ByteSize,
    pub fuel: u64,
    #[serde(with = "humantime_serde")]
    pub run_time: Duration,
    pub load_fuel: u64,
    #[serde(with = "humantime_serde")]
    pub load_time: Duration,
    #[serde(with = "humantime_serde")]
    pub call_time: Duration,
    #[serde(serialize_with = "exactly")]
    pub plugin: ByteSize,
    #[serde(serialize_with = "exactly")]
    pub package: ByteSize,
    pub sandboxes: usize,
    pub waiting_runs: usize,
    pub connections: usize,
    #[serde(with = "humantime_serde")]
    pub idle_time: Duration,
    /// This and `quota` apply to each named token that has no figure of its own. 0 means no limit.
    pub calls_per_minute: u32,
    #[serde(serialize_with = "exactly")]
    pub quota: ByteSize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    pub database_url: Option<String>,
    pub database_read_url: Option<String>,
    pub bucket_url: Option<String>,
    pub bucket_endpoint: Option<String>,
    pub ca_file: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            data: None,
            listen: SocketAddr::from(([127, 0, 0, 1], 8722)),
            public_url: None,
            keys_file: None,
            cache_dir: None,
            marks_dir: None,
            witness_policy: None,
            timestamp_url: None,
            neural_url: None,
            neural_token: None,
            neural_model: None,
            otlp_url: None,
            preview_ttl: Duration::from_secs(24 * 3600),
            default_ttl: None,
            max_ttl: None,
            sweep: Schedule::default(),
            journal: JournalMode::Calls,
            allowed_origins: Vec::new(),
            publisher: Publisher::default(),
            withhold: Profile::default(),
            limits: Limits::default(),
            cluster: Cluster::default(),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        let sandbox = answerd_sandbox::Limits::default();
        Self {
            request: ByteSize::mib(1),
            request_depth: 64,
            document: ByteSize(sandbox.output as u64),
            memory: ByteSize(sandbox.memory as u64),
            working_memory: ByteSize::mib(256),
            fuel: sandbox.fuel,
            run_time: sandbox.time,
            load_fuel: sandbox.load_fuel,
            load_time: sandbox.load_time,
            call_time: Duration::from_secs(120),
            plugin: ByteSize(sandbox.module as u64),
            package: ByteSize::mib(256),
            sandboxes: 2 * std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 32),
            waiting_runs: 256,
            connections: 900,
            idle_time: Duration::from_secs(30),
            calls_per_minute: 600,
            quota: ByteSize::gib(1),
        }
    }
}

impl Settings {
    /// Refuses what the types do not rule out. Call it once the flags are applied.
    pub fn check(&self) -> Result<()> {
        if let (Some(default), Some(most)) = (self.default_ttl, self.max_ttl) {
            ensure!(default <= most, "default_ttl is longer than max_ttl");
        }
        ensure!(!self.preview_ttl.is_zero(), "preview_ttl must be above zero");
        for ttl in [self.default_ttl, self.max_ttl].into_iter().flatten() {
            ensure!(ttl.as_secs() > 0, "default_ttl and max_ttl must be at least a second");
        }
        if !self.public_url.as_ref().is_none_or(is_plain) {
            bail!(
                "the public URL must be http:// or https://, a host and a plain path, such as https://example.org/answers"
            );
        }
        self.publisher.check()?;
        self.limits.check()
    }

    pub fn data(&self) -> Result<PathBuf> {
        match &self.data {
            Some(folder) => Ok(folder.clone()),
            None => Ok(dirs::data_dir().context("there is no home folder; give --data DIR")?.join("answerd")),
        }
    }

    /// Where readers reach a daemon that listens on `address`, without a last slash.
    pub fn base_url(&self, address: SocketAddr) -> String {
        match &self.public_url {
            Some(url) => url.as_str().trim_end_matches('/').to_owned(),
            None => local_url(address),
        }
    }

    pub fn keys_file(&self) -> Result<PathBuf> {
        match &self.keys_file {
            Some(file) => Ok(file.clone()),
            None => Ok(self.data()?.join("keys.json")),
        }
    }

    /// The folder of the log's marks. `None` for a user who has no home folder, unless it is set.
    pub fn marks_dir(&self) -> Option<PathBuf> {
        let has_home = dirs::home_dir().is_some_and(|home| home.exists());
        let state = dirs::state_dir().or_else(dirs::data_local_dir).filter(|_| has_home);
        self.marks_dir.clone().or(state.map(|folder| folder.join("answerd-marks")))
    }

    pub fn witness_policy(&self) -> Result<Option<Policy>> {
        self.witness_policy.as_deref().map(files::policy).transpose().context("witness_policy")
    }

    /// Whether the store is a cluster's, which other daemons may be using too.
    pub fn is_replica(&self) -> bool {
        self.cluster.database_url.is_some()
    }

    /// `None` for the embedded store.
    pub fn cluster(&self) -> Result<Option<cluster::Settings>> {
        let Cluster { database_url, database_read_url, bucket_url, bucket_endpoint, ca_file } = self.cluster.clone();
        match (database_url, database_read_url, bucket_url) {
            (None, None, None) => Ok(None),
            (Some(database_url), Some(database_read_url), Some(bucket_url)) => {
                Ok(Some(cluster::Settings { database_url, database_read_url, bucket_url, bucket_endpoint, ca_file }))
            }
            _ => bail!(
                "a cluster needs all of database_url, database_read_url (a role that cannot write) and bucket_url"
            ),
        }
    }

    /// Opens the store, and creates it if there is none.
    pub async fn open_store(&self) -> Result<Store> {
        let data = self.data()?;
        match self.cluster()? {
            Some(settings) => Ok(cluster::open(&settings).await?),
            None => Ok(tokio::task::block_in_place(|| embedded::open(&data, &Disk::default()))?),
        }
    }

    /// A sandbox under these limits. Without `cache_dir`, compiled code is kept in `fallback`.
    pub fn sandbox(&self, fallback: Option<PathBuf>) -> Result<Sandbox> {
        Ok(Sandbox::new(self.limits.of_sandbox(), self.limits.sandboxes, self.cache_dir.clone().or(fallback))?)
    }

    /// A sandbox for commands that run plugins without a data folder.
    pub fn local_sandbox(&self, listener: Option<Listener>) -> Result<Sandbox> {
        let limits = &self.limits;
        Ok(Sandbox::with_listener(limits.of_sandbox(), limits.sandboxes, self.local_cache(), listener)?)
    }

    /// Where such commands keep compiled code.
    pub fn local_cache(&self) -> Option<PathBuf> {
        let has_home = |cache: &PathBuf| cache.parent().is_some_and(Path::exists);
        self.cache_dir.clone().or_else(|| Some(dirs::cache_dir().filter(has_home)?.join("answerd")))
    }
}

impl Limits {
    pub fn of_sandbox(&self) -> answerd_sandbox::Limits {
        answerd_sandbox::Limits {
            memory: self.memory.0 as usize,
            fuel: self.fuel,
            time: self.run_time,
            load_fuel: self.load_fuel,
            load_time: self.load_time,
            module: self.plugin.0 as usize,
            // A plugin's manifest is output too, and a small limit on documents must not keep it from loading.
            output: self.document.max(ByteSize::mib(1)).0 as usize,
        }
    }

    /// How long a reader may wait for their turn at a large document or a download.
    pub fn patience(&self) -> Duration {
        self.idle_time / 3
    }

    /// Refuses a document of this many bytes if it is over the limit.
    pub fn check_document(&self, size: usize) -> answerd_api::Result<()> {
        if size as u64 <= self.document.0 {
            return Ok(());
        }
        Err(Error::too_large("the document", self.document.0).with(|details| details.code = Code::AnswersTooLarge))
    }

    fn check(&self) -> Result<()> {
        for (name, value, most) in [
            ("request_depth", self.request_depth, 100),
            ("sandboxes", self.sandboxes, 256),
            ("connections", self.connections, 1 << 20),
            ("waiting_runs", self.waiting_runs, 1 << 20),
        ] {
            ensure!((1..=most).contains(&value), "limits.{name} may be 1 to {most}");
        }
        ensure!(self.memory <= ByteSize::gib(4), "limits.memory may be at most 4 GiB");
        Ok(())
    }
}

/// How this machine reaches a listener.
pub fn local_url(address: SocketAddr) -> String {
    match address {
        SocketAddr::V4(any) if any.ip().is_unspecified() => format!("http://127.0.0.1:{}", any.port()),
        SocketAddr::V6(any) if any.ip().is_unspecified() => format!("http://[::1]:{}", any.port()),
        _ => format!("http://{address}"),
    }
}

/// Whether links can start with it, and its path can be part of a route.
fn is_plain(url: &Url) -> bool {
    let is_route = url.path().chars().all(|letter| letter.is_ascii_alphanumeric() || "/-_.~".contains(letter));
    let has_credentials = !url.username().is_empty() || url.password().is_some();
    let has_extras = url.query().is_some() || url.fragment().is_some() || has_credentials;
    matches!(url.scheme(), "http" | "https") && is_route && !has_extras
}

/// Writes a size as its number of bytes, since its usual form is rounded.
fn exactly<S: Serializer>(size: &ByteSize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(size.0)
}
