//! The hashes that pin one run, and the control that carries them from an ask to a prepare.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{Canonical, write};
use crate::{Digest, PinnedPackage};

/// Everything that a producer gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Response<Json = Value> {
    pub result: Json,
    pub answer: Json,
    pub view: Json,
}

/// Pass it on unchanged: it lets the server check that a second run gives the same answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Control<Json = Value> {
    pub schema_version: String,
    pub producer: String,
    #[schemars(extend("type" = "object"))]
    pub request: Json,
    pub checks: Checks,
    pub response_hash: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Checks {
    pub case_hash: Digest,
    pub code_hash: Digest,
    pub program_hash: Digest,
    pub result_hash: Digest,
    pub rust_code_hash: Digest,
}

/// One check on which a claim and a run disagree.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub check: &'static str,
    pub expected: Digest,
    pub actual: Digest,
}

impl Response {
    pub fn canonical(&self) -> Response<Canonical> {
        let Self { result, answer, view } = self;
        Response { result: Canonical::of(result), answer: Canonical::of(answer), view: Canonical::of(view) }
    }
}

impl Control {
    pub const REPLAY: &str = "law.answers.replay-control/0.1";
    pub const PRODUCER: &str = "law.answers.producer-control/0.2";
}

impl Checks {
    /// The checks of a run, and its `responseHash`.
    pub fn of(request: &Value, plugin: Digest, program_hash: Digest, response: &Response) -> (Self, Digest) {
        Self::of_canonical(&Canonical::of(request), plugin, program_hash, &response.canonical())
    }

    pub fn of_canonical(
        request: &Canonical,
        plugin: Digest,
        program_hash: Digest,
        response: &Response<Canonical>,
    ) -> (Self, Digest) {
        let [answer, result, view] = [&response.answer, &response.result, &response.view].map(Canonical::bytes);
        let checks = Self {
            case_hash: Digest::of(request.bytes()),
            code_hash: plugin,
            program_hash,
            result_hash: Digest::of(result),
            rust_code_hash: plugin,
        };
        // The RFC 8785 bytes of {answer, result, view}, without writing the result twice.
        (checks, Digest::of_parts(&[b"{\"answer\":", answer, b",\"result\":", result, b",\"view\":", view, b"}"]))
    }

    /// Covers a package and then its dependencies, in the order in which they are loaded.
    pub fn program_hash(packages: &[PinnedPackage]) -> Digest {
        Digest::of(write(&packages.iter().map(|package| package.files.digest()).collect::<Vec<_>>()))
    }

    /// Compares two pairs of checks and `responseHash`.
    pub fn differences(expected: (Self, Digest), actual: (Self, Digest)) -> Vec<Difference> {
        let named = |(checks, response): (Self, Digest)| {
            [
                ("caseHash", checks.case_hash),
                ("codeHash", checks.code_hash),
                ("programHash", checks.program_hash),
                ("resultHash", checks.result_hash),
                ("rustCodeHash", checks.rust_code_hash),
                ("responseHash", response),
            ]
        };
        let pairs = named(expected).into_iter().zip(named(actual));
        let pairs = pairs.map(|((check, expected), (_, actual))| Difference { check, expected, actual });
        pairs.filter(|pair| pair.expected != pair.actual).collect()
    }
}
