//! Runs an answerd plugin deterministically on wasmtime.
//!
//! Every call blocks its thread until the plugin finishes, reaches a limit or is cancelled.

mod asides;
mod cache;
mod compiler;
mod declarations;
mod imports;
mod plugin;
mod program;
mod replay;
mod session;
mod split;
mod warm;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use answerd_document::verify::PackageFiles;
pub use asides::{Aside, Listener};
pub use plugin::{Described, LoadError, Loading, Plugin, PluginError, pin_package};
pub use program::{Outcome, Program, Run};
pub use replay::Pinned;
use wasmtime::Strategy;

use crate::compiler::Compiler;

#[derive(Clone)]
pub struct Sandbox(Arc<Compiler>);

/// What one step (describe, load or run) may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// In bytes, for the plugin and its libraries together.
    pub memory: usize,
    pub fuel: u64,
    pub time: Duration,
    /// Loading is done once for many runs, so it has these two where they are larger.
    pub load_fuel: u64,
    pub load_time: Duration,
    /// The size of a module, in bytes.
    pub module: usize,
    /// The size of a step's output, in bytes.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory: 256 << 20,
            fuel: 10_000_000_000,
            time: Duration::from_secs(30),
            load_fuel: 50_000_000_000,
            load_time: Duration::from_secs(120),
            module: 64 << 20,
            output: 32 << 20,
        }
    }
}

impl Sandbox {
    /// `threads` is the most calls that will run at once. Compiled code is kept in the folder `cache`.
    pub fn new(limits: Limits, threads: usize, cache: Option<PathBuf>) -> Result<Self, SetupError> {
        Self::with_listener(limits, threads, cache, None)
    }

    /// The listener is told what plugins print, and where they were when they stopped.
    pub fn with_listener(
        limits: Limits,
        threads: usize,
        cache: Option<PathBuf>,
        listener: Option<Listener>,
    ) -> Result<Self, SetupError> {
        Self::with(Compiler::new(Strategy::Cranelift, limits, threads, cache, listener))
    }

    /// For running a package once. It compiles several times faster and runs slower, and it refuses some valid modules.
    /// It counts no fuel, so only time ends a loop.
    pub fn baseline(limits: Limits, cache: Option<PathBuf>) -> Result<Self, SetupError> {
        Self::with(Compiler::new(Strategy::Winch, limits, 1, cache, None))
    }

    fn with(compiler: wasmtime::Result<Compiler>) -> Result<Self, SetupError> {
        compiler.map(Arc::new).map(Self).map_err(|error| SetupError(format!("{error:#}")))
    }

    /// Compiles a module and has it describe itself.
    pub fn plugin(&self, wasm: &[u8]) -> Result<Plugin, PluginError> {
        Plugin::new(&self.0, wasm)
    }

    /// A plugin that is compiled only when it is first given a package or run. Nothing checks what is said of it.
    pub fn deferred(&self, wasm: &'static [u8], described: Described) -> Plugin {
        Plugin::deferred(&self.0, wasm, described)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the sandbox could not be set up: {0}")]
pub struct SetupError(String);

/// Why a step did not finish.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stop {
    /// Fuel, memory, stack or output.
    #[error("{0}")]
    Limit(String),
    /// A panic, a trap or malformed output.
    #[error("{0}")]
    Fault(String),
    /// The machine failed the run, as when it has no memory to give. It says nothing about the plugin.
    #[error("this machine could not run the plugin: {0}")]
    Host(String),
    #[error("the plugin ran past the time limit of {0:?}")]
    Timeout(Duration),
    #[error("the run was cancelled")]
    Cancelled,
}

impl Stop {
    /// The text may come from a plugin, so it is kept to one short line.
    pub(crate) fn fault(text: impl AsRef<str>) -> Self {
        const LONGEST: usize = 500;
        let text = text.as_ref().replace('\n', " ");
        let end = text.floor_char_boundary(LONGEST);
        Self::Fault(if end < text.len() { format!("{}…", &text[..end]) } else { text })
    }
}

/// Stops a run from another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
