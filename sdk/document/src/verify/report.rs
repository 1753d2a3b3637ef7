//! What verification found.

use serde::Serialize;

use crate::{Digest, Document};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The signature covers these bytes, and their hashes agree.
    pub intact: Finding,
    /// A trusted key made the signature.
    pub signer: Finding,
    /// The statement is in the publisher's log.
    pub logged: Finding,
    /// Running each calculation again gave the same response.
    pub re_executed: Finding,
    /// It is neither revoked nor expired.
    pub standing: Finding,
    /// The plugins and packages that the document names.
    pub code: Vec<Code>,
    /// Present only when nothing was found wrong.
    #[serde(skip)]
    pub document: Option<Document>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub outcome: Outcome,
    /// May quote the bundle, so escape it like any text from a stranger.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Ok,
    Failed,
    /// It could not be established either way.
    Unknown,
    /// Revoked or expired.
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Code {
    /// `plugin` or `package`.
    pub kind: &'static str,
    pub name: String,
    pub version: String,
    pub hash: Digest,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Provenance {
    /// Byte for byte what the verifier's own release bundles.
    Bundled,
    Publisher,
    /// The publisher's own, under the name of something that the verifier's release bundles.
    Lookalike,
}

impl Report {
    /// A report with nothing established yet; `why` says so on each line.
    pub fn unchecked(why: &str) -> Self {
        let unknown = Finding::new(Outcome::Unknown, why);
        Self {
            intact: unknown.clone(),
            signer: unknown.clone(),
            logged: unknown.clone(),
            re_executed: unknown.clone(),
            standing: unknown,
            code: Vec::new(),
            document: None,
        }
    }

    /// The report on a bundle that could not be read or is not intact.
    pub fn broken(problem: impl std::fmt::Display) -> Self {
        Self { intact: Finding::new(Outcome::Failed, problem.to_string()), ..Self::unchecked("not checked") }
    }

    pub fn lines(&self) -> [(&'static str, &Finding); 5] {
        [
            ("intact", &self.intact),
            ("signer", &self.signer),
            ("logged", &self.logged),
            ("re-executed", &self.re_executed),
            ("standing", &self.standing),
        ]
    }

    /// 1 when something is wrong; 4 when closed; 3 when the signer or the result is unconfirmed; else 0.
    pub fn exit_code(&self) -> u8 {
        if self.lines().iter().any(|(_, finding)| finding.outcome == Outcome::Failed) {
            1
        } else if self.standing.outcome == Outcome::Closed {
            4
        } else if self.signer.outcome != Outcome::Ok || self.re_executed.outcome != Outcome::Ok {
            3
        } else {
            0
        }
    }
}

impl Provenance {
    /// `bundled` holds the name and hash of each plugin and package of the verifier's release.
    pub fn of(name: &str, hash: Digest, bundled: &[(String, Digest)]) -> Self {
        match bundled.iter().filter(|(known, _)| known == name).map(|(_, known)| *known == hash).max() {
            None => Self::Publisher,
            Some(true) => Self::Bundled,
            Some(false) => Self::Lookalike,
        }
    }
}

impl Finding {
    pub fn new(outcome: Outcome, detail: impl Into<String>) -> Self {
        Self { outcome, detail: detail.into() }
    }
}
