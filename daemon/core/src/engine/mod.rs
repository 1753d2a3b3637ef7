//! Computing: asking a producer, and running a claimed calculation again. It needs no store.

mod outbox;
mod replay;
mod runner;
mod turns;

use std::sync::Arc;

use answerd_api::{CallerId, Result};
use answerd_document::json::Canonical;
use answerd_document::{Control, Response, json};
use answerd_plugin::view::{Mark, View};
use answerd_sandbox::Cancel;
pub use replay::{Claim, Replayed};
use serde::Serialize;
use serde_json::Value;

use self::runner::Runner;
use crate::budget::Share;
use crate::catalog::{Catalog, Job, Ran};
use crate::meaning::Meanings;
use crate::settings::Settings;

pub struct Engine {
    pub settings: Arc<Settings>,
    pub meanings: Meanings,
    runner: Runner,
}

/// The engine as one call uses it.
pub struct Asker {
    pub engine: Arc<Engine>,
    pub catalog: Arc<Catalog>,
    /// Whose turn the runs take.
    pub caller: CallerId,
    /// What their results are charged to.
    pub share: Share,
}

/// What came of asking.
pub struct Asked<Json = Value> {
    pub answer: Json,
    pub view: Json,
    /// This and the control are absent when the sandbox stopped the run.
    pub result: Option<Json>,
    pub control: Option<Control<Json>>,
}

/// The answer of a run that the sandbox stopped.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NoAnswer<'a> {
    evaluation_status: &'a str,
    message: &'a str,
}

impl Engine {
    /// Starts the sandboxes' threads.
    pub fn start(settings: Arc<Settings>) -> anyhow::Result<Self> {
        let meanings = Meanings::new(&settings)?;
        let runner = Runner::start(settings.limits.sandboxes, settings.limits.waiting_runs)?;
        Ok(Self { settings, meanings, runner })
    }
}

impl Asker {
    pub fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    /// The same, with its results charged to another share.
    pub fn with_share(&self, share: Share) -> Self {
        Self { engine: self.engine.clone(), catalog: self.catalog.clone(), caller: self.caller, share }
    }

    /// Runs a producer. Its control has the schema `control_schema`.
    pub async fn ask(&self, producer: &str, request: Value, control_schema: &'static str) -> Result<Asked> {
        let finish = move |ran| match ran {
            Ran::Finished(run) => Asked::finished(run.into_reply(control_schema)),
            Ran::Stopped { status, message } => Asked::stopped(status, &message, |json| json),
        };
        self.run_and(self.warm_job(producer, request)?, finish).await
    }

    /// The same for a reply that is only passed on, which `finish` writes.
    pub async fn ask_and<T: Send + 'static>(
        &self,
        producer: &str,
        request: Value,
        finish: impl FnOnce(Asked<Canonical>) -> T + Send + 'static,
    ) -> Result<T> {
        let finish = move |ran| match ran {
            Ran::Finished(run) => finish(Asked::finished(run.into_written_reply(Control::REPLAY))),
            Ran::Stopped { status, message } => finish(Asked::stopped(status, &message, |json| Canonical::of(&json))),
        };
        self.run_and(self.warm_job(producer, request)?, finish).await
    }

    /// Waits for the caller's turn, and does work that blocks on a sandbox's thread.
    pub async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.engine.runner.run(self.caller, work).await?
    }

    fn warm_job(&self, producer: &str, request: Value) -> Result<Job> {
        Ok(self.catalog.job(producer, request, &self.settings().limits)?.warm())
    }

    async fn run(&self, job: Job) -> Result<Ran> {
        self.run_and(job, |ran| ran).await
    }

    /// `finish` gets the outcome on the thread that made it, where it is still in the processor's cache. A result that
    /// the budget has no room for is dropped.
    async fn run_and<T: Send + 'static>(&self, job: Job, finish: impl FnOnce(Ran) -> T + Send + 'static) -> Result<T> {
        let share = self.share.clone();
        let work = move |cancel: &Cancel| {
            let ran = job.run(cancel)?;
            if let Ran::Finished(run) = &ran {
                share.grow(run.parsed_size)?;
            }
            Ok(finish(ran))
        };
        self.in_turn(work).await
    }
}

impl<Json> Asked<Json> {
    fn finished((response, control): (Response<Json>, Control<Json>)) -> Self {
        Self { answer: response.answer, view: response.view, result: Some(response.result), control: Some(control) }
    }

    fn stopped(status: &str, message: &str, convert: fn(Value) -> Json) -> Self {
        let verdict = format!("No answer was computed ({status}).");
        let view = json::to_value(&View::new().verdict(verdict, Mark::Unknown).notice(status, message));
        let answer = json::to_value(&NoAnswer { evaluation_status: status, message });
        Self { answer: convert(answer), view: convert(view), result: None, control: None }
    }
}
