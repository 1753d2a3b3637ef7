//! Reading the files that users name on the command line: texts, JSON, folders and archives.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use answerd_api::Error;
use answerd_document::archive::{Archive, is_clutter};
use answerd_document::json;
use answerd_document::tlog::Policy;
use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::archives;

const LONGEST_TEXT: u64 = 128 << 20;

/// Reads a file of at most `limit` bytes. `-` is standard input.
pub fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes =
        read_at_most(path, limit.saturating_add(1)).with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > limit {
        return Err(Error::too_large(&path.display().to_string(), limit).into());
    }
    Ok(bytes)
}

pub fn text(path: &Path) -> Result<String> {
    let bytes = bytes(path, LONGEST_TEXT)?;
    answerd_plugin::decode_text(&bytes).map(Into::into).map_err(|problem| anyhow!("{}: {problem}", path.display()))
}

pub fn json(path: &Path) -> Result<Value> {
    let text = text(path)?;
    json::parse(text.as_bytes(), json::MAX_DEPTH).with_context(|| format!("{} is not valid JSON", path.display()))
}

pub fn policy(path: &Path) -> Result<Policy> {
    Policy::parse(&bytes(path, Policy::MAX_BYTES)?).with_context(|| path.display().to_string())
}

/// Reads a folder, an archive, or a single file.
pub fn tree(path: &Path, limit: u64) -> Result<Archive> {
    let read = if path.is_dir() { folder(path, limit) } else { archive_or_file(path, limit) };
    read.with_context(|| path.display().to_string())
}

fn read_at_most(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn archive_or_file(path: &Path, limit: u64) -> Result<Archive> {
    let bytes = bytes(path, limit)?;
    if let Some(unpacked) = archives::unpack(&bytes, limit) {
        return Ok(unpacked?);
    }
    let mut single = Archive::new(limit);
    single.add(&path.file_name().unwrap_or_default().to_string_lossy(), &bytes[..])?;
    Ok(single)
}

fn folder(root: &Path, limit: u64) -> Result<Archive> {
    let mut archive = Archive::new(limit);
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    for entry in entries.filter_entry(|entry| !entry.file_name().to_str().is_some_and(is_clutter)) {
        let entry = entry?;
        let name = entry.path().strip_prefix(root)?.to_str().context("a file's name is not UTF-8")?;
        if entry.file_type().is_file() {
            archive.add(name, File::open(entry.path())?)?;
        } else if !entry.file_type().is_dir() {
            return Err(Archive::link(name).into());
        }
    }
    Ok(archive)
}
