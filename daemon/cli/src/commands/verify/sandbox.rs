//! The sandboxes in which `verify` re-executes.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use answerd_core::settings::Settings;
use answerd_document::Calculation;
use answerd_document::verify::{NoReplay, PackageFiles, Replay, Replayed};
use answerd_sandbox::{Limits, Sandbox};
use indicatif::ProgressBar;

use crate::output::progress;

/// Beyond this, optimising the code saves more time than it takes.
const BASELINE_TIME: Duration = Duration::from_secs(1);

/// Each is set up on first use, so that a machine that cannot have one still makes the other checks.
pub struct LazySandbox<'a> {
    settings: &'a Settings,
    baseline: OnceCell<Option<Sandbox>>,
    optimising: OnceCell<Result<Sandbox, String>>,
    /// It turns until this is dropped.
    spinner: OnceCell<ProgressBar>,
}

impl<'a> LazySandbox<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, baseline: OnceCell::new(), optimising: OnceCell::new(), spinner: OnceCell::new() }
    }

    /// Compiling is most of a first verify, so the quick compiler is tried first. It is believed only where it gives
    /// what the document says: any other outcome is for the compiler that the daemon uses.
    fn confirm(&self, calculation: &Calculation, wasm: &[u8], packages: &[PackageFiles]) -> Option<Replayed> {
        let sandbox = self.baseline.get_or_init(|| self.start_baseline());
        let replayed = sandbox.as_ref()?.pinned(calculation, wasm, packages).ok()?.replay(calculation).ok()?;

        let Calculation { result, answer, view, .. } = calculation;
        let response = &replayed.response;
        (response.result == *result && response.answer == *answer && response.view == *view).then_some(replayed)
    }

    /// It counts no fuel, so it is not for a user who has lowered that limit.
    fn start_baseline(&self) -> Option<Sandbox> {
        let usual = self.settings.limits.of_sandbox();
        if usual.fuel < Limits::default().fuel {
            return None;
        }
        let time = usual.time.min(BASELINE_TIME);
        Sandbox::baseline(Limits { time, load_time: time, ..usual }, self.settings.local_cache()).ok()
    }
}

impl Replay for LazySandbox<'_> {
    fn replay(
        &self,
        calculation: &Calculation,
        wasm: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Replayed, NoReplay> {
        self.spinner.get_or_init(|| progress("Re-executing"));
        // A compiler panics when the machine refuses it a thread.
        if let Ok(Some(replayed)) = catch_unwind(AssertUnwindSafe(|| self.confirm(calculation, wasm, &packages))) {
            return Ok(replayed);
        }

        let run = || {
            let start = || self.settings.local_sandbox(None).map_err(|error| format!("{error:#}"));
            let sandbox = self.optimising.get_or_init(start).as_ref().map_err(|cause| NoReplay::Host(cause.clone()))?;
            sandbox.replay(calculation, wasm, packages)
        };
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err(NoReplay::Host("the sandbox broke down".to_owned())))
    }
}
