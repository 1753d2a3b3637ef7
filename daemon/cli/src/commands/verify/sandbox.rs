//! The sandbox in which `verify` re-executes.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use answerd_core::settings::Settings;
use answerd_document::Calculation;
use answerd_document::verify::{NoReplay, PackageFiles, Replay, Replayed};
use answerd_sandbox::Sandbox;
use indicatif::ProgressBar;

use crate::output::progress;

/// Set up on first use, so that a machine that cannot have one still makes the other checks.
pub struct LazySandbox<'a> {
    settings: &'a Settings,
    /// The spinner turns until this is dropped.
    started: OnceCell<(ProgressBar, Result<Sandbox, String>)>,
}

impl<'a> LazySandbox<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, started: OnceCell::new() }
    }

    fn start(&self) -> (ProgressBar, Result<Sandbox, String>) {
        let spinner = progress("Re-executing");
        (spinner, self.settings.local_sandbox(None).map_err(|error| format!("{error:#}")))
    }
}

impl Replay for LazySandbox<'_> {
    fn replay(
        &self,
        calculation: &Calculation,
        wasm: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Replayed, NoReplay> {
        let run = || {
            let (_, sandbox) = self.started.get_or_init(|| self.start());
            sandbox.as_ref().map_err(|cause| NoReplay::Host(cause.clone()))?.replay(calculation, wasm, packages)
        };
        // The compiler panics when the machine refuses it a thread.
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err(NoReplay::Host("the sandbox broke down".to_owned())))
    }
}
