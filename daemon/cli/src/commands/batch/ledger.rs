//! Which document each row has, in a file beside the results. A row's line is durable before the row is published, so
//! no later run gives it a second page, not even once the first is revoked.

use std::collections::HashMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use answerd_api::PreparationId;
use answerd_api::tools::{Gist, Row};
use answerd_document::Digest;
use answerd_storage::embedded::Disk;
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::results::beside;

pub struct Ledger {
    pub path: PathBuf,
    form: String,
    file: File,
    length: u64,
    /// A later line about a row takes the place of an earlier one.
    entries: HashMap<Key, Entry>,
}

pub type Key = [u8; 16];

/// Where a row's line is.
#[derive(Clone, Copy)]
pub struct Entry {
    pub id: PreparationId,
    offset: u64,
    length: u32,
}

/// One line, as JSON.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    /// A hash of the form's id and the row's case.
    key: Digest,
    preparation_id: PreparationId,
    answer: Gist,
}

impl Ledger {
    pub fn path_beside(results: &Path) -> PathBuf {
        beside(results, "batch")
    }

    pub fn open(results: &Path, form: &str) -> Result<Self> {
        let path = Self::path_beside(results);
        let file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another batch is writing {}", results.display()),
            outcome => outcome?,
        }

        let mut ledger = Self { path, form: form.to_owned(), file, length: 0, entries: HashMap::new() };
        ledger.read_lines().with_context(|| format!("cannot read {}", ledger.path.display()))?;
        Disk::default().sync_folder(std::path::absolute(results)?.parent().unwrap_or(Path::new("/")))?;
        Ok(ledger)
    }

    pub fn key_of(&self, row: &Row) -> Key {
        short(self.hash_of(row))
    }

    pub fn get(&self, row: &Row) -> Option<Entry> {
        self.entries.get(&self.key_of(row)).copied()
    }

    pub fn entries(&self) -> Vec<(Key, PreparationId)> {
        self.entries.iter().map(|(key, entry)| (*key, entry.id)).collect()
    }

    /// Treats a row as not prepared. Its line stays in the file, and a later one replaces it.
    pub fn forget(&mut self, key: Key) {
        self.entries.remove(&key);
    }

    pub fn answer_of(&self, entry: Entry) -> Result<Gist> {
        let mut bytes = vec![0; entry.length as usize];
        self.file.read_exact_at(&mut bytes, entry.offset)?;
        Ok(serde_json::from_slice::<Line>(&bytes)?.answer)
    }

    pub fn add(&mut self, row: &Row, preparation_id: PreparationId, answer: Gist) -> Result<()> {
        let line = Line { key: self.hash_of(row), preparation_id, answer };
        let mut bytes = serde_json::to_vec(&line)?;
        bytes.push(b'\n');
        self.file.write_all(&bytes).with_context(|| format!("cannot write {}", self.path.display()))?;
        self.note(&line, bytes.len());
        Ok(())
    }

    /// Call it before publishing what was added.
    pub fn sync(&self) -> Result<()> {
        Ok(self.file.sync_data()?)
    }

    fn read_lines(&mut self) -> Result<()> {
        let mut reader = BufReader::new(self.file.try_clone()?);
        let mut bytes = Vec::new();
        while reader.read_until(b'\n', &mut bytes)? > 0 && bytes.ends_with(b"\n") {
            self.note(&serde_json::from_slice(&bytes)?, bytes.len());
            bytes.clear();
        }
        // The row of a line that was cut short was not published.
        Ok(self.file.set_len(self.length)?)
    }

    fn note(&mut self, line: &Line, length: usize) {
        self.entries
            .insert(short(line.key), Entry { id: line.preparation_id, offset: self.length, length: length as u32 });
        self.length += length as u64;
    }

    fn hash_of(&self, row: &Row) -> Digest {
        Digest::of_parts(&[self.form.as_bytes(), &[0], row.case.key.as_deref().unwrap_or_default().as_bytes()])
    }
}

/// A run that stopped at its checks leaves nothing behind.
impl Drop for Ledger {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

fn short(hash: Digest) -> Key {
    *hash.0.first_chunk().expect("a hash has 32 bytes")
}
