//! The hashes that pin one run, and the control that carries them from an ask to a prepare.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{canonical, write};
use crate::{Digest, PinnedPackage};

/// Everything that a producer gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub result: Value,
    pub answer: Value,
    pub view: Value,
}

/// Pass it on unchanged: it lets the server check that a second run gives the same answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Control {
    pub schema_version: String,
    pub producer: String,
    #[schemars(extend("type" = "object"))]
    pub request: Value,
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

impl Control {
    pub const REPLAY: &str = "law.answers.replay-control/0.1";
    pub const PRODUCER: &str = "law.answers.producer-control/0.2";
}

impl Checks {
    /// The checks of a run, and its `responseHash`.
    pub fn of(request: &Value, plugin: Digest, program_hash: Digest, response: &Response) -> (Self, Digest) {
        let answer = canonical(&response.answer);
        let result = canonical(&response.result);
        let view = canonical(&response.view);
        let checks = Self {
            case_hash: Digest::of(canonical(request)),
            code_hash: plugin,
            program_hash,
            result_hash: Digest::of(&result),
            rust_code_hash: plugin,
        };
        // The RFC 8785 bytes of {answer, result, view}, without writing the result twice.
        (checks, Digest::of_parts(&[b"{\"answer\":", &answer, b",\"result\":", &result, b",\"view\":", &view, b"}"]))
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
