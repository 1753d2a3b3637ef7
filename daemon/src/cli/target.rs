//! Finding what a command acts on: a daemon, a store with no daemon, or plugins in this process.

use std::path::PathBuf;
use std::sync::Arc;

use answerd_document::{Address, NoAddress};
use answerd_render::Words;
use anyhow::{Context as _, Result};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Context;
use super::output::usage;
use crate::catalog::Catalog;
use crate::client::Client;
use crate::config::Config;
use crate::error::{Code, Error};
use crate::files;
use crate::gate::OperatorPermit;
use crate::operator::{Command, Install, Installed};
use crate::service::{Service, open_store};

// Plugins and packages for this process alone, beside the bundled ones.
#[derive(clap::Args)]
pub struct Extras {
    /// A plugin's .wasm file
    #[arg(long, value_name = "PATH")]
    pub plugin: Vec<PathBuf>,
    /// A package's folder or archive
    #[arg(long, value_name = "PATH")]
    pub corpus: Vec<PathBuf>,
}

pub enum Operator {
    Daemon(Client),
    Store(Arc<Service>),
}

/// The site, if the text names one, and the public id in what was typed for a page.
pub fn page_address(text: &str) -> Result<(Option<String>, String)> {
    let problem = match Address::read(text) {
        Ok(Address { site, public_id: Some(id) }) => return Ok((site, id)),
        Ok(_) => NoAddress::None,
        Err(problem) => problem,
    };
    Err(usage(anyhow::Error::msg(Words::english().no_address(problem))))
}

impl Context {
    pub fn running_daemon(&self, needs_token: bool) -> Result<Option<Client>> {
        if !self.names_data && Client::is_in_environment() {
            return Ok(Some(Client::from_environment(needs_token)?));
        }
        Ok(Client::from_data(&self.config.data()?)?)
    }

    pub fn daemon(&self, needs_token: bool) -> Result<Client> {
        let folder = self.config.data()?;
        let message = format!(
            "no daemon is running on {}; start one with `answerd serve`, or set LAW_ANSWERS_URL and LAW_ANSWERS_TOKEN",
            folder.display()
        );
        Ok(self.running_daemon(needs_token)?.ok_or_else(|| Error::new(Code::AnswersUnavailable, message))?)
    }

    /// Whoever can open the store is the operator, so with no daemon up the command runs here.
    pub async fn operator(&self) -> Result<Operator> {
        if let Some(daemon) =
            self.running_daemon(true)?.filter(|daemon| daemon.has_token() || self.config.cluster.database_url.is_none())
        {
            return Ok(Operator::Daemon(daemon));
        } else if !self.config.keys_file()?.exists() {
            return self.daemon(true).map(Operator::Daemon);
        }
        let base_url = self.config.base_url(self.config.listen);
        Ok(Operator::Store(Service::open(self.config.clone(), open_store(&self.config).await?, base_url).await?))
    }

    pub async fn operate<T: DeserializeOwned>(&self, command: Command) -> Result<T> {
        let operator = self.operator().await?;
        let outcome = operator.run(command).await;
        operator.close().await;
        outcome
    }
}

impl Operator {
    pub async fn run<T: DeserializeOwned>(&self, command: Command) -> Result<T> {
        Ok(match self {
            Self::Daemon(daemon) => daemon.post("/v1/admin", json!(command).to_string().into())?,
            Self::Store(service) => {
                serde_json::from_value(service.operate(OperatorPermit::STORE_HOLDER, command).await?)?
            }
        })
    }

    pub async fn install(&self, install: &Install, bytes: &[u8]) -> Result<Installed> {
        let daemon = match self {
            Self::Daemon(daemon) => daemon,
            Self::Store(service) => return Ok(service.install(OperatorPermit::STORE_HOLDER, install, bytes).await?),
        };
        let fields = [
            ("kind", Some(crate::text::name_of(&install.kind))),
            ("share", install.share.map(|share| share.to_string())),
            ("replace", Some(install.replace.to_string())),
            ("plugin", install.plugin.clone()),
        ];
        let fields = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        Ok(daemon.post(&format!("/v1/admin/install?{query}"), bytes.to_vec())?)
    }

    pub async fn close(self) {
        if let Self::Store(service) = self {
            service.store.ledger().close().await;
        }
    }
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        self.plugin.is_empty() && self.corpus.is_empty()
    }

    pub fn catalog(&self, config: &Config) -> Result<Catalog> {
        let sandbox = config.local_sandbox()?;
        let mut catalog = Catalog::bundled(&sandbox)?;
        for path in &self.plugin {
            catalog
                .add_plugin(&sandbox, &files::bytes(path, config.limits.plugin.0)?)
                .with_context(|| path.display().to_string())?;
        }
        for path in &self.corpus {
            let files = files::package(files::tree(path, config.limits.package.0)?);
            catalog.add_package(files.into(), None).with_context(|| path.display().to_string())?;
        }
        Ok(catalog)
    }
}
