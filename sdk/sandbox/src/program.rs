//! A plugin with its package loaded: a pure function from a request to a response.

use std::sync::Arc;

use answerd_document::{Response, json};
use answerd_plugin::Refusal;
use answerd_plugin::abi::RunOutput;
use answerd_plugin::view::View;
use serde::Deserialize;
use serde_json::Value;

use crate::imports::{LOAD, RUN};
use crate::plugin::read_output;
use crate::session::{Files, Session, Snapshot};
use crate::{Cancel, Plugin, Stop};

#[derive(Clone)]
pub struct Program {
    plugin: Plugin,
    files: Files,
    start: Start,
}

#[derive(Clone)]
pub(crate) enum Start {
    Bare,
    /// Without snapshots, each run loads `input` again.
    Loaded {
        input: Arc<[u8]>,
        snapshots: Option<Arc<[Snapshot]>>,
    },
}

#[derive(Debug)]
pub struct Run {
    pub outcome: Outcome,
    /// Varies with the wasmtime release, so it is in no hash.
    pub fuel: u64,
    /// In bytes, at the end of the run.
    pub memory: usize,
    /// The bytes that it wrote.
    pub size: usize,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Answered(Response),
    Refused(Refusal),
    Stopped(Stop),
}

impl Program {
    pub(crate) fn new(plugin: &Plugin, files: Files, start: Start) -> Self {
        Self { plugin: plugin.clone(), files, start }
    }

    /// The same program with its snapshot dropped. It gives the same bytes, more slowly.
    pub fn without_snapshot(&self) -> Self {
        let mut program = self.clone();
        if let Start::Loaded { snapshots, .. } = &mut program.start {
            *snapshots = None;
        }
        program
    }

    pub fn has_snapshot(&self) -> bool {
        matches!(self.start, Start::Loaded { snapshots: Some(_), .. })
    }

    /// Runs a producer in a fresh instance.
    pub fn run(&self, producer: &str, request: &Value, cancel: &Cancel) -> Run {
        let mut session = match self.fresh(cancel) {
            Ok(session) => session,
            Err(stop) => return Run { outcome: Outcome::Stopped(stop), fuel: 0, memory: 0, size: 0 },
        };
        let (producer, request) = (json::canonical(&producer.into()), json::canonical(request));
        let output = session.step(RUN, [&b"{\"producer\":"[..], &producer, b",\"request\":", &request, b"}"].concat());
        let (fuel, memory) = session.usage();
        drop(session);
        let size = output.as_ref().map_or(0, Vec::len);
        Run { outcome: output.and_then(|bytes| interpret(&bytes)).unwrap_or_else(Outcome::Stopped), fuel, memory, size }
    }

    fn fresh(&self, cancel: &Cancel) -> Result<Session, Stop> {
        let (Plugin { compiler, code, .. }, files) = (&self.plugin, self.files.clone());
        match &self.start {
            Start::Bare => Session::start(compiler, code, files, cancel),
            Start::Loaded { snapshots: Some(snapshots), .. } => Session::restore(compiler, snapshots, files, cancel),
            Start::Loaded { input, snapshots: None } => {
                let mut session = Session::start(compiler, code, files, cancel)?;
                session.step(LOAD, input.to_vec())?;
                Ok(session)
            }
        }
    }
}

fn interpret(output: &[u8]) -> Result<Outcome, Stop> {
    match read_output::<RunOutput>(output)? {
        RunOutput::Refused(refusal) => Ok(Outcome::Refused(refusal)),
        RunOutput::Answered { result, answer, view } => {
            if !answer["evaluationStatus"].is_string() {
                return Err(Stop::fault("the plugin's answer is not an object with an evaluationStatus"));
            }
            let checked = View::deserialize(&view).map_err(|error| error.to_string()).and_then(|view| view.check());
            checked.map_err(|problem| Stop::fault(format!("the plugin's view is malformed: {problem}")))?;
            Ok(Outcome::Answered(Response { result, answer, view }))
        }
    }
}
