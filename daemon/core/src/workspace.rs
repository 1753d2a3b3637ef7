//! The folder whose files an agent may change. Each path is resolved from the open folder, so no link leads out of it,
//! not even one that is made meanwhile.

use std::io::{self, Read, Write};
use std::os::unix::fs::fchown;
use std::path::{Component, Path, PathBuf};

use answerd_api::tools::{Target, Written};
use answerd_api::{Code, Error, Result, random};
use answerd_document::Digest;
use answerd_storage::embedded::absent_as_none;
use anyhow::Context;
use cap_std::fs::{Dir, MetadataExt, OpenOptions, OpenOptionsExt};
use similar::TextDiff;

const LARGEST_FILE: u64 = 1 << 20;

pub struct Workspace {
    folder: Dir,
    path: PathBuf,
}

/// A file as it was when it was read.
pub struct Revision {
    pub text: String,
    pub hash: Digest,
}

impl Workspace {
    pub fn open(root: &Path) -> anyhow::Result<Self> {
        let open = || {
            let path = root.canonicalize()?;
            io::Result::Ok(Self { folder: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?, path })
        };
        open().with_context(|| format!("cannot open the root {}", root.display()))
    }

    /// `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Revision>> {
        let Some(bytes) = read_file(&self.folder, self.inside(path)?).map_err(|error| unusable(path, &error))? else {
            return Ok(None);
        };
        let text = answerd_plugin::decode_text(&bytes).map_err(|problem| unusable(path, &problem))?;
        Ok(Some(Revision { text: text.into(), hash: Digest::of(&bytes) }))
    }

    /// Where a file or a folder is on this machine.
    pub fn locate(&self, path: &str) -> Result<PathBuf> {
        let inside = self.folder.canonicalize(Path::new(".").join(self.inside(path)?));
        Ok(self.path.join(inside.map_err(|error| unusable(path, &error))?))
    }

    /// Reads the file that is to be written. It must be the revision that the caller knows.
    pub fn read_target(&self, target: &Target) -> Result<Option<Revision>> {
        let found = self.read(&target.path)?;
        if self.folder.metadata(self.inside(&target.path)?).is_ok_and(|file| file.permissions().readonly()) {
            return Err(unusable(&target.path, &"it is read-only"));
        }
        match (target.revision, found.as_ref().map(|found| found.hash)) {
            (None, Some(_)) if target.dry_run => Ok(found),
            (None, Some(_)) => Err(conflict("the file exists; give the revision from a dry run")),
            (known, actual) if known != actual => Err(changed_meanwhile()),
            _ => Ok(found),
        }
    }

    /// Puts `text` in the place of what [`read_target`](Self::read_target) gave, unless it is a dry run.
    pub fn write(&self, Target { path, dry_run, .. }: Target, old: Option<Revision>, text: &str) -> Result<Written> {
        if text.len() as u64 > LARGEST_FILE {
            return Err(Error::too_large("the file", LARGEST_FILE));
        }
        let mut revision = old.as_ref().map(|old| old.hash);
        let old_text = old.map(|old| old.text);
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_secs(2))
            .diff_lines(old_text.as_deref().unwrap_or_default(), text);
        let diff = diff.unified_diff().header(&path, &path).to_string();

        if !dry_run && old_text.as_deref() != Some(text) {
            let is_written =
                self.replace(self.inside(&path)?, revision, text).map_err(|error| unusable(&path, &error))?;
            if !is_written {
                return Err(changed_meanwhile());
            }
            revision = Some(Digest::of(text));
        }
        Ok(Written { diff, revision, dry_run })
    }

    /// Replaces a file, or gives false if it is not as expected. An interruption leaves the old file or the new one.
    fn replace(&self, path: &Path, expected: Option<Digest>, text: &str) -> io::Result<bool> {
        let name = Path::new(path.file_name().ok_or(io::ErrorKind::IsADirectory)?);
        let parent = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
        self.folder.create_dir_all(&parent)?;
        let folder = self.folder.open_dir(&parent)?;
        // Other agents' writes wait for this lock. An editor's does not, so the comparison comes as late as it can.
        let locked = folder.open(".")?.into_std();
        locked.lock()?;

        let temporary = format!(".{}.tmp", hex::encode(random::<8>()));
        let attempt = || {
            let mut new = folder.open_with(&temporary, OpenOptions::new().write(true).create_new(true).mode(0o600))?;
            new.write_all(text.as_bytes())?;
            if let Some(old) = absent_as_none(folder.metadata(name))? {
                // Only root may give a file away. Anyone else's becomes their own, as with an editor.
                fchown(&new, Some(old.uid()), Some(old.gid())).ok();
                new.set_permissions(old.permissions())?;
            }
            new.sync_all()?;
            if read_file(&folder, name)?.map(Digest::of) != expected {
                return Ok(false);
            }
            folder.rename(&temporary, &folder, name)?;
            locked.sync_all().map(|()| true)
        };
        let outcome = attempt();
        absent_as_none(folder.remove_file(&temporary))?;
        outcome
    }

    /// The path relative to the root, unless it leaves the root, is hidden or leads through a link.
    ///
    /// Hidden files are other programs' settings, and are left alone. A link could lead to one.
    fn inside<'a>(&self, path: &'a str) -> Result<&'a Path> {
        let relative = Path::new(path).strip_prefix(&self.path).unwrap_or(Path::new(path));
        for part in relative.components() {
            match part {
                Component::Normal(name) if name.as_encoded_bytes().starts_with(b".") => {
                    return Err(unusable(path, &"it is hidden"));
                }
                Component::Normal(_) | Component::CurDir => {}
                _ => return Err(unusable(path, &"it leads outside the root folder")),
            }
        }
        if relative.ancestors().any(|part| self.folder.symlink_metadata(part).is_ok_and(|found| found.is_symlink())) {
            return Err(unusable(path, &"it leads through a link"));
        }
        Ok(relative)
    }
}

fn read_file(folder: &Dir, path: &Path) -> io::Result<Option<Vec<u8>>> {
    let Some(found) = absent_as_none(folder.symlink_metadata(path))? else { return Ok(None) };
    if !found.is_file() {
        return Err(io::Error::other("it is a link or a folder, and not a file"));
    }

    let mut bytes = Vec::new();
    folder.open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it is over {LARGEST_FILE} bytes")));
    }
    Ok(Some(bytes))
}

pub fn unusable(path: &str, problem: &dyn std::fmt::Display) -> Error {
    Error::invalid(format!("{path:?} cannot be used: {problem}")).at("path")
}

fn changed_meanwhile() -> Error {
    conflict("the file has changed since that revision, and nothing was written; make the dry run again")
}

fn conflict(message: &str) -> Error {
    Error::new(Code::Conflict, message).at("revision").with(|details| details.retryable = false)
}
