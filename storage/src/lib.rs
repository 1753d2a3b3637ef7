//! The event log, index, bodies and artifacts of answerd.
//!
//! The log is the truth. [`projection`] folds it into rows of keys and values, the same on every back end, and refuses
//! any event that its record's state does not allow. A back end supplies a [`Ledger`] for events and rows, and
//! [`Blobs`] for what must be erasable. [`Store`] is the typed face of both.

mod backend;
mod bodies;
pub mod cluster;
mod codec;
pub mod embedded;
mod error;
mod event;
mod hex;
pub mod maintenance;
mod mark;
mod projection;
mod queue;
mod record;
mod record_row;
mod registry;
mod rows;
mod store;
mod sweep;
mod vouched;
mod walk;

use answerd_api::log::Pins;
use answerd_api::{Approval, CallerId, PreparationId, PublicId, Scope, random};
pub use backend::{Blobs, Events, Guard, Ledger};
pub use bodies::Body;
pub use error::{Error, Result};
pub use event::{Change, Event};
pub use mark::Mark;
pub use record::{Cause, Correction, End, Head, History, Phase, Publication, Record, Usage};
pub use registry::{InstalledPackage, InstalledPlugin, Key, Registry, Token};
pub use store::Store;
pub use vouched::{Vouched, Voucher};
pub use walk::Walk;

pub use self::hex::Hex;
