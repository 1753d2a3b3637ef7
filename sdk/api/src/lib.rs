//! The typed requests, replies and errors of answerd. The daemon and `answerd-client` both speak in these.
//!
//! Untyped JSON appears only where a plugin's own request, answer or view passes through.

mod access;
pub mod console;
mod error;
mod ids;
pub mod log;
pub mod operator;
mod secret;
pub mod text;
pub mod tools;

pub use access::{Approval, Options, Proposal, Purpose, Reason, Scope};
pub use error::{Code, Details, Effect, Error, Fault, Mismatch, Result};
pub use ids::{CallerId, PreparationId, PublicId, random};
pub use secret::Secret;
