//! Running claimed calculations again, and comparing each with its control.

use answerd_api::log::Pins;
use answerd_api::{Code, Error, Mismatch, Result, Scope};
use answerd_document::{Calculation, Checks, Control, Difference, Digest, json};
use serde_json::Value;

use super::Asker;
use crate::catalog::{Job, Ran};

/// One calculation as a caller claims it.
pub struct Claim {
    pub id: String,
    pub label: String,
    pub producer: String,
    pub request: Value,
    pub control: Control,
    /// Where it stands in the arguments.
    pub path: String,
}

/// Calculations that this daemon has computed itself. Nothing else can be frozen as a document.
#[non_exhaustive]
pub struct Replayed {
    pub calculations: Vec<Calculation>,
    pub pins: Pins,
    /// About how many bytes they take as JSON.
    pub size: usize,
}

impl Asker {
    /// Runs each claim again. One difference refuses them all, and the error lists every difference.
    pub async fn replay(&self, claims: Vec<Claim>) -> Result<Replayed> {
        let mut jobs = Vec::new();
        let mut mismatches = Vec::new();
        for mut claim in claims {
            let job = self.job_for(&mut claim)?;
            mismatches.extend(claim.mismatches_before_running(&job));
            jobs.push((claim, job));
        }
        refuse_any(&mismatches)?;

        let mut replayed = Replayed { calculations: Vec::new(), pins: Pins::default(), size: 0 };
        for (claim, job) in jobs {
            let run = match self.run(job).await.map_err(|error| claim.in_request(error))? {
                Ran::Finished(run) => run,
                Ran::Stopped { status, .. } => {
                    mismatches.push(claim.mismatch("evaluationStatus", "a finished run", status));
                    continue;
                }
            };
            let claimed = (claim.control.checks, claim.control.response_hash);
            let mut found: Vec<_> =
                claim.mismatches(Checks::differences(claimed, (run.checks, run.response_hash))).collect();
            // Copied into the control, the true hashes would get an answer from a daemon that withholds asking.
            if self.settings().withhold.check_tool(&claim.producer, Some(Scope::Ask)).is_err() {
                for mismatch in &mut found {
                    mismatch.actual = "withheld".into();
                }
            }
            mismatches.extend(found);

            replayed.size += run.size;
            self.settings().limits.check_document(replayed.size)?;
            replayed.calculations.push(run.freeze(claim.id, claim.label, &mut replayed.pins));
        }
        refuse_any(&mismatches)?;
        Ok(replayed)
    }

    /// Runs a request again, for a caller who knows only the hash of its response.
    pub async fn repeat(&self, producer: &str, request: Value, response_hash: Digest) -> Result<Replayed> {
        let id = "1";
        let mismatch = |actual: String| {
            let expected = response_hash.to_string();
            refusal(vec![Mismatch { id: id.to_owned(), check: "responseHash".to_owned(), expected, actual }])
        };
        let run = match self.run(self.catalog.job(producer, request, &self.settings().limits)?).await? {
            Ran::Finished(run) if run.response_hash == response_hash => run,
            Ran::Finished(run) => return Err(mismatch(run.response_hash.to_string())),
            Ran::Stopped { status, .. } => return Err(mismatch(status.to_owned())),
        };

        let size = run.size;
        self.settings().limits.check_document(size)?;
        let mut pins = Pins::default();
        let calculation = run.freeze(id.to_owned(), String::new(), &mut pins);
        Ok(Replayed { calculations: vec![calculation], pins, size })
    }

    /// Takes the claim's request into a job, and brings the control's copy of it into the same form.
    fn job_for(&self, claim: &mut Claim) -> Result<Job> {
        let limits = &self.settings().limits;
        let producer = self.catalog.producer(&claim.producer).map_err(|error| error.at(&claim.path))?;
        self.settings().withhold.check_name(&claim.producer)?;

        let request = claim.request.take();
        let job = self.catalog.job(&claim.producer, request, limits).map_err(|error| claim.in_request(error))?;
        if json::canonical(&claim.control.request) != job.request.bytes() {
            // A copy that is not even a valid request is just another difference.
            let _ = producer.normalize(&mut claim.control.request, limits);
        }
        Ok(job)
    }
}

impl Claim {
    /// The differences that need no run, and would often make it fail with a less telling error.
    fn mismatches_before_running(&self, job: &Job) -> Vec<Mismatch> {
        let case_hash = Digest::of(job.request.bytes());
        let hash_of_copy = Digest::of(json::canonical(&self.control.request));
        let mut mismatches = Vec::new();
        if hash_of_copy != case_hash {
            mismatches.push(self.mismatch("request", hash_of_copy, case_hash));
        }
        if self.control.producer != job.producer {
            mismatches.push(self.mismatch("producer", &self.control.producer, &job.producer));
        }

        let Control { checks: claimed, response_hash, .. } = self.control;
        let known = Checks {
            case_hash,
            code_hash: job.plugin.hash,
            program_hash: job.program_hash(),
            rust_code_hash: job.plugin.hash,
            result_hash: claimed.result_hash,
        };
        mismatches.extend(self.mismatches(Checks::differences((claimed, response_hash), (known, response_hash))));
        mismatches
    }

    fn mismatches(&self, differences: Vec<Difference>) -> impl Iterator<Item = Mismatch> {
        differences.into_iter().map(|Difference { check, expected, actual }| self.mismatch(check, expected, actual))
    }

    fn mismatch(&self, check: &str, expected: impl ToString, actual: impl ToString) -> Mismatch {
        Mismatch {
            id: self.id.clone(),
            check: check.to_owned(),
            expected: expected.to_string(),
            actual: actual.to_string(),
        }
    }

    /// Places an error in this claim's request, unless it is the system's fault.
    fn in_request(&self, error: Error) -> Error {
        if error.is_systems() { error } else { error.within(format!("{}.request", self.path)) }
    }
}

fn refuse_any(mismatches: &[Mismatch]) -> Result<()> {
    if mismatches.is_empty() { Ok(()) } else { Err(refusal(mismatches.to_vec())) }
}

fn refusal(mismatches: Vec<Mismatch>) -> Error {
    let named: Vec<_> = mismatches.iter().map(|mismatch| format!("{} of {:?}", mismatch.check, mismatch.id)).collect();
    let message = format!(
        "a second run does not match the control: {}. Nothing was stored; ask again and use the new control",
        named.join(", ")
    );
    Error::new(Code::ReplayMismatch, message).with(|details| details.mismatches = mismatches)
}
