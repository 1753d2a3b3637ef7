//! A file of sorted rows that is written once, and read with memory that does not grow with it.
//!
//! ```text
//! table = block* trailer
//! ```
//!
//! A block is a run of bincode pairs of a key and an optional value. The blocks form a tree. Those at height 0 hold the
//! rows, and each one above holds the last key and the [`Place`] of each of its children. The trailer has the root's.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use bincode::config::standard;
use quick_cache::sync::Cache;

use crate::rows::Key;
use crate::{Error, Result};

/// A block is full from this many bytes.
const BLOCK: usize = 2048;
/// How many of the blocks between root and rows are kept in memory. Each leads to about 50 others.
const MOST_KEPT: usize = 1024;

/// A row, or the note that it is deleted.
pub type Entry = (Key, Option<Vec<u8>>);
/// In the order of their keys.
pub type Entries<'a> = Box<dyn Iterator<Item = Result<Entry>> + Send + 'a>;

pub struct Table {
    file: File,
    root: Block,
    /// By their offsets.
    inner: Cache<u64, Arc<Block>>,
}

#[derive(Clone)]
struct Block {
    bytes: Vec<u8>,
    height: u8,
}

/// Where a block is, and its checksum. So every byte that is read has been checked, from the trailer down.
struct Place {
    offset: u64,
    length: u32,
    checksum: u32,
    height: u8,
}

impl Table {
    pub fn write(file: &File, entries: impl Iterator<Item = Result<Entry>>) -> io::Result<()> {
        let mut builder = Builder { out: BufWriter::with_capacity(1 << 16, file), written: 0, open: Vec::new() };
        for entry in entries {
            let (key, value) = entry.map_err(io::Error::other)?;
            builder.add(0, key, value.as_deref())?;
        }
        builder.finish()
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let mut trailer = [0; Place::SIZE];
        let start = file.metadata()?.len().checked_sub(Place::SIZE as u64).ok_or_else(damaged)?;
        file.read_exact_at(&mut trailer, start)?;

        let place = Place::from_bytes(&trailer)?;
        if place.offset.checked_add(place.length.into()) != Some(start) {
            return Err(damaged());
        }
        Ok(Self { root: Block::read(&file, &place)?, file, inner: Cache::new(MOST_KEPT) })
    }

    /// `None` if it says nothing of the key, and `Some(None)` if it says that the row is deleted.
    pub fn get(&self, key: &[u8]) -> Result<Option<Option<Vec<u8>>>> {
        self.find_below(&self.root, key)
    }

    pub fn entries_from(self: &Arc<Self>, first: &[u8]) -> Entries<'static> {
        self.clone().entries_below(Ok(self.root.clone()), first.into())
    }

    fn find_below(&self, block: &Block, key: &[u8]) -> Result<Option<Option<Vec<u8>>>> {
        let Some((found, value)) = block.entries_from(key).next().transpose()? else { return Ok(None) };
        if block.height == 0 {
            return Ok((found == key).then(|| value.map(<[u8]>::to_vec)));
        }

        let place = Place::of_child(value)?;
        let read = || Block::read(&self.file, &place).map(Arc::new);
        let child = if place.height == 0 { read()? } else { self.inner.get_or_insert_with(&place.offset, read)? };
        self.find_below(&child, key)
    }

    fn entries_below(self: Arc<Self>, block: Result<Block>, first: Arc<[u8]>) -> Entries<'static> {
        let block = match block {
            Ok(block) => block,
            Err(failure) => return Box::new(std::iter::once(Err(failure))),
        };
        let owned = |(key, value): (&[u8], Option<&[u8]>)| (key.to_vec(), value.map(<[u8]>::to_vec));
        let entries: Vec<_> = block.entries_from(&first).map(|entry| entry.map(owned)).collect();
        if block.height == 0 {
            return Box::new(entries.into_iter());
        }

        Box::new(entries.into_iter().flat_map(move |entry| {
            let child = entry.and_then(|(_, value)| Block::read(&self.file, &Place::of_child(value.as_deref())?));
            self.clone().entries_below(child, first.clone())
        }))
    }
}

impl Block {
    fn read(file: &File, place: &Place) -> Result<Self> {
        let mut bytes = vec![0; place.length as usize];
        file.read_exact_at(&mut bytes, place.offset)?;
        if checksum(&bytes, place.height) != place.checksum {
            return Err(damaged());
        }
        Ok(Self { bytes, height: place.height })
    }

    fn entries_from<'a>(&'a self, first: &'a [u8]) -> impl Iterator<Item = Result<(&'a [u8], Option<&'a [u8]>)>> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || {
            while !rest.is_empty() {
                let bytes = std::mem::take(&mut rest);
                let Ok(((key, value), length)) = bincode::borrow_decode_from_slice(bytes, standard()) else {
                    return Some(Err(damaged()));
                };
                rest = &bytes[length..];
                if key >= first {
                    return Some(Ok((key, value)));
                }
            }
            None
        })
    }
}

impl Place {
    const SIZE: usize = 17;

    fn to_bytes(&self) -> Vec<u8> {
        let fields = (self.offset, self.length, self.checksum, self.height);
        bincode::encode_to_vec(fields, standard().with_fixed_int_encoding()).expect("numbers can be encoded")
    }

    /// Reads the value of an inner block's entry.
    fn of_child(value: Option<&[u8]>) -> Result<Self> {
        Self::from_bytes(value.ok_or_else(damaged)?)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let fields = bincode::decode_from_slice(bytes, standard().with_fixed_int_encoding());
        let ((offset, length, checksum, height), _) = fields.map_err(|_| damaged())?;
        Ok(Self { offset, length, checksum, height })
    }
}

struct Builder<'a> {
    out: BufWriter<&'a File>,
    written: u64,
    /// The block that is being filled at each height.
    open: Vec<OpenBlock>,
}

#[derive(Default)]
struct OpenBlock {
    bytes: Vec<u8>,
    last: Key,
}

impl Builder<'_> {
    fn add(&mut self, height: usize, key: Key, value: Option<&[u8]>) -> io::Result<()> {
        if self.at(height).bytes.len() >= BLOCK {
            let (last, place) = self.close(height)?;
            self.add(height + 1, last, Some(&place.to_bytes()))?;
        }

        let block = self.at(height);
        bincode::encode_into_std_write((&key, value), &mut block.bytes, standard()).map_err(io::Error::other)?;
        block.last = key;
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        let mut height = 0;
        loop {
            let (last, place) = self.close(height)?;
            height += 1;
            if height == self.open.len() {
                self.out.write_all(&place.to_bytes())?;
                return self.out.flush();
            }
            self.add(height, last, Some(&place.to_bytes()))?;
        }
    }

    fn close(&mut self, height: usize) -> io::Result<(Key, Place)> {
        let OpenBlock { bytes, last } = std::mem::take(self.at(height));
        self.out.write_all(&bytes)?;

        let height = height as u8;
        let place =
            Place { offset: self.written, length: bytes.len() as u32, checksum: checksum(&bytes, height), height };
        self.written += bytes.len() as u64;
        Ok((last, place))
    }

    fn at(&mut self, height: usize) -> &mut OpenBlock {
        if height == self.open.len() {
            self.open.push(OpenBlock::default());
        }
        &mut self.open[height]
    }
}

fn checksum(bytes: &[u8], height: u8) -> u32 {
    crc32fast::hash(bytes) ^ u32::from(height)
}

fn damaged() -> Error {
    Error::Unavailable("a file of the index is damaged".into())
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use tempfile::NamedTempFile;

    use super::*;
    use crate::projection::Writes;

    fn written(rows: &Writes) -> NamedTempFile {
        let file = NamedTempFile::new().unwrap();
        Table::write(file.as_file(), rows.clone().into_iter().map(Ok)).unwrap();
        file
    }

    fn read_all(file: &NamedTempFile, first: &[u8]) -> Result<Vec<Entry>> {
        Arc::new(Table::open(file.path())?).entries_from(first).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        /// Long keys make the tree four blocks high.
        #[test]
        fn a_table_reads_as_the_map_that_it_was_written_from(
            rows in btree_map(vec(0..3_u8, 0..6), proptest::option::of(vec(any::<u8>(), 0..40)), 0..200),
            asked in vec(vec(0..3_u8, 0..6), 8),
        ) {
            let long = |key: Key| [key, vec![1; 500]].concat();
            let rows: Writes = rows.into_iter().map(|(key, value)| (long(key), value)).collect();
            let file = written(&rows);

            let table = Table::open(file.path()).unwrap();
            for key in asked.into_iter().map(long) {
                assert_eq!(table.get(&key).unwrap().as_ref(), rows.get(&key));
                assert_eq!(read_all(&file, &key).unwrap(), Vec::from_iter(rows.clone().split_off(&key)));
            }
        }
    }

    #[test]
    fn damage_to_any_byte_is_an_error() {
        let file = written(&(0..3).map(|key| (vec![key], Some(vec![key; BLOCK / 2]))).collect());
        for (offset, byte) in (0..).zip(std::fs::read(file.path()).unwrap()) {
            file.as_file().write_all_at(&[byte ^ 1], offset).unwrap();
            assert!(read_all(&file, &[]).is_err(), "byte {offset}");
            file.as_file().write_all_at(&[byte], offset).unwrap();
        }
        assert_eq!(read_all(&file, &[]).unwrap().len(), 3);
    }
}
