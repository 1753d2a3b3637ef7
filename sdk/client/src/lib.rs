//! Call an answerd daemon, verify a published answer, and audit a site's log.
//!
//! - [`Client`] calls tools and the operator's commands, with the types of [`api`].
//! - [`Verifier`] checks a page or a bundle. It re-executes in a sandbox that you give it, from `answerd-sandbox`.
//! - [`audit`] mirrors a log, and holds the site to what it showed before.

pub mod audit;
mod client;
mod download;
pub mod embeddings;
pub mod otlp;
mod outside;
pub mod timestamp;
mod transport;
mod verify;
pub mod witness;

pub use answerd_api as api;
pub use client::Client;
pub use download::{download_bundle, download_file};
pub use outside::Trouble;
pub use verify::Verifier;

/// Compiles the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/api.md")]
struct Manual;
