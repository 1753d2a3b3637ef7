//! Re-executing a document's calculation for a verifier.

use answerd_document::verify::{NoReplay, Replay, Replayed};
use answerd_document::{Calculation, PinnedPackage};
use answerd_plugin::abi::{self, PackageInfo, ProducerInfo};
use serde_json::Value;

use crate::{
    Cancel, LoadError, Loading, Outcome, PackageFiles, Plugin, PluginError, Program, Sandbox, Stop, pin_package,
};

/// The code that a calculation pins, ready to run.
pub struct Pinned {
    pub plugin: Plugin,
    pub producer: ProducerInfo,
    /// What its first package says of itself.
    package: Option<PackageInfo>,
    pub program: Program,
}

impl Replay for Sandbox {
    fn replay(
        &self,
        calculation: &Calculation,
        wasm: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Replayed, NoReplay> {
        self.pinned(calculation, wasm, &packages)?.replay(calculation)
    }
}

impl Sandbox {
    /// Loads a calculation's plugin and packages, which must give themselves the names that it gives them.
    pub fn pinned(
        &self,
        calculation: &Calculation,
        wasm: &[u8],
        packages: &[PackageFiles],
    ) -> Result<Pinned, NoReplay> {
        let plugin = self.plugin(wasm)?;
        let pinned = &calculation.plugin;
        if plugin.pin() != *pinned {
            return Err(NoReplay::Mislabelled(format!("{}@{}", pinned.name, pinned.version)));
        }

        let producer = plugin.manifest().producers.iter().find(|it| it.id == calculation.producer && !it.declared_only);
        let producer = producer.cloned().ok_or_else(|| contradiction("its plugin has no such producer"))?;
        let (program, package) = match (&producer.package_at, packages.is_empty()) {
            (None, true) => (plugin.bare(), None),
            (Some(_), false) => load(&plugin, calculation, packages).map(|(program, info)| (program, Some(info)))?,
            _ => return Err(contradiction("its packages do not fit its producer")),
        };
        Ok(Pinned { plugin, producer, package, program })
    }
}

impl Pinned {
    pub fn replay(&self, calculation: &Calculation) -> Result<Replayed, NoReplay> {
        let asked_as = self.asked_as(&calculation.request)?;
        match self.program.run(&calculation.producer, &calculation.request, &Cancel::default()).outcome {
            Outcome::Answered(response) => Ok(Replayed { response, asked_as }),
            Outcome::Refused(refusal) => {
                Err(contradiction(format!("the plugin refuses its request: {}", refusal.message)))
            }
            Outcome::Stopped(stop) => Err(stop.into()),
        }
    }

    /// The name by which the request asks for the package. It could name a well-known one and be answered from another.
    pub fn asked_as(&self, request: &Value) -> Result<Option<String>, NoReplay> {
        let (Some(pointer), Some(info)) = (&self.producer.package_at, &self.package) else { return Ok(None) };
        let asked = request.pointer(pointer).and_then(|name| name.as_str()).filter(|name| info.answers_to(name));
        let asked =
            asked.ok_or_else(|| contradiction("its request names another package than the one that was used"))?;
        Ok(Some(asked.split_once('@').map_or(asked, |(name, _)| name).to_owned()))
    }
}

fn load(
    plugin: &Plugin,
    calculation: &Calculation,
    packages: &[PackageFiles],
) -> Result<(Program, PackageInfo), NoReplay> {
    // Loading them all names only the first package, so each of the others is loaded alone to hear its name.
    for (files, pinned) in packages.iter().zip(&calculation.packages).skip(1) {
        match plugin.load(&[files])? {
            Loading::Needs(info) | Loading::Ready(info, _) => require_name(&info, pinned)?,
            Loading::NotMine => return Err(contradiction("the plugin does not load a dependency")),
        }
    }

    let Loading::Ready(info, program) = plugin.load(&packages.iter().collect::<Vec<_>>())? else {
        return Err(contradiction("the plugin does not load its package"));
    };
    require_name(&info, &calculation.packages[0])?;
    Ok((program, info))
}

fn require_name(own: &PackageInfo, pinned: &PinnedPackage) -> Result<(), NoReplay> {
    if pin_package(own, pinned.files.clone()) != *pinned {
        return Err(NoReplay::Mislabelled(format!("{}@{}", pinned.name, pinned.version)));
    }
    Ok(())
}

fn contradiction(why: impl Into<String>) -> NoReplay {
    NoReplay::Contradiction(why.into())
}

impl From<PluginError> for NoReplay {
    fn from(error: PluginError) -> Self {
        match error {
            PluginError::AbiVersion(version) if version.as_u64() > Some(abi::VERSION.into()) => Self::Newer,
            other => other.into_stop("the plugin cannot be used").into(),
        }
    }
}

impl From<LoadError> for NoReplay {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Stopped(stop) => stop.into(),
            LoadError::Refused(_) => contradiction(format!("the plugin refuses its package: {error}")),
        }
    }
}

impl From<Stop> for NoReplay {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fault(why) => Self::Contradiction(why),
            Stop::Limit(_) | Stop::Timeout(_) => Self::Limit(stop.to_string()),
            Stop::Host(cause) => Self::Host(cause),
            Stop::Cancelled => Self::Host(stop.to_string()),
        }
    }
}
