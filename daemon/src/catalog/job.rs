//! From a producer's id and a request to a run, and from a run to its hashes.

use std::sync::Arc;

use answerd_document::{Calculation, Checks, Control, Digest, PinnedPackage, PinnedPlugin, Response, json};
use answerd_plugin::abi::{RESOURCE_LIMIT, RUNTIME_ERROR};
use answerd_sandbox::{Cancel, Outcome, Program, Stop};
use answerd_storage::Pins;
use serde_json::Value;

use super::{Catalog, Producer};
use crate::config::Limits;
use crate::error::{Code, Error, Result};

/// A checked request, and the program that will answer it.
pub struct Job {
    pub producer: String,
    /// In the form that `caseHash` covers.
    pub request: Value,
    pub plugin: PinnedPlugin,
    pub program_hash: Digest,
    packages: Arc<[PinnedPackage]>,
    package_hashes: Vec<Digest>,
    program: Program,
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
    pub checks: Checks,
    pub response_hash: Digest,
    pub fuel: u64,
    pub memory: usize,
    /// About how many bytes its response takes.
    pub size: usize,
}

impl Catalog {
    pub fn producer(&self, id: &str) -> Result<&Producer> {
        let unknown = || Error::invalid(format!("there is no producer {id:?}; law_answer_capabilities lists them"));
        self.producers.get(id).ok_or_else(|| unknown().suggest(id, self.producers.keys().map(String::as_str)))
    }

    pub fn job(&self, id: &str, mut request: Value, limits: &Limits) -> Result<Job> {
        let producer = self.producer(id)?;
        if producer.plugins.is_empty() {
            return Err(Error::invalid(format!(
                "{id} is declared_only: its plugin gives a schema and nothing that runs"
            )));
        }
        producer.normalize(&mut request, limits)?;
        let (plugin, program, packages, package_hashes, program_hash) = match &producer.info.package_at {
            None => (
                &producer.plugins[0],
                producer.plugins[0].bare(),
                Arc::default(),
                Vec::new(),
                Checks::program_hash(&[]),
            ),
            Some(pointer) => {
                let at = |error: Error| error.at(pointer.trim_start_matches('/').replace('/', "."));
                let reference = request
                    .pointer(pointer)
                    .and_then(Value::as_str)
                    .ok_or_else(|| at(Error::invalid("name a package")))?;
                let package = self.package(reference).map_err(at)?;
                if producer.plugins.iter().all(|plugin| plugin.digest() != package.plugin.digest()) {
                    let plugin = &package.plugin.manifest().name;
                    return Err(at(Error::invalid(format!(
                        "{reference} belongs to the plugin {plugin}, which does not run {id}"
                    ))));
                }
                let loaded = package
                    .loaded
                    .as_ref()
                    .map_err(|why| at(Error::new(Code::CorpusEmpty, format!("{reference} is not ready: {why}"))))?;
                (
                    &package.plugin,
                    loaded.program.clone(),
                    loaded.pins.clone(),
                    loaded.hashes.clone(),
                    loaded.program_hash,
                )
            }
        };
        Ok(Job {
            producer: id.to_owned(),
            request,
            plugin: plugin.pin(),
            program_hash,
            packages,
            package_hashes,
            program,
        })
    }
}

impl Producer {
    /// Brings a request into the form that `caseHash` covers, or refuses it.
    pub fn normalize(&self, request: &mut Value, limits: &Limits) -> Result<()> {
        request.as_object_mut().map(|fields| fields.remove("proof"));
        self.schema.accept(request)?;
        if json::depth(request) > limits.request_depth {
            return Err(json::JsonError::TooDeep(limits.request_depth).into());
        } else if json::canonical(request).len() as u64 > limits.request.0 {
            return Err(Error::too_large("the request", limits.request.0));
        }
        Ok(())
    }
}

impl Job {
    /// Blocks while it runs.
    pub fn run(self, cancel: &Cancel) -> Result<Ran> {
        let run = self.program.run(&self.producer, &self.request, cancel);
        match run.outcome {
            Outcome::Answered(response) => {
                let (checks, response_hash) = Checks::of(&self.request, self.plugin.hash, self.program_hash, &response);
                Ok(Ran::Finished(Box::new(Executed {
                    job: self,
                    response,
                    checks,
                    response_hash,
                    fuel: run.fuel,
                    memory: run.memory,
                    size: run.size,
                })))
            }
            Outcome::Refused(refusal) => Err(refusal.into()),
            Outcome::Stopped(Stop::Limit(message)) => Ok(Ran::Stopped { status: RESOURCE_LIMIT, message }),
            Outcome::Stopped(Stop::Fault(message)) => Ok(Ran::Stopped { status: RUNTIME_ERROR, message }),
            Outcome::Stopped(Stop::Host(cause)) => Err(Error::host_trouble(&cause)),
            Outcome::Stopped(Stop::Timeout(limit)) => Err(Error::timeout(limit)),
            Outcome::Stopped(Stop::Cancelled) => Err(Error::overloaded()),
        }
    }
}

impl Executed {
    pub fn response(&self) -> &Response {
        &self.response
    }

    pub fn into_reply(self, schema_version: &str) -> (Response, Control) {
        let Job { producer, request, .. } = self.job;
        (
            self.response,
            Control {
                schema_version: schema_version.to_owned(),
                producer,
                request,
                checks: self.checks,
                response_hash: self.response_hash,
            },
        )
    }

    /// Adds what it needs to `pins`.
    pub fn freeze(self, id: String, label: String, pins: &mut Pins) -> Calculation {
        let (Job { producer, request, plugin, packages, package_hashes, .. }, Response { result, answer, view }) =
            (self.job, self.response);
        for (known, new) in [(&mut pins.plugins, vec![plugin.hash]), (&mut pins.packages, package_hashes)] {
            known.extend(new);
            known.sort();
            known.dedup();
        }
        Calculation {
            id,
            label,
            producer,
            request,
            result,
            answer,
            view,
            checks: self.checks,
            response_hash: self.response_hash,
            plugin,
            packages: packages.to_vec(),
        }
    }
}
