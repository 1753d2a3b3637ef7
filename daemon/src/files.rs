//! Reading what users name on the command line or upload: texts, JSON, folders and archives.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use answerd_document::archive::{Archive, ArchiveError, is_clutter};
use answerd_document::{Invalid, json};
use answerd_sandbox::PackageFiles;
use anyhow::{Context, Result, anyhow};
use flate2::bufread::GzDecoder;
use serde_json::Value;

use crate::error::Error;

/// `-` is standard input.
pub fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let source: Box<dyn Read> = if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(limit.saturating_add(1)).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > limit {
        Err(Error::too_large(&path.display().to_string(), limit).into())
    } else {
        Ok(bytes)
    }
}

pub fn text(path: &Path) -> Result<String> {
    let bytes = bytes(path, 128 << 20)?;
    answerd_plugin::decode_text(&bytes).map(Into::into).map_err(|problem| anyhow!("{}: {problem}", path.display()))
}

pub fn json(path: &Path) -> Result<Value> {
    json::parse(text(path)?.as_bytes(), json::MAX_DEPTH)
        .with_context(|| format!("{} is not valid JSON", path.display()))
}

/// A folder, an archive, or a single file.
pub fn tree(path: &Path, limit: u64) -> Result<Archive> {
    let read = || {
        if path.is_dir() {
            return folder(path, limit);
        }
        let (bytes, mut single) = (bytes(path, limit)?, Archive::new(limit));
        match unpack(&bytes, limit) {
            Some(archive) => Ok(archive?),
            None => {
                Ok(single.add(&path.file_name().unwrap_or_default().to_string_lossy(), &bytes[..]).map(|()| single)?)
            }
        }
    };
    read().with_context(|| path.display().to_string())
}

/// `None` unless it is a zip, a tar or a gzipped tar.
pub fn unpack(bytes: &[u8], limit: u64) -> Option<Result<Archive, ArchiveError>> {
    if bytes.starts_with(b"PK") {
        Some(Archive::from_zip(bytes, limit))
    } else if bytes.starts_with(&[0x1f, 0x8b]) {
        Some(untar(GzipMembers(GzDecoder::new(bytes)), limit))
    } else {
        (bytes.get(257..262) == Some(b"ustar")).then(|| untar(bytes, limit))
    }
}

pub fn package(archive: Archive) -> PackageFiles {
    archive.into_files().into_iter().map(|(path, bytes)| (path, bytes.into())).collect()
}

fn folder(root: &Path, limit: u64) -> Result<Archive> {
    let mut archive = Archive::new(limit);
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    for entry in entries.filter_entry(|entry| !entry.file_name().to_str().is_some_and(is_clutter)) {
        let entry = entry?;
        let name = entry.path().strip_prefix(root)?.to_str().context("a file's name is not UTF-8")?;
        if entry.file_type().is_file() {
            archive.add(name, fs::File::open(entry.path())?)?;
        } else if !entry.file_type().is_dir() {
            return Err(Archive::link(name).into());
        }
    }
    Ok(archive)
}

fn untar(stream: impl Read, limit: u64) -> Result<Archive, ArchiveError> {
    let damaged = |error: std::io::Error| {
        Invalid(format!("it is not a sound tar archive within the limit of {limit} bytes: {error}"))
    };
    // Headers and files that are passed over are unpacked too, so the stream itself is bounded.
    let mut tar = tar::Archive::new(stream.take(limit + (64 << 20)));
    // It then reads on to the end, where a gzip checksum is, and where another archive may have been appended.
    tar.set_ignore_zeros(true);

    let mut archive = Archive::new(limit);
    for entry in tar.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let (name, kind) = (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
        if entry.size() > limit {
            return Err(ArchiveError::TooLarge(limit));
        } else if kind.is_file() {
            archive.add(&name, entry)?;
        } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
            return Err(Archive::link(&name));
        }
    }
    if tar.into_inner().limit() == 0 {
        return Err(ArchiveError::TooLarge(limit));
    }
    Ok(archive)
}

/// Every member of a gzip file. The library's reader of several refuses the zeros with which some tars pad the last.
struct GzipMembers<'a>(GzDecoder<&'a [u8]>);

impl Read for GzipMembers<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            let rest = *self.0.get_ref();
            if count > 0 || buffer.is_empty() || rest.iter().all(|&byte| byte == 0) {
                return Ok(count);
            }
            self.0 = GzDecoder::new(rest);
        }
    }
}
