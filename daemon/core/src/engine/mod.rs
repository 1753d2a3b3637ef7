//! Computing: asking a producer, and running a claimed calculation again. It needs no store.

mod replay;
mod runner;
mod turns;

use std::sync::Arc;

use answerd_api::{CallerId, Result};
use answerd_document::{Control, json};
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
pub struct Asked {
    pub answer: Value,
    pub view: Value,
    /// This and the control are absent when the sandbox stopped the run.
    pub result: Option<Value>,
    pub control: Option<Control>,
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
        self.ask_and(producer, request, control_schema, |asked| asked).await
    }

    /// The same, and `finish` gets the outcome on the thread that made it, where it is still in the processor's cache.
    pub async fn ask_and<T: Send + 'static>(
        &self,
        producer: &str,
        request: Value,
        control_schema: &'static str,
        finish: impl FnOnce(Asked) -> T + Send + 'static,
    ) -> Result<T> {
        let job = self.catalog.job(producer, request, &self.settings().limits)?.warm();
        let share = self.share.clone();
        self.in_turn(move |cancel| Ok(finish(Asked::new(run_within(&share, job, cancel)?, control_schema)))).await
    }

    /// Waits for the caller's turn, and does work that blocks on a sandbox's thread.
    pub async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.engine.runner.run(self.caller, work).await?
    }

    async fn run(&self, job: Job) -> Result<Ran> {
        let share = self.share.clone();
        self.in_turn(move |cancel| run_within(&share, job, cancel)).await
    }
}

impl Asked {
    fn new(ran: Ran, control_schema: &str) -> Self {
        match ran {
            Ran::Finished(run) => {
                let (response, control) = run.into_reply(control_schema);
                let result = Some(response.result);
                Self { answer: response.answer, view: response.view, result, control: Some(control) }
            }
            Ran::Stopped { status, message } => {
                let verdict = format!("No answer was computed ({status}).");
                let view = View::new().verdict(verdict, Mark::Unknown).notice(status, &message);
                let answer = NoAnswer { evaluation_status: status, message: &message };
                Self { answer: json::to_value(&answer), view: json::to_value(&view), result: None, control: None }
            }
        }
    }
}

/// Runs a job. A result that the budget has no room for is dropped.
fn run_within(share: &Share, job: Job, cancel: &Cancel) -> Result<Ran> {
    let ran = job.run(cancel)?;
    if let Ran::Finished(run) = &ran {
        share.grow(run.parsed_size)?;
    }
    Ok(ran)
}
