//! The command line.

mod answers;
mod audit;
mod author;
mod catalog;
mod operate;
mod output;
mod serve;
mod store;
mod target;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use answerd_document::verify::Conclusion;
use answerd_render::Words;
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::output::Output;
use crate::config::Config;
use crate::pages;

/// Turns a computed answer into something a stranger can check.
#[derive(Parser)]
#[command(
    name = "answerd",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  answerd serve --demo                          publish a first answer
  answerd ask question.json --save saved.json   ask, and keep the answer with its control
  answerd prepare --question 'Is it?' saved.json
  answerd publish PREPARATION_ID --ttl 30d
  answerd verify URL

Commands find the daemon through --data, or else LAW_ANSWERS_URL and LAW_ANSWERS_TOKEN, or else the default data folder."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The daemon's data folder [default: answerd in the user's data directory]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    data: Option<PathBuf>,
    /// A TOML file of settings
    #[arg(long, global = true, env = "ANSWERD_CONFIG", value_name = "FILE", help_heading = "Global options")]
    config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// off, error, warn, info, debug or trace. No level shows a secret or case data
    #[arg(
        long,
        global = true,
        env = "ANSWERD_LOG_LEVEL",
        default_value = "info",
        value_name = "LEVEL",
        help_heading = "Global options"
    )]
    log_level: LevelFilter,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Serve),
    Ask(answers::Ask),
    Prepare(answers::Prepare),
    Discard(answers::Discard),
    Publish(answers::Publish),
    Revoke(answers::Revoke),
    List(answers::List),
    Verify(verify::Verify),
    Audit(audit::Audit),
    Mcp(serve::Mcp),
    Approve(operate::Approve),
    Takedown(operate::Takedown),
    /// Write, test and install plugins
    #[command(
        subcommand,
        after_help = "Example:\n  answerd plugin new word-count && cd word-count\n  answerd plugin test\n  answerd plugin add --share"
    )]
    Plugin(catalog::Plugin),
    /// Test and install packages
    #[command(
        subcommand,
        after_help = "Example:\n  answerd corpus test ./my-rules\n  answerd corpus add ./my-rules --share"
    )]
    Corpus(catalog::Corpus),
    /// Create, list and revoke tokens
    #[command(subcommand, after_help = "Example:\n  answerd token create assistant --scope ask,prepare,publish")]
    Token(operate::Token),
    /// Rotate and list signing keys
    #[command(subcommand, after_help = "Example:\n  answerd key rotate")]
    Key(operate::Key),
    Log(store::Log),
    Check(store::Check),
    Backup(store::Backup),
    Restore(store::Restore),
    Release(operate::Release),
    Migrate(store::Migrate),
    /// Print the browser verifier as one HTML file that works offline
    #[command(after_help = "Example:\n  answerd verifier > verify.html")]
    Verifier {
        /// The language of its words
        #[arg(long, default_value = "en", value_parser = languages())]
        language: String,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(answerd completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder
    #[command(after_help = "Example:\n  answerd man ~/.local/share/man/man1")]
    Man {
        folder: PathBuf,
    },
}

/// What every command is given.
pub struct Context {
    pub config: Config,
    /// Whether `--data` was given, which then outranks the environment.
    pub names_data: bool,
    pub out: Output,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // Only our own messages pass, since a library's could quote a request.
    let ours = tracing_subscriber::filter::Targets::new().with_target("answerd", cli.log_level);
    tracing_subscriber::registry()
        .with(
            tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false),
        )
        .with(ours)
        .init();
    let out = Output { json: cli.json };
    let is_verify = matches!(cli.command, Command::Verify(_));
    let run = || {
        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(runtime.spawn(run(cli, out)))?;
        runtime.shutdown_background();
        outcome
    };
    let fail = |error: anyhow::Error| {
        let code = out.fail(&error);
        // From verify, 1 means that the answer is false, which no trouble of our own may claim.
        if is_verify && !output::is_usage(&error) { Conclusion::Unchecked.exit_code() } else { code }
    };
    ExitCode::from(run().unwrap_or_else(fail))
}

/// Gives the exit code.
async fn run(cli: Cli, out: Output) -> Result<u8> {
    let mut config = Config::load(cli.config.as_deref()).map_err(output::usage)?;
    let names_data = cli.data.is_some();
    config.data = cli.data.or(config.data);
    config.check().map_err(output::usage)?;
    let context = Context { config, names_data, out };
    match cli.command {
        Command::Verify(command) => return tokio::task::block_in_place(|| command.run(&context)),
        Command::Audit(command) => return command.run(&context),
        Command::Serve(command) => command.run(context).await,
        Command::Mcp(command) => command.run(context).await,
        Command::Ask(command) => command.run(&context).await,
        Command::Prepare(command) => command.run(&context),
        Command::Discard(command) => command.run(&context),
        Command::Publish(command) => command.run(&context),
        Command::Revoke(command) => command.run(&context),
        Command::List(command) => command.run(&context),
        Command::Approve(command) => command.run(&context).await,
        Command::Takedown(command) => command.run(&context).await,
        Command::Release(command) => command.run(&context).await,
        Command::Token(command) => command.run(&context).await,
        Command::Key(command) => command.run(&context).await,
        Command::Plugin(command) => command.run(&context).await,
        Command::Corpus(command) => command.run(&context).await,
        Command::Log(command) => command.run(&context).await,
        Command::Check(command) => command.run(&context).await,
        Command::Backup(command) => command.run(&context).await,
        Command::Restore(command) => command.run(context).await,
        Command::Migrate(command) => command.run(context).await,
        Command::Verifier { language } => output::raw(pages::offline_verifier(Words::among(&language)).as_bytes()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "answerd", &mut script);
            output::raw(&script)
        }
        Command::Man { folder } => {
            Ok(std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))?)
        }
    }
    .map(|()| 0)
}

fn languages() -> PossibleValuesParser {
    Words::all().iter().map(Words::tag).collect::<Vec<_>>().into()
}

/// A flag's value, by the name that it has in JSON.
fn named<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.trim().replace('-', "_").into()).map_err(|error| error.to_string())
}
