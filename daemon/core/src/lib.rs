//! The parts of the answerd daemon, without its fronts.
//!
//! A call passes the [`gate`] and the table of [`tools`], and reaches the [`engine`] to be computed or the
//! [`publications`] to be stored. [`Parts`] puts one daemon together.
//!
//! A module uses only those in the groups above its own, which a test checks.

// What needs no other module.
pub mod archives;
pub mod budget;
pub mod bundled;
pub mod clock;
pub mod metrics;
pub mod page_cache;
pub mod profile;
pub mod spreadsheet;
pub mod tasks;

// Reading and editing users' files, and writing events.
pub mod event_log;
pub mod files;
pub mod workspace;

// Settings, keys, and how far the log has come.
pub mod file_arguments;
pub mod keyring;
pub mod marks;
pub mod settings;

// Who may call, what can be asked, and what keeps the log safe.
pub mod catalog;
pub mod gate;
pub mod journal;
pub mod meaning;
pub mod recovery;
pub mod vouching;

// Computing, and the operator's registers.
pub mod engine;
pub mod installer;
pub mod tokens;

// A document's life, and a browser's session.
pub mod publications;
pub mod sessions;

// What the fronts call.
pub mod operator;
pub mod tools;

// All of them together.
mod parts;

pub use parts::Parts;
