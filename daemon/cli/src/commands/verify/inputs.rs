//! Reading the files that a reader gives to `verify`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use answerd_client::timestamp::Roots;
use answerd_core::{archives, bundled, files};
use answerd_document::archive::{Archive, is_clutter};
use answerd_document::verify::Finding;
use answerd_document::{Artifacts, Bundle, TrustFile};
use anyhow::{Context, Result};

const LARGEST_ROOTS: u64 = 16 << 20;

static BUNDLED: LazyLock<Artifacts> = LazyLock::new(|| {
    let mut artifacts = Artifacts::default();
    for plugin in bundled::PLUGINS {
        artifacts.add(plugin.wasm);
    }
    for file in bundled::packages().into_iter().flat_map(|(_, files)| files.into_values()) {
        artifacts.add(file);
    }
    artifacts
});

pub fn read_trust(path: &Path) -> Result<TrustFile> {
    let bytes = files::bytes(path, TrustFile::MAX_BYTES).context("--trust takes the publisher's keys file")?;
    TrustFile::parse(&bytes).with_context(|| path.display().to_string())
}

pub fn read_roots(path: &Path) -> Result<Roots> {
    let bytes = files::bytes(path, LARGEST_ROOTS)?;
    Roots::from_pem(answerd_plugin::decode_text(&bytes).unwrap_or_default().as_bytes())
        .with_context(|| path.display().to_string())
}

/// The outer error is a path that cannot be opened. The inner one says why what is there is no usable bundle.
pub fn read_bundle(path: &Path, answer_limit: u64) -> Result<Result<Bundle, Finding>> {
    let cannot_read = || format!("cannot read {}", path.display());
    Ok(if path.is_dir() {
        let open = |name: &str| File::open(path.join(name)).map(BufReader::new);
        Bundle::read_folder(&list(path).with_context(cannot_read)?, open, answer_limit)
    } else if path.is_file() {
        Bundle::read_zip(BufReader::new(File::open(path).with_context(cannot_read)?), answer_limit)
    } else {
        // A pipe can be read only from its start.
        Bundle::read_zip(Cursor::new(files::bytes(path, Bundle::MAX_BYTES)?), answer_limit)
    })
}

/// What this release bundles counts too, since files are matched by hash.
pub fn read_supplied(paths: &[PathBuf], limit: u64) -> Result<Artifacts> {
    let mut artifacts = Artifacts::backed_by(&BUNDLED);
    for path in paths {
        let name = path.display().to_string();
        if path.is_dir() {
            for (inner, bytes) in files::tree(path, limit)?.into_files() {
                add_file(&mut artifacts, format!("{}/{inner}", name.trim_end_matches('/')), bytes, limit);
            }
        } else {
            add_file(&mut artifacts, name, files::bytes(path, limit)?, limit);
        }
    }
    Ok(artifacts)
}

/// Of an archive, it also adds what is inside. One that does not unpack is a file like any other.
fn add_file(artifacts: &mut Artifacts, name: String, bytes: Vec<u8>, limit: u64) {
    let archive = archives::unpack(&bytes, limit).and_then(Result::ok);
    artifacts.add_given(name, bytes, archive.map(Archive::into_files).unwrap_or_default());
}

/// The sizes of a folder's plain files. It stops once there are more than any bundle has.
fn list(folder: &Path) -> Result<BTreeMap<String, u64>> {
    let mut sizes = BTreeMap::new();
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    for entry in entries.filter_entry(|entry| !entry.file_name().to_str().is_some_and(is_clutter)) {
        let entry = entry?;
        if entry.file_type().is_file() {
            sizes.insert(entry.path().strip_prefix(folder)?.to_string_lossy().into_owned(), entry.metadata()?.len());
        }
        if sizes.len() > Bundle::MAX_FILES {
            break;
        }
    }
    Ok(sizes)
}
