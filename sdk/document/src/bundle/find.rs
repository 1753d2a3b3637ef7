//! Finding a bundle in a zip or a folder, from the names of the files alone.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read, Seek};

use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};

use super::parts::{self, damaged};
use super::{ANSWER, Bundle, ENVELOPE, KEY, PROOF, Sizes};
use crate::TrustFile;
use crate::archive::is_clutter;
use crate::verify::{Conclusion, Finding, Found};

/// A zip that holds one bundle.
pub struct Zipped<R> {
    zip: ZipArchive<R>,
    sizes: Sizes,
    positions: HashMap<String, usize>,
    root: String,
}

pub enum InFolder<R> {
    Zipped(Zipped<R>),
    /// The folder that holds the parts, with its last slash.
    Unpacked(String),
}

pub fn in_zip<R: Read + Seek>(mut file: R) -> Result<Zipped<R>, Finding> {
    let mut start = Vec::new();
    file.by_ref().take(2).read_to_end(&mut start).map_err(damaged)?;
    if start != b"PK" {
        file.take(TrustFile::MAX_BYTES - 1).read_to_end(&mut start).map_err(damaged)?;
        return Err(what_it_is_instead(&start).into());
    }

    let zip = ZipArchive::with_config(Config { archive_offset: ArchiveOffset::Known(0) }, file).map_err(damaged)?;
    check_count(zip.len())?;

    let mut sizes = Sizes::new();
    let mut positions = HashMap::new();
    let mut unsafe_entry = zip.has_duplicate_names().then(|| "a name is repeated".to_owned());
    for position in 0..zip.len() {
        let entry = zip.by_index_data(position).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let path = name.trim_start_matches("./");
        if path.is_empty() || path.ends_with('/') {
            continue;
        }
        let leaves_root = path.split('/').any(|part| matches!(part, "" | "." | ".."));
        if leaves_root || entry.is_symlink() || sizes.contains_key(path) {
            unsafe_entry.get_or_insert_with(|| format!("{path:?}"));
        }
        sizes.insert(path.to_owned(), entry.size());
        positions.insert(path.to_owned(), position);
    }

    let roots = roots_among(&sizes);
    if !roots.is_empty()
        && let Some(entry) = unsafe_entry
    {
        return Err(Found::UnsafeArchive.because(entry));
    }
    let root = the_only(roots.into_iter().map(|root| (root.clone(), root)).collect())?;
    Ok(Zipped { zip, sizes, positions, root })
}

pub fn in_folder<R: Read + Seek>(sizes: &Sizes, open: impl Fn(&str) -> io::Result<R>) -> Result<InFolder<R>, Finding> {
    let paths: Vec<_> = sizes.keys().filter(|path| !path.split('/').any(is_clutter)).collect();
    check_count(paths.len())?;

    let mut found: Vec<_> =
        roots_among(sizes).into_iter().map(|root| (root.clone(), InFolder::Unpacked(root))).collect();
    let mut trouble = None;
    for path in paths.into_iter().filter(|path| path.to_ascii_lowercase().ends_with(".zip")) {
        match open(path).map_err(damaged).and_then(in_zip) {
            Ok(zipped) => found.push((path.clone(), InFolder::Zipped(zipped))),
            Err(finding) if finding.conclusion() == Conclusion::NotBundle => {}
            Err(finding) => trouble = trouble.or(Some(finding)),
        }
    }
    match trouble {
        Some(finding) if found.is_empty() => Err(finding),
        _ => the_only(found),
    }
}

impl<R: Read + Seek> Zipped<R> {
    pub fn read(mut self, answer_limit: u64) -> Result<Bundle, Finding> {
        parts::read(&self.sizes, &self.root, answer_limit, |path, size| {
            parts::exactly(self.zip.by_index(self.positions[path])?, size)
        })
    }
}

/// The folders, each with its last slash, that hold at least two of a bundle's four parts.
fn roots_among(sizes: &Sizes) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for path in sizes.keys().filter(|path| !path.split('/').any(is_clutter)) {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        if [ANSWER, ENVELOPE, KEY, PROOF].contains(&name) {
            *counts.entry(folder).or_default() += 1;
        }
    }
    counts.into_iter().filter(|(_, count)| *count >= 2).map(|(folder, _)| folder.to_owned()).collect()
}

fn the_only<T>(mut found: Vec<(String, T)>) -> Result<T, Finding> {
    if found.len() > 1 {
        let mut names: Vec<_> = found.iter().map(|(name, _)| if name.is_empty() { "./" } else { name }).collect();
        names.sort_unstable();
        return Err(Found::SeveralBundles { names: names.join(", ") }.into());
    }
    found.pop().map(|(_, only)| only).ok_or_else(|| Found::NotBundle.into())
}

fn check_count(files: usize) -> Result<(), Finding> {
    if files > Bundle::MAX_FILES {
        return Err(Found::TooManyFiles { limit: Bundle::MAX_FILES.to_string() }.into());
    }
    Ok(())
}

/// Recognises the two files that a reader most often gives in place of a bundle.
fn what_it_is_instead(start: &[u8]) -> Found {
    if start.starts_with(br#"{"assistant":"#) {
        Found::AnswerAlone
    } else if TrustFile::parse(start).is_ok() {
        Found::TrustFile
    } else {
        Found::NotBundle
    }
}
