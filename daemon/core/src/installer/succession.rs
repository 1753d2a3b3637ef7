//! What a new plugin or package may take the place of, and whether it is shared.

use answerd_api::operator::{Install, Installed, Kind};
use answerd_api::{Error, Result};
use answerd_document::Digest;
use answerd_sandbox::PackageFiles;

use crate::bundled::is_bundled;
use crate::catalog::Catalog;

/// What the operator asks for, and what is there before it.
pub struct Succession<'a> {
    pub install: &'a Install,
    /// Those of the same kind.
    pub installed: Vec<Installed>,
    pub catalog: &'a Catalog,
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub hash: Digest,
    /// Those of a package.
    pub files: Option<&'a PackageFiles>,
}

pub struct Terms {
    /// What it takes the place of, as `name@version`.
    pub replaced: Option<String>,
    pub shared: bool,
}

impl Succession<'_> {
    pub fn admit(&self, new: Candidate) -> Result<Terms> {
        Ok(Terms { replaced: self.displaced(new)?.map(Installed::reference), shared: self.is_shared(new)? })
    }

    /// The installed entry whose place `new` takes. A plugin has one version at a time, and a package many.
    fn displaced(&self, new: Candidate) -> Result<Option<&Installed>> {
        let has_its_place = |old: &&Installed| {
            old.name == new.name && (self.install.kind == Kind::Plugin || old.version == new.version)
        };
        let Some(old) = self.installed.iter().find(has_its_place) else { return Ok(None) };
        if old.hash == new.hash {
            return Ok(None);
        }

        let is_upgrade = !old.bundled && old.version != new.version;
        if is_upgrade || self.install.replace {
            return Ok(Some(old));
        }
        let problem = match old.bundled {
            true => "is bundled with answerd; rename yours",
            false => "is installed with other content; give yours a new version",
        };
        Err(Error::invalid(format!("{} {problem}, or give --replace to take its place", old.reference())))
    }

    fn is_shared(&self, new: Candidate) -> Result<bool> {
        if is_bundled(new.hash) {
            return Ok(true);
        }
        if let Some(share) = self.install.share {
            return Ok(share);
        }

        // That something bundled is shared says nothing about the operator's own code in its place.
        let same = self.installed.iter().find(|old| old.hash == new.hash);
        match same.or_else(|| self.installed.iter().rfind(|old| old.name == new.name && !old.bundled)) {
            Some(earlier) if earlier.shared => self.check_no_new_files(earlier, new).map(|()| true),
            _ => Ok(false),
        }
    }

    /// A file that was left in a package's folder must not become public on the strength of an earlier version.
    fn check_no_new_files(&self, earlier: &Installed, new: Candidate) -> Result<()> {
        let Some(files) = new.files.filter(|_| new.hash != earlier.hash) else { return Ok(()) };
        let known = self.catalog.packages.iter().find(|package| package.hash == earlier.hash);
        let is_new = |path: &&str| known.is_none_or(|package| !package.files.contains_key(*path));

        let added: Vec<_> = files.keys().map(String::as_str).filter(is_new).collect();
        if added.is_empty() {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "give --share or --no-share: {} is shared, and this version would make new files public: {}",
            earlier.reference(),
            added.join(", ")
        )))
    }
}
