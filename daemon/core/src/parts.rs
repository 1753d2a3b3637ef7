//! One daemon's parts, put together.

use std::sync::Arc;

use answerd_storage::Store;
use answerd_storage::embedded::Disk;
use anyhow::{Context, bail};
use tokio::sync::SetOnce;

use crate::budget::Budgets;
use crate::clock::Clock;
use crate::engine::Engine;
use crate::event_log::EventLog;
use crate::gate::Gate;
use crate::installer::{Catalogs, Installer};
use crate::journal::Journal;
use crate::keyring::Keyring;
use crate::marks::Marks;
use crate::metrics::Metrics;
use crate::operator::Operator;
use crate::publications::Publications;
use crate::sessions::Sessions;
use crate::settings::Settings;
use crate::tokens::Tokens;
use crate::tools::Tools;
use crate::vouching::{self, Vouching};

/// All parts of one daemon. Each is given the others that it needs, and none is given this.
pub struct Parts {
    pub settings: Arc<Settings>,
    /// Where readers reach this daemon, without a last slash.
    pub base_url: String,
    pub log: Arc<EventLog>,
    pub budgets: Budgets,
    pub metrics: Arc<Metrics>,
    pub journal: Arc<Journal>,
    pub marks: Marks,
    pub keyring: Arc<Keyring>,
    pub vouching: Vouching,
    pub gate: Arc<Gate>,
    pub tokens: Arc<Tokens>,
    pub sessions: Sessions,
    pub catalogs: Arc<Catalogs>,
    pub installer: Arc<Installer>,
    pub publications: Arc<Publications>,
    pub tools: Arc<Tools>,
    pub operator: Arc<Operator>,
    /// Set once the plugins are loaded. Readers need none, and all other requests wait for it.
    pub loaded: SetOnce<()>,
}

impl Parts {
    /// Starts the log if the store is empty. For the clock, see [`clock_after`](crate::event_log::clock_after).
    pub async fn open(settings: Settings, store: Store, base_url: String, clock: Clock) -> anyhow::Result<Self> {
        if store.is_copy().await? {
            bail!(
                "this store is a backup, an unfinished copy, or has moved to a cluster. Serving it could fork the log \
                 and reopen revoked pages; use `answerd restore` with an empty target"
            );
        }
        let settings = Arc::new(settings);
        let data = settings.data()?;
        Disk::default().create_folder(&data).with_context(|| format!("cannot create {}", data.display()))?;

        let log = Arc::new(EventLog::new(store, clock));
        let marks = Marks { log: log.clone(), folder: settings.marks_dir() };
        marks.check().await??;
        let policy = settings.witness_policy()?.map(Arc::new);
        let keyring = Arc::new(Keyring::open(log.clone(), settings.keys_file()?, &base_url).await?);

        let budgets = Budgets::new(settings.limits.working_memory.0);
        let metrics = Arc::<Metrics>::default();
        let ground = vouching::Ground { log: log.clone(), keyring: keyring.clone(), metrics: metrics.clone() };
        let vouching = Vouching::new(&settings, policy.clone(), &ground).await?;
        let journal = Arc::new(Journal::open(&settings, metrics.clone(), log.clock.clone())?);

        let gate = Arc::new(Gate::new(settings.clone(), log.clone(), budgets.calls.clone()));
        let tokens = Arc::new(Tokens::new(&settings, log.clone())?);
        let sessions =
            Sessions { base_url: base_url.clone(), log: log.clone(), keyring: keyring.clone(), gate: gate.clone() };

        let engine = Arc::new(Engine::start(settings.clone())?);
        let catalogs = Arc::new(Catalogs::new(log.clone(), settings.sandbox(Some(data.join("cache")))?));
        let installer = Arc::new(Installer::new(log.clone(), catalogs.clone(), settings.limits.package.0));
        let publications = Arc::new(Publications::new(
            settings.clone(),
            base_url.clone(),
            log.clone(),
            keyring.clone(),
            budgets.readers.clone(),
            policy,
        ));

        let tools = Arc::new(Tools {
            gate: gate.clone(),
            journal: journal.clone(),
            catalogs: catalogs.clone(),
            engine,
            tokens: tokens.clone(),
            publications: publications.clone(),
        });
        let operator = Arc::new(Operator {
            gate: gate.clone(),
            log: log.clone(),
            keyring: keyring.clone(),
            tokens: tokens.clone(),
            installer: installer.clone(),
            publications: publications.clone(),
        });
        Ok(Self {
            settings,
            base_url,
            log,
            budgets,
            metrics,
            journal,
            marks,
            keyring,
            vouching,
            gate,
            tokens,
            sessions,
            catalogs,
            installer,
            publications,
            tools,
            operator,
            loaded: SetOnce::new(),
        })
    }
}
