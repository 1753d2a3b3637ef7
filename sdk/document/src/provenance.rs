//! Tells the code that some release of answerd bundled from a publisher's own, and from a look-alike.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Calculation, Digest, PinnedPackage};

/// A plugin or package that a release bundled.
#[derive(Clone, Debug, Deserialize)]
pub struct Released {
    pub name: String,
    pub version: String,
    pub hash: Digest,
    /// The key of what is shown with every answer from it.
    pub disclaimer: Option<String>,
}

/// A plugin or package that a document names.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Code {
    pub kind: CodeKind,
    pub name: String,
    pub version: String,
    pub hash: Digest,
    pub provenance: Provenance,
    pub disclaimer: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum CodeKind {
    Plugin,
    Package,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Provenance {
    /// Byte for byte what this release or an earlier one bundled.
    Bundled,
    Publisher,
    /// Other content under the name of something that a release bundled.
    Lookalike,
}

/// All that this release and the earlier ones bundled. The list is only ever added to.
pub fn released() -> &'static [Released] {
    static RELEASED: LazyLock<Vec<Released>> =
        LazyLock::new(|| serde_json::from_str(include_str!("../../web/released.json")).expect("the list is valid"));
    &RELEASED
}

impl Code {
    /// A calculation's plugin, and then its packages. `asked_as` is the name by which the request asks for the
    /// package, which may be an alias.
    pub fn of(calculation: &Calculation, released: &[Released], asked_as: Option<&str>) -> Vec<Self> {
        let plugin = &calculation.plugin;
        let mut code =
            vec![Self::identify(CodeKind::Plugin, &plugin.name, &plugin.version, plugin.hash, released, None)];
        for (index, PinnedPackage { name, version, files, .. }) in calculation.packages.iter().enumerate() {
            let alias = asked_as.filter(|_| index == 0);
            code.push(Self::identify(CodeKind::Package, name, version, files.digest(), released, alias));
        }
        code
    }

    pub fn identify(
        kind: CodeKind,
        name: &str,
        version: &str,
        hash: Digest,
        released: &[Released],
        alias: Option<&str>,
    ) -> Self {
        let same = released.iter().find(|known| known.name == name && known.hash == hash);
        let has_known_name = released.iter().any(|known| known.name == name || Some(&*known.name) == alias);
        let provenance = match same {
            Some(_) => Provenance::Bundled,
            None if has_known_name => Provenance::Lookalike,
            None => Provenance::Publisher,
        };
        let disclaimer = same.and_then(|known| known.disclaimer.clone());
        Self { kind, name: name.to_owned(), version: version.to_owned(), hash, provenance, disclaimer }
    }

    /// Whether it has a released name and a later version than any release had, as a later release's code would.
    pub(crate) fn claims_to_be_newer(&self, released: &[Released]) -> bool {
        let latest = released.iter().filter(|known| known.name == self.name).map(|known| numbers(&known.version)).max();
        latest.is_some_and(|latest| numbers(&self.version) > latest)
    }
}

/// The three numbers that a version starts with. Anything else counts as 0.
fn numbers(version: &str) -> [u32; 3] {
    let mut parts = version.split(['+', '-']).next().unwrap_or_default().split('.');
    [(); 3].map(|()| parts.next().filter(|part| part.len() <= 9).and_then(|part| part.parse().ok()).unwrap_or(0))
}
