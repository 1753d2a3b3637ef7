//! Named files in memory, read from and written to zip archives under a size limit.

use std::collections::{BTreeMap, HashSet};
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::Invalid;

const MAX_FILES: usize = 20_000;

/// Files by relative path. No path leaves the root, none is repeated, and together they stay under a limit.
#[derive(Debug)]
pub struct Archive {
    files: BTreeMap<String, Vec<u8>>,
    limit: u64,
    size: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("it unpacks to more than the limit of {0} bytes or {MAX_FILES} files")]
    TooLarge(u64),
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

impl Archive {
    pub fn new(limit: u64) -> Self {
        Self { files: BTreeMap::new(), limit, size: 0 }
    }

    pub fn from_zip(bytes: &[u8], limit: u64) -> Result<Self, ArchiveError> {
        let damaged = |error| Invalid::in_part("it is not a sound zip archive", error);
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if zip.has_duplicate_names() {
            return Err(repeated(&repeated_name(bytes).unwrap_or_default()));
        }
        if zip.decompressed_size().is_some_and(|size| size > limit.into()) {
            return Err(ArchiveError::TooLarge(limit));
        }

        let mut archive = Self::new(limit);
        for index in 0..zip.len() {
            let file = zip.by_index(index).map_err(damaged)?;
            let name = file.name().map_err(damaged)?.replace('\\', "/");
            if file.is_symlink() {
                return Err(Self::link(&name));
            } else if !file.is_dir() {
                archive.add(&name, file)?;
            }
        }
        Ok(archive)
    }

    /// The refusal of a link, for readers of other containers.
    pub fn link(path: &str) -> ArchiveError {
        Invalid::new(format!("{path:?} is a link; only plain files are accepted")).into()
    }

    /// Passes over what version control and file managers leave behind; see [`is_clutter`].
    pub fn add(&mut self, path: &str, content: impl Read) -> Result<(), ArchiveError> {
        let path = path.trim_start_matches("./");
        let is_kept = !path.split('/').any(is_clutter);
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) || (is_kept && path.contains(char::is_control)) {
            return Err(Invalid::new(format!("the path {path:?} does not stay inside the archive")).into());
        }
        if !is_kept {
            return Ok(());
        }

        let mut bytes = Vec::new();
        let read = content.take(self.limit - self.size + 1).read_to_end(&mut bytes);
        self.size += read.map_err(|error| Invalid::in_part(path, error))? as u64;
        if self.size > self.limit || self.files.len() >= MAX_FILES {
            return Err(ArchiveError::TooLarge(self.limit));
        }
        if self.files.insert(path.to_owned(), bytes).is_some() {
            return Err(repeated(path));
        }
        Ok(())
    }

    /// The files, without any folders that enclose them all: a zipped folder equals the folder.
    pub fn into_files(mut self) -> BTreeMap<String, Vec<u8>> {
        while let Some((folder, _)) = self.files.keys().next().and_then(|path| path.split_once('/')) {
            let prefix = format!("{folder}/");
            if !self.files.keys().all(|path| path.starts_with(&prefix)) {
                break;
            }
            self.files = self.files.into_iter().map(|(path, bytes)| (path[prefix.len()..].to_owned(), bytes)).collect();
        }
        self.files
    }
}

/// Hidden files and folders, and those that macOS and Windows add by themselves.
pub fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini" | "Icon\r")
}

/// Whether a zip is one file of an office program, by the entry that each of the two standards requires.
pub fn is_document(zip: &[u8]) -> bool {
    let has = |zip: &ZipArchive<_>, name| zip.index_for_name(name).is_some();
    ZipArchive::new(Cursor::new(zip)).is_ok_and(|zip| has(&zip, "[Content_Types].xml") || has(&zip, "mimetype"))
}

pub fn write_zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    finish_with(ZipWriter::new(Cursor::new(Vec::new())), files).expect("distinct names can be zipped in memory")
}

/// Adds files to what [`write_zip`] gave, and packs nothing of that again.
pub(crate) fn extend_zip<'a>(zip: Vec<u8>, files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let extended = ZipWriter::new_append(Cursor::new(zip)).and_then(|zip| finish_with(zip, files));
    extended.expect("distinct names can be added to a zip of our own")
}

fn finish_with<'a>(
    mut zip: ZipWriter<Cursor<Vec<u8>>>,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> zip::result::ZipResult<Vec<u8>> {
    /// A smaller file is not worth setting up a compressor.
    const SMALL: usize = 1024;
    for (path, bytes) in files {
        let options = match bytes.len() {
            0..SMALL => SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored),
            _ => SimpleFileOptions::DEFAULT.compression_level(Some(2)),
        };
        zip.start_file(path, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn repeated(name: &str) -> ArchiveError {
    Invalid::new(format!("the name {name:?} is repeated")).into()
}

fn repeated_name(mut bytes: &[u8]) -> Option<String> {
    let mut seen = HashSet::new();
    while let Some(file) = zip::read::read_zipfile_from_stream(&mut bytes).ok()? {
        if let Some(name) = seen.replace(file.name().ok()?.into_owned()) {
            return Some(name);
        }
    }
    None
}
