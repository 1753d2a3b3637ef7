//! What a `package.json` says.

use std::collections::BTreeMap;

use answerd_plugin::abi::Credits;
use answerd_plugin::{Files, Refusal, Result};
use semver::{Version, VersionReq};
use serde::Deserialize;
use serde_json::Value;

pub const FILE: &str = "package.json";
pub const PUBLICODES: &str = "publicodes";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Npm {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    dependencies: BTreeMap<String, String>,
    #[serde(default)]
    peer_dependencies: BTreeMap<String, String>,
    /// The other fields, most of which have several shapes.
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

impl Npm {
    /// `None` unless the package has the file.
    pub fn read(files: &Files) -> Result<Option<Self>> {
        let Some(file) = files.get(FILE) else { return Ok(None) };
        serde_json::from_str(&file.text()?).map(Some).map_err(|error| unreadable(FILE, &error))
    }

    /// A Publicodes model exports its rules, and leaves the engine to whoever uses them.
    pub fn is_model(&self) -> bool {
        let exports_rules = !self.field("exports")["./rules"].is_null() && self.dependencies.contains_key(PUBLICODES);
        exports_rules || self.peer_dependencies.contains_key(PUBLICODES)
    }

    /// The dependencies that must be added as packages of their own, since they are not in `node_modules`.
    pub fn lacking(&self, files: &Files) -> Vec<String> {
        let is_optional = |name: &str| self.field("peerDependenciesMeta")[name]["optional"] == true;
        let peers = self.peer_dependencies.keys().filter(|name| !is_optional(name));
        // A model's rules are plain data, whatever the rest of its package uses.
        let needed = self.dependencies.keys().chain(peers).filter(|name| !self.is_model() || *name == PUBLICODES);
        let absent = needed.filter(|name| files.get(&format!("node_modules/{name}/{FILE}")).is_none());
        absent.map(|name| package_name(name)).collect()
    }

    /// Only for the ranges that start with `^` or `~`, which npm and this library read alike.
    pub fn check_version_of(&self, dependency: &Self) -> Result<()> {
        let Self { name, version, .. } = dependency;
        let range = self.dependencies.get(name).or(self.peer_dependencies.get(name));
        let Some(range) = range.filter(|range| range.starts_with(['^', '~'])) else { return Ok(()) };
        match (VersionReq::parse(range), Version::parse(version)) {
            (Ok(wanted), Ok(found)) if !wanted.matches(&found) => {
                Err(Refusal::new(format!("it needs {name} {range}, and {version} is installed")).at(FILE))
            }
            _ => Ok(()),
        }
    }

    pub fn credits(&self) -> Option<Credits> {
        // Each is a text, or an object with that text in one field.
        let text = |name: &str, inner: &str| self.field(name).as_str().or(self.field(name)[inner].as_str());
        let source = text("repository", "url").or(text("homepage", "url"));
        let source = source.map(|url| url.trim_start_matches("git+").trim_end_matches(".git"));
        Credits::of(text("author", "name"), text("license", "type"), source)
    }

    fn field(&self, name: &str) -> &Value {
        self.rest.get(name).unwrap_or(&Value::Null)
    }
}

/// A package's name has no `@` or `/`, so `@scope/name` becomes `scope.name`.
pub fn package_name(npm_name: &str) -> String {
    npm_name.trim_start_matches('@').replace('/', ".").to_lowercase()
}

/// The parser says only where it stopped.
pub fn unreadable(file: &str, error: &serde_json::Error) -> Refusal {
    let hint = if error.is_syntax() { "; JSON has no comments, Markdown fences or curly quotes" } else { "" };
    Refusal::new(format!("{error}{hint}")).at(file)
}
