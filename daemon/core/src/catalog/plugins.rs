//! Adding and removing plugins, and the producers that they offer.

use std::collections::BTreeMap;
use std::sync::Arc;

use answerd_api::{Error, Result};
use answerd_plugin::abi::ProducerInfo;
use answerd_sandbox::{Plugin, PluginError, Sandbox, Stop};

use super::{Catalog, Package, Producer, Schema, host_trouble};
use crate::bundled::BundledPlugin;
use crate::profile::is_reserved;

impl Catalog {
    /// Adds a plugin in the place of any with its name, whose packages it must still load. A failure changes nothing.
    pub fn add_plugin(&mut self, sandbox: &Sandbox, wasm: &[u8]) -> Result<Plugin> {
        let plugin = sandbox.plugin(wasm).map_err(|error| match error {
            PluginError::TooLarge(limit) => Error::too_large("the plugin", limit as u64),
            PluginError::Host(cause) | PluginError::Stopped(Stop::Host(cause)) => host_trouble(&cause),
            other => Error::invalid(other.to_string()),
        })?;
        self.admit(plugin)
    }

    pub fn add_bundled_plugin(&mut self, sandbox: &Sandbox, bundled: &BundledPlugin) -> Result<Plugin> {
        match bundled.described() {
            Some(described) => self.admit(sandbox.deferred(bundled.wasm, described)),
            None => self.add_plugin(sandbox, bundled.wasm),
        }
    }

    fn admit(&mut self, plugin: Plugin) -> Result<Plugin> {
        let name = &plugin.manifest().name;
        let mut next = self.clone();
        match next.plugins.iter_mut().find(|known| known.manifest().name == *name) {
            Some(known) => *known = plugin.clone(),
            None => next.plugins.push(plugin.clone()),
        }
        next.producers = producers_of(&next.plugins, &self.producers)?;
        for package in &mut next.packages {
            if package.plugin_name() == name && package.plugin.digest() != plugin.digest() {
                *package = Arc::new(hand_over(package, &plugin)?);
            }
        }
        next.link()?;

        *self = next;
        Ok(plugin)
    }

    /// Removes a plugin and its packages.
    pub fn remove_plugin(&mut self, name: &str) {
        self.plugins.retain(|plugin| plugin.manifest().name != name);
        self.packages.retain(|package| package.plugin_name() != name);
        self.producers = producers_of(&self.plugins, &self.producers).expect("fewer plugins cannot clash");
    }
}

/// Loads a package with the plugin that takes the place of its own.
fn hand_over(package: &Package, plugin: &Plugin) -> Result<Package> {
    let problem = match Package::load(plugin, package.files.clone()) {
        Ok(Some(reloaded)) if reloaded.reference() == package.reference() => return Ok(reloaded),
        Ok(Some(_)) => "it names it differently".to_owned(),
        Ok(None) => "it is not its own".to_owned(),
        Err(error) if error.is_systems() => return Err(error),
        Err(error) => error.message.clone(),
    };
    let reference = package.reference();
    Err(Error::invalid(format!("the new plugin does not load {reference}: {problem}. Remove that package first")))
}

/// The producers of these plugins, by id. Schemas that `previous` has compiled are used again.
fn producers_of(
    plugins: &[Plugin],
    previous: &BTreeMap<String, Arc<Producer>>,
) -> Result<BTreeMap<String, Arc<Producer>>> {
    let mut producers = BTreeMap::<String, Producer>::new();
    for plugin in plugins {
        for info in &plugin.manifest().producers {
            check_names(info)?;
            match producers.get(&info.id) {
                Some(first) => check_shareable(&first.info, info)?,
                None => {
                    let schema = compile_schemas(info, previous.get(&info.id))?;
                    producers.insert(info.id.clone(), Producer { info: info.clone(), schema, plugins: Vec::new() });
                }
            }
            if !info.declared_only {
                producers.get_mut(&info.id).expect("it is there by now").plugins.push(plugin.clone());
            }
        }
    }
    Ok(producers.into_iter().map(|(id, producer)| (id, Arc::new(producer))).collect())
}

fn check_names(info: &ProducerInfo) -> Result<()> {
    if is_reserved(&info.id) {
        return Err(refuse(info, "has the name of a built-in tool or group; rename it"));
    }
    if info.request_schema["properties"].get("proof").is_some() {
        return Err(refuse(info, "has a field named proof, which answerd keeps for itself"));
    }
    Ok(())
}

fn check_shareable(first: &ProducerInfo, second: &ProducerInfo) -> Result<()> {
    let take_packages_alike = second.package_at.is_some() && second.package_at == first.package_at;
    if take_packages_alike && second.request_schema == first.request_schema {
        return Ok(());
    }
    Err(refuse(
        second,
        "is offered by another plugin. Two can share an id only if both take packages and declare the same request schema",
    ))
}

/// Compiles a producer's request schema, and checks that its result schema compiles too.
fn compile_schemas(info: &ProducerInfo, known: Option<&Arc<Producer>>) -> Result<Arc<Schema>> {
    let compile = |json: &serde_json::Value| {
        Schema::new(json.clone()).map_err(|problem| {
            refuse(info, &format!("has a schema that cannot be used (a remote $ref is never fetched): {problem}"))
        })
    };

    if let Some(result) = &info.result_schema
        && known.is_none_or(|known| known.info.result_schema != info.result_schema)
    {
        compile(result)?;
    }
    match known {
        Some(known) if known.schema.json == info.request_schema => Ok(known.schema.clone()),
        _ => compile(&info.request_schema).map(Arc::new),
    }
}

fn refuse(info: &ProducerInfo, problem: &str) -> Error {
    Error::invalid(format!("the producer {} {problem}", info.id))
}
