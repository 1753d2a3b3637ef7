//! The commands, each in a file or folder of its name.

mod approve;
mod ask;
mod audit;
mod backup;
mod batch;
mod check;
mod completions;
mod console;
mod corpus;
mod discard;
mod forms;
mod key;
mod list;
mod log;
mod man;
mod mcp;
mod migrate;
mod plugin;
mod prepare;
mod publish;
mod release;
mod renew;
mod restore;
mod revoke;
mod serve;
mod takedown;
mod token;
mod verifier;
pub mod verify;
mod withdraw;

use std::path::PathBuf;

use answerd_core::settings::Settings;
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tokio::task::block_in_place;
use tracing::level_filters::LevelFilter;

use crate::context::Context;
use crate::output::{Output, usage};

const GLOBAL: &str = "Global options";

/// Turns a computed answer into something a stranger can check.
#[derive(Parser)]
#[command(
    name = "answerd",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  answerd serve --demo                          publish a first answer
  answerd console                               ask and publish in a browser
  answerd ask question.json --save saved.json   ask, and keep the answer with its control
  answerd prepare --question 'Is it?' saved.json
  answerd publish PREPARATION_ID --ttl 30d
  answerd verify URL

Commands find the daemon through --data, or else LAW_ANSWERS_URL and LAW_ANSWERS_TOKEN, or else the default data folder."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The daemon's data folder [default: answerd in the user's data directory]
    #[arg(long, global = true, value_name = "DIR", help_heading = GLOBAL)]
    data: Option<PathBuf>,
    /// A TOML file of settings
    #[arg(long, global = true, env = "ANSWERD_CONFIG", value_name = "FILE", help_heading = GLOBAL)]
    config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub json: bool,
    /// off, error, warn, info, debug or trace. No level shows a secret or case data
    #[arg(long, global = true, env = "ANSWERD_LOG_LEVEL", value_name = "LEVEL", help_heading = GLOBAL)]
    #[arg(default_value = "info")]
    pub log_level: LevelFilter,
}

#[derive(Subcommand)]
pub enum Command {
    Serve(serve::Serve),
    Console(console::Console),
    Forms(forms::Forms),
    Ask(ask::Ask),
    Prepare(prepare::Prepare),
    Discard(discard::Discard),
    Publish(publish::Publish),
    Batch(batch::Batch),
    Renew(renew::Renew),
    Revoke(revoke::Revoke),
    List(list::List),
    Withdraw(withdraw::Withdraw),
    Verify(verify::Verify),
    Audit(audit::Audit),
    Mcp(mcp::Mcp),
    Approve(approve::Approve),
    Takedown(takedown::Takedown),
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    #[command(subcommand)]
    Corpus(corpus::Corpus),
    #[command(subcommand)]
    Token(token::Token),
    #[command(subcommand)]
    Key(key::Key),
    Log(log::Log),
    Check(check::Check),
    Backup(backup::Backup),
    Restore(restore::Restore),
    Release(release::Release),
    Migrate(migrate::Migrate),
    Verifier(verifier::Verifier),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Cli {
    /// Gives the exit code.
    pub async fn run(self, out: Output) -> Result<u8> {
        let mut settings = Settings::load(self.config.as_deref()).map_err(usage)?;
        let names_data = self.data.is_some();
        settings.data = self.data.or(settings.data);
        settings.check().map_err(usage)?;
        let context = &Context { settings, names_data, out };

        match self.command {
            Command::Verify(command) => return block_in_place(|| command.run(context)),
            Command::Audit(command) => return command.run(context).await,
            Command::Serve(command) => command.run(context).await?,
            Command::Mcp(command) => command.run(context).await?,
            Command::Console(command) => command.run(context).await?,
            Command::Forms(command) => command.run(context).await?,
            Command::Ask(command) => command.run(context).await?,
            Command::Prepare(command) => command.run(context).await?,
            Command::Discard(command) => command.run(context).await?,
            Command::Publish(command) => command.run(context).await?,
            Command::Revoke(command) => command.run(context).await?,
            Command::Batch(command) => command.run(context).await?,
            Command::Renew(command) => command.run(context).await?,
            Command::Withdraw(command) => command.run(context).await?,
            Command::List(command) => command.run(context).await?,
            Command::Approve(command) => command.run(context).await?,
            Command::Takedown(command) => command.run(context).await?,
            Command::Release(command) => command.run(context).await?,
            Command::Token(command) => command.run(context).await?,
            Command::Key(command) => command.run(context).await?,
            Command::Plugin(command) => command.run(context).await?,
            Command::Corpus(command) => command.run(context).await?,
            Command::Log(command) => command.run(context).await?,
            Command::Check(command) => command.run(context).await?,
            Command::Backup(command) => command.run(context).await?,
            Command::Restore(command) => command.run(context).await?,
            Command::Migrate(command) => command.run(context).await?,
            Command::Verifier(command) => command.run()?,
            Command::Completions(command) => command.run(Self::command())?,
            Command::Man(command) => command.run(Self::command())?,
        }
        Ok(0)
    }
}
