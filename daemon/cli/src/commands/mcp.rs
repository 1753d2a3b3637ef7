use std::path::PathBuf;
use std::sync::Arc;

use answerd_client::Client;
use answerd_core::clock::Clock;
use answerd_core::file_arguments::Root;
use answerd_core::tools::LocalTools;
use answerd_core::workspace::Workspace;
use answerd_server::mcp::{Local, serve_stdio};
use anyhow::Result;
use tokio::sync::SetOnce;

use crate::arguments::Extras;
use crate::context::Context;
use crate::output::usage;

/// Serve MCP on standard input and output, answering in this process
///
/// Only the tools that need the store go to a daemon, which is found through LAW_ANSWERS_URL and LAW_ANSWERS_TOKEN alone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd mcp --corpus ./my-rules --root ./cases")]
pub struct Mcp {
    #[command(flatten)]
    extras: Extras,
    /// The folder from which file arguments may be read [default: no file is read]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Let the agent edit saved cases and .rules files inside --root
    #[arg(long, requires = "root")]
    allow_write: bool,
}

impl Mcp {
    pub async fn run(self, context: &Context) -> Result<()> {
        let settings = &context.settings;
        let root = self.root.as_deref().map(Root::new).transpose()?.unwrap_or_default();
        let workspace = self.root.as_deref().filter(|_| self.allow_write).map(Workspace::open).transpose()?;
        let local =
            Arc::new(Local { tools: SetOnce::new(), root, daemon: Client::from_environment(), clock: Clock::system() });
        let server = tokio::spawn(serve_stdio(local.clone(), settings.limits.document.0));

        let catalog = tokio::task::block_in_place(|| self.extras.catalog(settings, None))?;
        settings.withhold.check_spelling(|name| catalog.producers.contains_key(name)).map_err(usage)?;

        let tools = LocalTools::start(settings.clone().into(), catalog)?.editing(workspace);
        assert!(local.tools.set(tools).is_ok(), "nothing else sets it");
        server.await?
    }
}
