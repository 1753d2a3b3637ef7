//! A plugin with its package loaded: a pure function from a request to a response.

use std::sync::{Arc, Mutex};

use answerd_document::json::Canonical;
use answerd_document::{Response, json};
use answerd_plugin::Refusal;
use answerd_plugin::abi::RunOutput;
use answerd_plugin::form::{Form, Wanted};
use answerd_plugin::view::View;
use serde::Deserialize;
use serde_json::Value;

use crate::imports::{FORMS, LOAD, RUN};
use crate::plugin::read_output;
use crate::session::{Files, Session, Snapshot};
use crate::warm::WarmStarts;
use crate::{Cancel, Plugin, Stop};

/// In bytes. A host keeps the lists of forms, so they have a tighter limit than other replies.
const LONGEST_FORMS: usize = 4 << 20;

#[derive(Clone)]
pub struct Program {
    plugin: Plugin,
    files: Files,
    start: Start,
    warm: Arc<WarmStarts>,
    is_silent: bool,
}

#[derive(Clone)]
pub(crate) enum Start {
    Bare,
    /// Without snapshots, each run loads `input` again.
    Loaded {
        input: Arc<[u8]>,
        snapshots: Option<Arc<[Snapshot]>>,
    },
    /// The instance that has loaded `input` takes the first run, which cannot be cancelled. Later ones load again.
    Waiting {
        input: Arc<[u8]>,
        session: Arc<Mutex<Option<Session>>>,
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
    /// About how many bytes its outcome takes in memory.
    pub parsed_size: u64,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Answered(Response),
    Refused(Refusal),
    Stopped(Stop),
}

impl Program {
    pub(crate) fn new(plugin: &Plugin, files: Files, start: Start) -> Self {
        Self { plugin: plugin.clone(), files, start, warm: Arc::default(), is_silent: false }
    }

    /// The same, and the sandbox's listener hears nothing of its runs.
    pub fn silent(self) -> Self {
        Self { is_silent: true, ..self }
    }

    /// Runs a producer in a fresh instance.
    pub fn run(&self, producer: &str, request: &Value, cancel: &Cancel) -> Run {
        self.run_canonical(producer, &Canonical::of(request), cancel)
    }

    pub fn run_canonical(&self, producer: &str, request: &Canonical, cancel: &Cancel) -> Run {
        self.run_in(self.fresh(cancel), producer, request)
    }

    /// The same, but the instance may start where the plugin's warm-up for this request has left off. That changes no
    /// result unless the plugin is at fault, so whatever is signed must come from [`run`](Self::run).
    pub fn run_warm(&self, producer: &str, request: &Canonical, cancel: &Cancel) -> Run {
        let session = match self.warmed_for(producer, request, cancel) {
            Some(snapshots) => Session::restore(&self.plugin.compiler, &snapshots, self.files.clone(), cancel),
            None => self.fresh(cancel),
        };
        self.run_in(session, producer, request)
    }

    fn warmed_for(&self, producer: &str, request: &Canonical, cancel: &Cancel) -> Option<Arc<[Snapshot]>> {
        let warm_up = self.plugin.code().ok()?.warm_up.as_ref()?.request_before(producer, &request.to_value())?;
        self.warm.after(&warm_up, || {
            let mut session = self.fresh(cancel).ok()?;
            session.silence();
            let output = session.step(RUN, run_input(producer, &warm_up)).ok()?;
            matches!(interpret(&output), Ok(Outcome::Answered(_))).then(|| session.snapshot())?
        })
    }

    fn run_in(&self, session: Result<Session, Stop>, producer: &str, request: &Canonical) -> Run {
        let mut session = match session {
            Ok(session) => session,
            Err(stop) => return Run { outcome: Outcome::Stopped(stop), fuel: 0, memory: 0, size: 0, parsed_size: 0 },
        };
        if self.is_silent {
            session.silence();
        }
        let output = session.step(RUN, run_input(producer, request));
        let (fuel, memory) = session.usage();
        drop(session);

        let written = output.as_deref().unwrap_or_default();
        let size = written.len();
        let parsed_size = json::parsed_size(written);
        let outcome = output.and_then(|bytes| interpret(&bytes)).unwrap_or_else(Outcome::Stopped);
        Run { outcome, fuel, memory, size, parsed_size }
    }

    /// Asks for forms in a fresh instance. A plugin that does not export the step has none.
    pub fn forms(&self, wanted: &Wanted, cancel: &Cancel) -> Result<Vec<Form>, Stop> {
        if self.plugin.code()?.module.get_export(FORMS).is_none() {
            return Ok(Vec::new());
        }
        let output = self.fresh(cancel)?.step(FORMS, json::write(wanted))?;
        if output.len() > LONGEST_FORMS {
            return Err(Stop::Limit(format!("the plugin's forms are over {LONGEST_FORMS} bytes")));
        }
        read_output(&output)
    }

    fn fresh(&self, cancel: &Cancel) -> Result<Session, Stop> {
        let compiler = &self.plugin.compiler;
        let code = self.plugin.code()?;
        let files = self.files.clone();
        if let Start::Waiting { session, .. } = &self.start
            && let Some(session) = session.lock().expect("not poisoned").take()
        {
            return Ok(session);
        }

        match &self.start {
            Start::Bare => Session::start(compiler, code, files, cancel),
            Start::Loaded { snapshots: Some(snapshots), .. } => Session::restore(compiler, snapshots, files, cancel),
            Start::Loaded { input, snapshots: None } | Start::Waiting { input, .. } => {
                let mut session = Session::start(compiler, code, files, cancel)?;
                session.step(LOAD, input.to_vec())?;
                Ok(session)
            }
        }
    }
}

fn run_input(producer: &str, request: &Canonical) -> Vec<u8> {
    let producer = json::canonical(&producer.into());
    [&b"{\"producer\":"[..], &producer, b",\"request\":", request.bytes(), b"}"].concat()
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

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use answerd_document::archive::Archive;

    use super::*;
    use crate::{Limits, Loading, PackageFiles, Sandbox};

    const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

    fn read(path: &str) -> Vec<u8> {
        fs::read(Path::new(CHECKOUT).join(path)).unwrap()
    }

    fn plugin(path: &str) -> Plugin {
        Sandbox::new(Limits::default(), 1, None).unwrap().plugin(&read(path)).unwrap()
    }

    #[track_caller]
    fn assert_snapshot_changes_nothing(program: &Program, request: &Value) {
        let Start::Loaded { input, snapshots: Some(_) } = program.start.clone() else { panic!("it has no snapshot") };
        let reloading = Program { start: Start::Loaded { input, snapshots: None }, ..program.clone() };

        let [with, without] = [program, &reloading].map(|it| it.run("law_ask", request, &Cancel::default()).outcome);
        assert!(matches!(with, Outcome::Answered(_)), "{with:?}");
        assert_eq!(with, without);

        let runs = [(); 4].map(|()| program.run_warm("law_ask", &Canonical::of(request), &Cancel::default()));
        assert!(runs.iter().all(|run| run.outcome == without));
        let has_warm_up = program.plugin.code().unwrap().warm_up.is_some();
        assert_eq!(runs[3].fuel < reloading.run("law_ask", request, &Cancel::default()).fuel, has_warm_up);
    }

    #[test]
    fn a_snapshot_of_a_plugin_gives_the_bytes_of_a_run_without_one() {
        let entries = fs::read_dir(Path::new(CHECKOUT).join("corpus/kz-labour-code")).unwrap().map(Result::unwrap);
        let files = entries.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap().into()));

        let Ok(Loading::Ready(_, program)) = plugin("plugins/dist/law.wasm").load(&[&files.collect()]) else {
            panic!("the package did not load")
        };
        assert_snapshot_changes_nothing(&program, &serde_json::from_slice(&read("daemon/demo-question.json")).unwrap());
    }

    #[test]
    #[ignore = "needs the Arxo wheels"]
    fn a_snapshot_of_a_plugin_and_its_library_gives_the_bytes_of_a_run_without_one() {
        let folder = std::env::var("ARXO_WHEELS").expect("ARXO_WHEELS names the folder of the wheels");
        let mut wheels: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        wheels.sort();
        let unpack = |wheel| -> PackageFiles {
            let files = Archive::from_zip(&fs::read(wheel).unwrap(), 1 << 30).unwrap().into_files();
            files.into_iter().map(|(name, bytes)| (name, bytes.into())).collect()
        };
        let engine = unpack(wheels.remove(0));
        let cases = read("../shared/arxo/cases.jsonl");
        let cases: Vec<Value> = serde_json::Deserializer::from_slice(&cases).into_iter().map(Result::unwrap).collect();

        let plugin = plugin("plugins/dist/arxo.wasm");
        for canon in wheels {
            let Ok(Loading::Ready(info, program)) = plugin.load(&[&unpack(canon), &engine]) else {
                panic!("a canon did not load")
            };
            let requests = cases.iter().map(|case| &case["request"]);
            for request in
                requests.filter(|it| it["package"].as_str().is_some_and(|name| info.answers_to(name))).take(3)
            {
                assert_snapshot_changes_nothing(&program, request);
            }
        }
    }
}
