//! answerd turns a computed answer into something a stranger can check. This is its command line.

mod address_file;
mod arguments;
mod commands;
mod context;
mod fields;
mod findings;
mod installing;
mod listing;
mod operator;
mod output;
mod sources;
mod testing;

use std::process::ExitCode;

use answerd_document::verify::Conclusion;
use anyhow::Result;
use clap::Parser;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::commands::{Cli, Command};
use self::output::Output;

/// A call's JSON is allocated on one thread and freed on another, which the C library's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::parse();
    start_logging(cli.log_level);
    let out = Output { json: cli.json };
    let is_verify = matches!(cli.command, Command::Verify(_));

    let error = match run(cli, out) {
        Ok(code) => return code.into(),
        Err(error) => error,
    };
    out.report(&error);
    if output::is_usage(&error) {
        2.into()
    } else if is_verify {
        // From verify, 1 means that the answer is false, which no trouble of our own may claim.
        Conclusion::Unchecked.exit_code().into()
    } else {
        ExitCode::FAILURE
    }
}

/// Gives the exit code.
fn run(cli: Cli, out: Output) -> Result<u8> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(runtime.spawn(cli.run(out)))?;
    runtime.shutdown_background();
    outcome
}

/// Only our own messages pass, since a library's could quote a request.
fn start_logging(level: LevelFilter) {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("answerd", level)).init();
}
