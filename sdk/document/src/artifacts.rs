//! Plugins and package files, by the hash of their content.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use crate::{Content, Digest};

/// Files are found by hash, so a wrong one cannot change an outcome.
#[derive(Clone, Debug, Default)]
pub struct Artifacts {
    files: BTreeMap<Digest, Arc<[u8]>>,
    /// The files that a reader gave.
    given: Vec<Given>,
    spare: Option<&'static LazyLock<Artifacts>>,
}

#[derive(Clone, Debug)]
struct Given {
    name: String,
    digest: Digest,
    /// If it is an archive, the files inside.
    inside: Vec<(String, Digest)>,
}

impl Artifacts {
    /// Starts empty. `spare` is made only if [`get`](Self::get) asks for a file that was not added.
    pub fn backed_by(spare: &'static LazyLock<Self>) -> Self {
        Self { spare: Some(spare), ..Self::default() }
    }

    pub fn add(&mut self, bytes: impl Into<Arc<[u8]>>) -> Digest {
        let bytes = bytes.into();
        let digest = Digest::of(&bytes);
        self.files.insert(digest, bytes);
        digest
    }

    /// Adds a reader's file, with the files `inside` it if it is an archive. A report names what the document does not use.
    pub fn add_given(&mut self, name: String, bytes: Vec<u8>, inside: BTreeMap<String, Vec<u8>>) {
        let digest = self.add(bytes);
        let inside = inside.into_iter().map(|(path, bytes)| (path, self.add(bytes))).collect();
        self.given.push(Given { name, digest, inside });
    }

    pub fn get(&self, digest: Digest) -> Option<Arc<[u8]>> {
        self.files.get(&digest).cloned().or_else(|| Self::get(self.spare?, digest))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Digest, &[u8])> {
        self.files.iter().map(|(digest, bytes)| (*digest, &bytes[..]))
    }

    /// The names of the given files that the document does not pin, in order. An archive that is mostly unused is named
    /// as a whole, since even unrelated ones share a licence text.
    pub(crate) fn unmatched(&self, content: &Content) -> Vec<String> {
        let mut pinned = HashSet::new();
        for calculation in &content.calculations {
            pinned.insert(calculation.plugin.hash);
            pinned.extend(calculation.packages.iter().flat_map(|package| package.files.0.values()));
        }

        let mut names = Vec::new();
        for Given { name, inside, .. } in self.given.iter().filter(|given| !pinned.contains(&given.digest)) {
            let unused: Vec<_> = inside.iter().filter(|(_, digest)| !pinned.contains(digest)).collect();
            if inside.is_empty() || 2 * unused.len() > inside.len() {
                names.push(name.clone());
            } else {
                names.extend(unused.into_iter().map(|(path, _)| format!("{name}/{path}")));
            }
        }
        names.sort();
        names
    }
}
