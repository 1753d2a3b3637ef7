//! From a producer's id and a request to a run, and from a run to its hashes.

use answerd_api::log::Pins;
use answerd_api::{Code, Error, Result};
use answerd_document::json::Canonical;
use answerd_document::{Calculation, Checks, Control, Digest, PinnedPlugin, Response, json};
use answerd_plugin::abi::{RESOURCE_LIMIT, RUNTIME_ERROR};
use answerd_sandbox::{Cancel, Outcome, Plugin, Stop};
use serde_json::Value;

use super::{Catalog, Loaded, Producer, host_trouble};
use crate::settings::Limits;

/// A checked request, and the program that will answer it.
pub struct Job {
    pub producer: String,
    /// What `caseHash` covers. A job may wait long, and this takes far less memory than a value.
    pub request: Canonical,
    pub plugin: PinnedPlugin,
    loaded: Loaded,
    may_start_warm: bool,
}

pub enum Ran {
    Finished(Box<Executed>),
    /// The sandbox stopped it, so there is nothing to freeze.
    Stopped {
        status: &'static str,
        message: String,
    },
}

/// Only the sandbox's own run makes one of these, and only one of these can become part of a document.
pub struct Executed {
    job: Job,
    response: Response,
    written: Response<Canonical>,
    pub checks: Checks,
    pub response_hash: Digest,
    pub fuel: u64,
    pub memory: usize,
    /// About how many bytes its response takes as JSON.
    pub size: usize,
    /// About how many it takes in memory.
    pub parsed_size: u64,
}

impl Catalog {
    /// Checks a request, and picks the plugin and the package that answer it.
    pub fn job(&self, id: &str, mut request: Value, limits: &Limits) -> Result<Job> {
        let producer = self.producer(id)?;
        let Some(first_plugin) = producer.plugins.first() else {
            return Err(Error::invalid(format!(
                "{id} is declared_only: its plugin gives a schema and nothing that runs"
            )));
        };
        let normal = producer.normalize(&mut request, limits)?;

        let (plugin, loaded) = match &producer.info.package_at {
            None => (first_plugin, Loaded::new(first_plugin.bare(), Vec::new())),
            Some(pointer) => {
                let found = self.program_for(producer, request.pointer(pointer));
                found.map_err(|error| error.at(pointer.trim_start_matches('/').replace('/', ".")))?
            }
        };
        Ok(Job { producer: id.to_owned(), request: normal, plugin: plugin.pin(), loaded, may_start_warm: false })
    }

    /// The plugin and the program of the package that a request names.
    fn program_for(&self, producer: &Producer, named: Option<&Value>) -> Result<(&Plugin, Loaded)> {
        let reference = named.and_then(Value::as_str).ok_or_else(|| Error::invalid("name a package"))?;
        let package = self.package(reference)?;
        if producer.plugins.iter().all(|plugin| plugin.digest() != package.plugin.digest()) {
            let plugin = package.plugin_name();
            let message =
                format!("{reference} belongs to the plugin {plugin}, which does not run {}", producer.info.id);
            return Err(Error::invalid(message));
        }

        match &package.loaded {
            Ok(loaded) => Ok((&package.plugin, loaded.clone())),
            Err(problem) => Err(Error::new(Code::CorpusEmpty, format!("{reference} is not ready: {problem}"))),
        }
    }
}

impl Producer {
    /// Brings a request into the form that `caseHash` covers, or refuses it.
    pub fn normalize(&self, request: &mut Value, limits: &Limits) -> Result<Canonical> {
        if let Some(fields) = request.as_object_mut() {
            fields.remove("proof");
        }
        self.schema.accept(request)?;

        if json::depth(request) > limits.request_depth {
            return Err(json::JsonError::TooDeep(limits.request_depth).into());
        }
        let normal = Canonical::of(request);
        if normal.bytes().len() as u64 > limits.request.0 {
            return Err(Error::too_large("the request", limits.request.0));
        }
        Ok(normal)
    }
}

impl Job {
    pub fn program_hash(&self) -> Digest {
        self.loaded.program_hash
    }

    /// Hides what the plugin prints.
    pub fn silent(mut self) -> Self {
        self.loaded.program = self.loaded.program.silent();
        self
    }

    /// Allows a warm start, for an answer that is only shown. A verifier starts cold, and so must a run that is frozen.
    pub fn warm(self) -> Self {
        Self { may_start_warm: true, ..self }
    }

    /// Runs it in a fresh instance, and blocks meanwhile.
    pub fn run(self, cancel: &Cancel) -> Result<Ran> {
        let run = if self.may_start_warm {
            self.loaded.program.run_warm(&self.producer, &self.request, cancel)
        } else {
            self.loaded.program.run_canonical(&self.producer, &self.request, cancel)
        };
        let response = match run.outcome {
            Outcome::Answered(response) => response,
            Outcome::Refused(refusal) => return Err(refusal.into()),
            Outcome::Stopped(stop) => return stopped(stop),
        };

        let written = response.canonical();
        let (checks, response_hash) =
            Checks::of_canonical(&self.request, self.plugin.hash, self.program_hash(), &written);
        Ok(Ran::Finished(Box::new(Executed {
            job: self,
            response,
            written,
            checks,
            response_hash,
            fuel: run.fuel,
            memory: run.memory,
            size: run.size,
            parsed_size: run.parsed_size,
        })))
    }
}

/// What the plugin itself brought about is a status of the answer. All else fails the call.
fn stopped(stop: Stop) -> Result<Ran> {
    match stop {
        Stop::Limit(message) => Ok(Ran::Stopped { status: RESOURCE_LIMIT, message }),
        Stop::Fault(message) => Ok(Ran::Stopped { status: RUNTIME_ERROR, message }),
        Stop::Host(cause) => Err(host_trouble(&cause)),
        Stop::Timeout(limit) => Err(Error::timeout(limit)),
        Stop::Cancelled => Err(Error::overloaded()),
    }
}

impl Executed {
    pub fn response(&self) -> &Response {
        &self.response
    }

    /// The response, and a control of this schema with which it can be prepared.
    pub fn into_reply(self, schema_version: &str) -> (Response, Control) {
        let control = self.control(schema_version, self.job.request.to_value());
        (self.response, control)
    }

    /// The same as text, for a reply that is only passed on.
    pub fn into_written_reply(self, schema_version: &str) -> (Response<Canonical>, Control<Canonical>) {
        let control = self.control(schema_version, self.job.request.clone());
        (self.written, control)
    }

    fn control<Json>(&self, schema_version: &str, request: Json) -> Control<Json> {
        Control {
            schema_version: schema_version.to_owned(),
            producer: self.job.producer.clone(),
            request,
            checks: self.checks,
            response_hash: self.response_hash,
        }
    }

    /// Makes it part of a document, and adds the artifacts that it needs to `pins`.
    pub fn freeze(self, id: String, label: String, pins: &mut Pins) -> Calculation {
        let Job { producer, request, plugin, loaded, .. } = self.job;
        add_sorted(&mut pins.plugins, &[plugin.hash]);
        add_sorted(&mut pins.packages, &loaded.hashes);

        let Response { result, answer, view } = self.response;
        Calculation {
            id,
            label,
            producer,
            request: request.to_value(),
            result,
            answer,
            view,
            checks: self.checks,
            response_hash: self.response_hash,
            plugin,
            packages: loaded.pins.to_vec(),
        }
    }
}

fn add_sorted(known: &mut Vec<Digest>, new: &[Digest]) {
    known.extend(new);
    known.sort();
    known.dedup();
}
