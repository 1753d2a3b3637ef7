//! Settings: defaults, then a TOML file, then `ANSWERD_*` variables. Flags come last.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use answerd_document::typing::likely_cause;
use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use url::Url;

use crate::files;
use crate::schedule::Schedule;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub data: Option<PathBuf>,
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    pub keys_file: Option<PathBuf>,
    pub cache_dir: Option<PathBuf>,
    #[serde(with = "humantime_serde")]
    pub preview_ttl: Duration,
    #[serde(with = "humantime_serde")]
    pub default_ttl: Option<Duration>,
    #[serde(with = "humantime_serde")]
    pub max_ttl: Option<Duration>,
    pub sweep: Schedule,
    pub journal: Journal,
    /// Browser origins, beside the public URL's, that may call `/mcp`.
    pub allowed_origins: Vec<Url>,
    /// The profile: a group of tools or one tool, and the reason that callers are given.
    pub withhold: BTreeMap<String, String>,
    pub limits: Limits,
    pub cluster: Cluster,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Journal {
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

impl Default for Config {
    fn default() -> Self {
        Self {
            data: None,
            listen: SocketAddr::from(([127, 0, 0, 1], 8722)),
            public_url: None,
            keys_file: None,
            cache_dir: None,
            preview_ttl: Duration::from_secs(24 * 3600),
            default_ttl: None,
            max_ttl: None,
            sweep: Schedule::default(),
            journal: Journal::Calls,
            allowed_origins: Vec::new(),
            withhold: BTreeMap::new(),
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
            working_memory: ByteSize::mib(192),
            fuel: sandbox.fuel,
            run_time: sandbox.time,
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

impl Config {
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let mut config = match file {
            Some(path) => read_file(path)?,
            None => Self::default(),
        };
        // A path in the file is relative to the file, so it means the same from every folder.
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        for path in [&mut config.data, &mut config.keys_file, &mut config.cache_dir, &mut config.cluster.ca_file]
            .into_iter()
            .flatten()
        {
            *path = folder.join(&path);
        }
        let mut settings = serde_json::to_value(config)?;
        override_from_environment(&mut settings, "ANSWERD");
        serde_path_to_error::deserialize(settings).map_err(|error| {
            anyhow::anyhow!("ANSWERD_{}: {}", error.path().to_string().replace('.', "_").to_uppercase(), error.inner())
        })
    }

    /// What the types do not rule out. Call it once the flags are applied.
    pub fn check(&self) -> Result<()> {
        let Limits { request_depth, sandboxes, memory, connections, waiting_runs, .. } = self.limits;
        if self.default_ttl.zip(self.max_ttl).is_some_and(|(default, most)| default > most) {
            bail!("default_ttl is longer than max_ttl");
        } else if [self.default_ttl, self.max_ttl].into_iter().flatten().any(|ttl| ttl.as_secs() == 0)
            || self.preview_ttl.is_zero()
        {
            bail!("preview_ttl must be above zero, and default_ttl and max_ttl at least a second");
        } else if !(1..=100).contains(&request_depth) || !(1..=256).contains(&sandboxes) || memory > ByteSize::gib(4) {
            bail!("limits.request_depth may be 1 to 100, limits.sandboxes 1 to 256, and limits.memory at most 4 GiB");
        } else if !(1..=1 << 20).contains(&connections) || !(1..=1 << 20).contains(&waiting_runs) {
            bail!("limits.connections and limits.waiting_runs may be 1 to 1048576");
        }
        let is_plain = |url: &Url| {
            let is_route = url.path().chars().all(|letter| letter.is_ascii_alphanumeric() || "/-_.~".contains(letter));
            is_route
                && matches!(url.scheme(), "http" | "https")
                && url.query().or(url.fragment()).is_none()
                && url.username().is_empty()
        };
        if !self.public_url.as_ref().is_none_or(is_plain) {
            bail!(
                "the public URL must be http:// or https://, a host and a plain path, such as https://example.org/answers"
            );
        }
        Ok(())
    }

    pub fn data(&self) -> Result<PathBuf> {
        self.data
            .clone()
            .or_else(|| Some(dirs::data_dir()?.join("answerd")))
            .context("there is no home folder; give --data DIR")
    }

    /// Where readers reach a daemon that listens on `address`, without a last slash.
    pub fn base_url(&self, address: SocketAddr) -> String {
        self.public_url.as_ref().map_or_else(|| local_url(address), |url| url.as_str().trim_end_matches('/').to_owned())
    }

    pub fn keys_file(&self) -> Result<PathBuf> {
        self.keys_file.clone().map_or_else(|| Ok(self.data()?.join("keys.json")), Ok)
    }

    /// `None` for the embedded store.
    pub fn cluster(&self) -> Result<Option<answerd_storage::cluster::Settings>> {
        match self.cluster.clone() {
            Cluster { database_url: None, database_read_url: None, bucket_url: None, .. } => Ok(None),
            Cluster {
                database_url: Some(database_url),
                database_read_url: Some(database_read_url),
                bucket_url: Some(bucket_url),
                bucket_endpoint,
                ca_file,
            } => Ok(Some(answerd_storage::cluster::Settings {
                database_url,
                database_read_url,
                bucket_url,
                bucket_endpoint,
                ca_file,
            })),
            _ => bail!(
                "a cluster needs all of database_url, database_read_url (a role that cannot write) and bucket_url"
            ),
        }
    }

    /// A sandbox under these limits. Without `cache_dir`, compiled code is kept in `fallback`.
    pub fn sandbox(&self, fallback: Option<PathBuf>) -> Result<answerd_sandbox::Sandbox> {
        let Limits { memory, fuel, run_time, plugin, document, sandboxes, .. } = self.limits;
        let limits = answerd_sandbox::Limits {
            memory: memory.0 as usize,
            fuel,
            time: run_time,
            module: plugin.0 as usize,
            // A plugin's manifest is output too, and a small limit on documents must not keep it from loading.
            output: document.max(ByteSize::mib(1)).0 as usize,
        };
        Ok(answerd_sandbox::Sandbox::new(limits, sandboxes, self.cache_dir.clone().or(fallback))?)
    }

    /// For commands that run plugins without a data folder.
    pub fn local_sandbox(&self) -> Result<answerd_sandbox::Sandbox> {
        self.sandbox(
            dirs::cache_dir()
                .filter(|folder| folder.parent().is_some_and(Path::exists))
                .map(|folder| folder.join("answerd")),
        )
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

/// `limits.fuel` is `ANSWERD_LIMITS_FUEL`. A list or a table is written as JSON.
fn override_from_environment(setting: &mut Value, name: &str) {
    if let Some(text) = std::env::var(name).ok().filter(|_| name.contains('_')) {
        let typed = (!setting.is_string() && !setting.is_null()).then(|| serde_json::from_str(&text).ok());
        *setting = typed.flatten().unwrap_or(if text.is_empty() { Value::Null } else { text.into() });
    }
    for (key, inner) in setting.as_object_mut().into_iter().flatten() {
        override_from_environment(inner, &format!("{name}_{}", key.to_uppercase()));
    }
}

fn read_file(path: &Path) -> Result<Config> {
    let text = files::text(path)?;
    toml::from_str(&text).map_err(|error| {
        // The library's whole message quotes the line, which may hold a password.
        let place = error.to_string().lines().next().unwrap_or_default().replace("TOML parse error at ", "");
        let problem = format!("{}, {place}: {}", path.display(), error.message());

        // It marks a whole key or value, or the place where it expected something else.
        let mut places = error.span().into_iter().flat_map(|span| span.start..=span.end);
        let is_foreign = |&at: &usize| text.get(at..).is_some_and(|rest| !rest.starts_with(['#', '\'', '/']));
        match places.find_map(|at| likely_cause(text.as_bytes(), Some(at).filter(is_foreign)?)) {
            Some(cause) => anyhow::anyhow!("{problem}; {cause}"),
            None => anyhow::Error::msg(problem),
        }
    })
}

/// A size prints rounded.
fn exactly<S: Serializer>(size: &ByteSize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(size.0)
}
