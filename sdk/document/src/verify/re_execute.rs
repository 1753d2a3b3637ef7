//! The fourth check: each calculation, run again, gives the same response.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Finding, Found, Outcome, Verifier, differing};
use crate::{Artifacts, Calculation, Digest, Response};

/// Runs a calculation again, in a sandbox.
pub trait Replay {
    /// `packages` holds the files of each of the calculation's packages. The names and versions that the plugin and
    /// each package give themselves must be the pinned ones.
    fn replay(
        &self,
        calculation: &Calculation,
        plugin: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Replayed, NoReplay>;
}

/// The files of one package, by path.
pub type PackageFiles = BTreeMap<String, Arc<[u8]>>;

pub struct Replayed {
    pub response: Response,
    /// The name by which the request asks for its package, which may be an alias.
    pub asked_as: Option<String>,
}

/// Only the last two say anything about the document.
pub enum NoReplay {
    /// The run reached one of this verifier's limits.
    Limit(String),
    /// The machine failed the run.
    Host(String),
    /// The plugin speaks a later version of the ABI.
    Newer,
    /// The pinned code does not answer this request, so the document cannot have come from it.
    Contradiction(String),
    /// What the document calls `name@version` calls itself something else.
    Mislabelled(String),
}

/// One calculation that fails outweighs any that could not be run.
///
/// Also gives, for each calculation that ran, the name by which its request asks for its package.
pub fn check(calculations: &[Calculation], carried: &Artifacts, verifier: &Verifier) -> (Finding, Vec<Option<String>>) {
    let mut asked_as = vec![None; calculations.len()];
    let mut worst = None;
    for (calculation, asked_as) in calculations.iter().zip(&mut asked_as) {
        let problem = match run(calculation, carried, verifier) {
            Ok(replayed) => {
                *asked_as = replayed.asked_as;
                let checks = differing(calculation, &replayed.response);
                checks.map(|checks| Found::Differs { id: calculation.id.clone(), checks }.into())
            }
            Err(problem) => Some(problem),
        };
        if problem.as_ref().is_some_and(|problem| problem.outcome == Outcome::Failed) {
            worst = problem;
            break;
        }
        worst = worst.or(problem);
    }

    let same = match calculations.len() {
        1 => Found::ReplayedOne,
        count => Found::ReplayedAll { count: count.to_string() },
    };
    (worst.unwrap_or(same.into()), asked_as)
}

fn run(calculation: &Calculation, carried: &Artifacts, verifier: &Verifier) -> Result<Replayed, Finding> {
    let find = |digest: Digest| carried.get(digest).or_else(|| verifier.with.get(digest));
    let plugin = &calculation.plugin;
    let missing_plugin = || Found::MissingPlugin { name: format!("{}@{}", plugin.name, plugin.version) };
    let wasm = find(plugin.hash).ok_or_else(missing_plugin)?;

    let mut packages = Vec::new();
    for package in &calculation.packages {
        let mut files = PackageFiles::new();
        for (path, &digest) in &package.files.0 {
            let name = || format!("{}@{}", package.name, package.version);
            let bytes = find(digest).ok_or_else(|| Found::MissingPackage { name: name(), file: path.clone() })?;
            files.insert(path.clone(), bytes);
        }
        packages.push(files);
    }

    let id = calculation.id.clone();
    verifier.replay.replay(calculation, &wasm, packages).map_err(|why| match why {
        NoReplay::Limit(cause) => Found::OverLimit { id }.because(cause),
        NoReplay::Host(cause) => Found::HostTrouble { id }.because(cause),
        NoReplay::Newer => Found::NewerPlugin { id }.into(),
        NoReplay::Contradiction(cause) => Found::Contradicted { id }.because(cause),
        NoReplay::Mislabelled(name) => Found::Mislabelled { id, name }.into(),
    })
}
