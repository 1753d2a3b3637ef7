//! The plugins and packages that this release carries. Nothing else in the daemon names one.

use std::sync::LazyLock;

use answerd_document::{Digest, FileList};
use answerd_sandbox::PackageFiles;
use include_dir::{Dir, include_dir};

pub static PLUGINS: &[(&str, &[u8])] =
    &[("law", include_bytes!("../../plugins/dist/law.wasm")), ("arxo", include_bytes!("../../plugins/dist/arxo.wasm"))];

/// The plugin that loads every bundled package.
pub const CORPUS_PLUGIN: &str = "law";

/// What `serve --demo` publishes: a producer, its request, and the question in words.
pub const DEMO: (&str, &str, &str) = (
    "law_ask",
    include_str!("../demo-question.json"),
    "Is a 25-minute feeding break too short for an employee with one child under 18 months?",
);

pub const DEMO_LABEL: &str = "One child, 25 minutes";

static CORPUS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../corpus");

/// By name. Each package is one flat folder.
pub fn packages() -> Vec<(String, PackageFiles)> {
    let name = |path: &std::path::Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let files = |folder: &Dir| {
        let files = folder.files().map(|file| (name(file.path()), file.contents().into()));
        files.filter(|(name, _)| !answerd_document::archive::is_clutter(name)).collect()
    };
    CORPUS.dirs().map(|folder| (name(folder.path()), files(folder))).collect()
}

/// The name and hash of each. Verifiers know them, and those of earlier releases, from [`answerd_document::released`].
pub static IDENTITIES: LazyLock<Vec<(String, Digest)>> = LazyLock::new(|| {
    let plugins = PLUGINS.iter().map(|(name, wasm)| ((*name).to_owned(), Digest::of(wasm)));
    plugins.chain(packages().into_iter().map(|(name, files)| (name, FileList::of(&files).digest()))).collect()
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_is_bundled_is_listed_as_released() {
        for (name, hash) in IDENTITIES.iter() {
            let is_listed = answerd_document::released().iter().any(|it| it.name == *name && it.hash == *hash);
            assert!(is_listed, "append {name} with the hash {hash} to sdk/web/released.json");
        }
    }
}
