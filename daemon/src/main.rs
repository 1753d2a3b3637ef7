//! answerd turns a computed answer into something a stranger can check.
//!
//! A request comes in at a front ([`http`], [`mcp`], [`cli`]), passes the [`gate`] and the one table of [`tools`], and reaches the
//! [`catalog`] to be answered or the [`lifecycle`] to be stored.

mod budget;
mod bundled;
mod catalog;
mod cli;
mod client;
mod config;
mod error;
mod files;
mod gate;
mod http;
mod journal;
mod keys;
mod lifecycle;
mod mcp;
mod metrics;
mod operator;
mod pages;
mod runner;
mod schedule;
mod service;
mod text;
mod tools;

/// A call's JSON is allocated on one thread and freed on another, which the C library's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
