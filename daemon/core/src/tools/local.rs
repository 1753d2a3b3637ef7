//! The tools that only compute, in a user's own process. There is no store and no token, so there is nothing to admit.

use std::sync::Arc;

use answerd_api::{CallerId, Code, Error, Result};
use serde_json::Value;

use super::editing::Editor;
use super::table::Handler;
use super::{Tool, asking, within_call_time};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::engine::{Asker, Engine};
use crate::settings::Settings;
use crate::workspace::Workspace;

pub struct LocalTools {
    pub catalog: Arc<Catalog>,
    engine: Arc<Engine>,
    workspace: Option<Arc<Workspace>>,
}

impl LocalTools {
    pub fn start(settings: Arc<Settings>, catalog: Catalog) -> anyhow::Result<Self> {
        Ok(Self { catalog: Arc::new(catalog), engine: Arc::new(Engine::start(settings)?), workspace: None })
    }

    /// Adds the tools that edit the files of this folder.
    pub fn editing(self, workspace: Option<Workspace>) -> Self {
        Self { workspace: workspace.map(Arc::new), ..self }
    }

    /// Every tool, also those that need a daemon.
    pub fn all(&self) -> impl Iterator<Item = Tool> {
        Tool::all(&self.catalog).chain(Tool::editing().filter(|_| self.workspace.is_some()))
    }

    pub fn find(&self, name: &str) -> Result<Tool> {
        Tool::editing().find(|tool| tool.name() == name).map_or_else(|| Tool::find(&self.catalog, name), Ok)
    }

    pub fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    /// Gives the reply as JSON.
    pub async fn call(&self, tool: &Tool, arguments: Value) -> Result<Vec<u8>> {
        if !tool.only_computes() {
            return Err(Error::invalid(format!("{} needs a daemon", tool.name())));
        }
        let asker = Asker {
            engine: self.engine.clone(),
            catalog: self.catalog.clone(),
            caller: CallerId::ADMIN,
            share: Budget::new(u64::MAX).share(),
        };
        let Some(Handler::Edits(handler)) = tool.handler() else {
            return within_call_time(&self.engine, tool, asking::compute(tool, asker, arguments)).await;
        };

        let refusal = || Error::new(Code::Forbidden, "this needs `answerd mcp --root DIR --allow-write`");
        let workspace = self.workspace.clone().ok_or_else(refusal)?;
        within_call_time(&self.engine, tool, handler(Editor { asker, workspace }, arguments)).await
    }
}
