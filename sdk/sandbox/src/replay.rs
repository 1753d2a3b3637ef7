//! Re-executing a document's calculation for a verifier.

use answerd_document::verify::{NoReplay, Replay};
use answerd_document::{Calculation, Response};

use crate::{Cancel, LoadError, Loading, Outcome, PackageFiles, Plugin, PluginError, Program, Sandbox, Stop};

impl Replay for Sandbox {
    fn replay(
        &self,
        calculation: &Calculation,
        wasm: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Response, NoReplay> {
        let plugin = self.plugin(wasm).map_err(|error| match error {
            PluginError::Stopped(stop) => stop.into(),
            PluginError::TooLarge(_) | PluginError::AbiVersion(_) | PluginError::Invalid(_) => {
                NoReplay::Limit(error.to_string())
            }
            other => NoReplay::Contradiction(other.to_string()),
        })?;
        if plugin.pin() != calculation.plugin {
            return Err(contradiction("its plugin has another name or version than the document says"));
        }
        let producer = plugin.manifest().producers.iter().find(|it| it.id == calculation.producer && !it.declared_only);
        let producer = producer.ok_or_else(|| contradiction("its plugin has no such producer"))?;
        let program = match (&producer.package_at, packages.is_empty()) {
            (None, true) => plugin.bare(),
            (Some(pointer), false) => load(&plugin, calculation, pointer, &packages)?,
            _ => return Err(contradiction("its packages do not fit its producer")),
        };
        match program.run(&calculation.producer, &calculation.request, &Cancel::default()).outcome {
            Outcome::Answered(response) => Ok(response),
            Outcome::Refused(refusal) => {
                Err(contradiction(format!("the plugin refuses its request: {}", refusal.message)))
            }
            Outcome::Stopped(stop) => Err(stop.into()),
        }
    }
}

fn load(
    plugin: &Plugin,
    calculation: &Calculation,
    pointer: &str,
    packages: &[PackageFiles],
) -> Result<Program, NoReplay> {
    let (info, program) = match plugin.load(&packages.iter().collect::<Vec<_>>()) {
        Ok(Loading::Ready(info, program)) => (info, program),
        Err(LoadError::Stopped(stop)) => return Err(stop.into()),
        _ => return Err(contradiction("the plugin does not load its package")),
    };
    let pinned = &calculation.packages[0];
    if (&info.name, &info.version) != (&pinned.name, &pinned.version) {
        return Err(contradiction("its package has another name or version than the document says"));
    }
    // Otherwise a request could name a well-known package and be answered from another.
    if !calculation.request.pointer(pointer).and_then(|name| name.as_str()).is_some_and(|name| info.answers_to(name)) {
        return Err(contradiction("its request names another package than the one that was used"));
    }
    Ok(program)
}

fn contradiction(why: impl Into<String>) -> NoReplay {
    NoReplay::Contradiction(why.into())
}

impl From<Stop> for NoReplay {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fault(why) => Self::Contradiction(why),
            other => Self::Limit(other.to_string()),
        }
    }
}
