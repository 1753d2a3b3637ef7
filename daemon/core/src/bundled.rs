//! The plugins and packages that this release carries. Nothing else in the daemon names one.

use std::path::Path;
use std::sync::LazyLock;

use answerd_document::archive::is_clutter;
use answerd_document::{Digest, FileList};
use answerd_sandbox::{Described, PackageFiles};
use include_dir::{Dir, include_dir};

pub struct BundledPlugin {
    pub name: &'static str,
    pub wasm: &'static [u8],
    /// A [`Described`] as JSON. With it, a start need not compile the module, or even read it.
    description: Option<&'static str>,
}

pub static PLUGINS: &[BundledPlugin] = &[
    BundledPlugin { name: "law", wasm: include_bytes!("../../../plugins/dist/law.wasm"), description: None },
    BundledPlugin { name: "arxo", wasm: include_bytes!("../../../plugins/dist/arxo.wasm"), description: None },
    BundledPlugin {
        name: "answerd.js",
        wasm: include_bytes!("../../../plugins/dist/js.wasm"),
        description: Some(include_str!("../../../plugins/dist/js.json")),
    },
    BundledPlugin {
        name: "answerd.sheet",
        wasm: include_bytes!("../../../plugins/dist/sheet.wasm"),
        description: Some(include_str!("../../../plugins/dist/sheet.json")),
    },
];

/// The plugin that loads every bundled package.
pub const CORPUS_PLUGIN: &str = "law";

/// What `answerd ask` asks unless it is given another.
pub const DEFAULT_PRODUCER: &str = "law_ask";

/// Its reply gets an appendix of matches by meaning.
pub const SEARCH_PRODUCER: &str = "law_search";

/// What asks a saved case, and a query that fits every case.
pub const CASE_PRODUCER: &str = "law_case_ask";
pub const ANY_CASES_QUERY: &str = r#"{"kind": "positions"}"#;

/// What runs the project that `answerd plugin new --lang js` writes.
pub const JS_PRODUCER: &str = "js_run";

/// What `serve --demo` publishes.
pub mod demo {
    /// For the [default producer](super::DEFAULT_PRODUCER).
    pub const REQUEST: &str = include_str!("../../demo-question.json");
    pub const QUESTION: &str = "Is a 25-minute feeding break too short for an employee with one child under 18 months?";
    pub const LABEL: &str = "One child, 25 minutes";
}

static CORPUS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../corpus");

/// The name and hash of each. Verifiers know them, and those of earlier releases, from [`answerd_document::released`].
static IDENTITIES: LazyLock<Vec<(String, Digest)>> = LazyLock::new(|| {
    let plugins = PLUGINS.iter().map(|plugin| (plugin.name.to_owned(), plugin.hash()));
    let packages = packages().into_iter().map(|(name, files)| (name, FileList::of(&files).digest()));
    plugins.chain(packages).collect()
});

impl BundledPlugin {
    /// Its committed description. Only a plugin that is compiled on its first use has one.
    pub fn described(&self) -> Option<Described> {
        self.description.map(|json| serde_json::from_str(json).expect("plugins/build.sh writes it"))
    }

    pub fn hash(&self) -> Digest {
        self.described().map_or_else(|| Digest::of(self.wasm), |described| described.hash)
    }
}

/// The bundled plugin with this hash, if it is compiled only on its first use.
pub fn deferred(hash: Digest) -> Option<&'static BundledPlugin> {
    PLUGINS.iter().find(|plugin| plugin.described().is_some_and(|described| described.hash == hash))
}

/// The name and files of each bundled package. A package is one flat folder.
pub fn packages() -> Vec<(String, PackageFiles)> {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let files_in = |folder: &Dir| {
        let files = folder.files().map(|file| (name_of(file.path()), file.contents().into()));
        files.filter(|(name, _)| !is_clutter(name)).collect()
    };
    CORPUS.dirs().map(|folder| (name_of(folder.path()), files_in(folder))).collect()
}

/// Whether this release carries the plugin or package with this hash.
pub fn is_bundled(hash: Digest) -> bool {
    IDENTITIES.iter().any(|(_, known)| *known == hash)
}

pub fn is_bundled_plugin(name: &str) -> bool {
    PLUGINS.iter().any(|plugin| plugin.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_description_is_that_of_its_module() {
        for plugin in PLUGINS {
            assert_eq!(plugin.hash(), Digest::of(plugin.wasm), "run plugins/build.sh for {}", plugin.name);
        }
    }

    #[test]
    fn all_that_is_bundled_is_listed_as_released() {
        for (name, hash) in IDENTITIES.iter() {
            let is_listed = answerd_document::released().iter().any(|it| it.name == *name && it.hash == *hash);
            assert!(is_listed, "append {name} with the hash {hash} to sdk/web/released.json");
        }
    }
}
