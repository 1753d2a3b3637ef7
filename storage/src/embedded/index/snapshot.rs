//! The rows as they were after some number of events, in files that survive a power cut.
//!
//! Each layer holds what a span of events changed, and hides what older ones say of the same keys. A span is at least
//! twice as long as the next, so there are few layers, and a row is written again only a few times.

use std::cmp::{Ordering, Reverse};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use answerd_document::Digest;

use super::table::{Entries, Entry, Table};
use crate::codec::encode;
use crate::embedded::{Disk, Reader};
use crate::rows;
use crate::{Event, Result};

/// Its files are open, so a copy stays whole when they are replaced.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// The oldest comes first.
    layers: Vec<Layer>,
}

#[derive(Clone)]
struct Layer {
    events: Range<u64>,
    path: PathBuf,
    table: Arc<Table>,
}

impl Snapshot {
    /// The longest run of layers in the folder that belong to this log. It removes all else there.
    pub fn open(disk: &Disk, folder: &Path, log: &Reader) -> Result<Self> {
        let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort_by_key(|path| span_of(path).map(|events| (events.start, Reverse(events.end))));

        let mut snapshot = Self::default();
        for path in paths {
            if let Some(events) = span_of(&path).filter(|events| events.start == snapshot.events())
                && let Some(last) = log.read(events.end - 1, 1)?.pop()
                && path == folder.join(name_of(&events, &last))
                && let Ok(table) = Table::open(&path)
            {
                snapshot.layers.push(Layer { events, path, table: table.into() });
            } else if path.is_dir() {
                fs::remove_dir_all(path)?;
            } else {
                disk.remove(&path)?;
            }
        }
        Ok(snapshot)
    }

    /// Adds what the events after it changed. `last` is the last of them, and `end` the number of the next.
    pub fn extend(&mut self, disk: &Disk, folder: &Path, changes: Entries, last: &Event, end: u64) -> Result<()> {
        let mut kept = self.clone();
        let mut merged = Vec::new();
        let mut entries = changes;
        while let Some(layer) = kept.layers.pop_if(|it| it.events.end - it.events.start < 2 * (end - it.events.end)) {
            entries = overlay(entries, layer.table.entries_from(&[]));
            merged.push(layer.path);
        }

        let events = kept.events()..end;
        let path = folder.join(name_of(&events, last));
        let mut needed = entries.filter_map(|entry| entry.and_then(|it| kept.unless_needless(it)).transpose());
        disk.replace_with(&path, |file| Table::write(file, &mut needed))?;
        drop(needed);

        kept.layers.push(Layer { events, table: Table::open(&path)?.into(), path });
        *self = kept;
        Ok(merged.iter().try_for_each(|path| disk.remove(path))?)
    }

    /// Makes it empty. A file that cannot be removed is checked again at the next start.
    pub fn discard(&mut self, disk: &Disk) {
        for layer in self.layers.drain(..) {
            let _ = disk.remove(&layer.path);
        }
    }

    /// How many events it covers.
    pub fn events(&self) -> u64 {
        self.layers.last().map_or(0, |layer| layer.events.end)
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        for layer in self.layers.iter().rev() {
            if let Some(value) = layer.table.get(key)? {
                return Ok(value);
            }
        }
        Ok(None)
    }

    /// Its entries from a key on, with `newer` laid over them.
    pub fn under<'a>(&self, newer: Entries<'a>, first: &[u8]) -> Entries<'a> {
        self.layers.iter().rev().fold(newer, |newer, layer| overlay(newer, layer.table.entries_from(first)))
    }

    /// Gives the entry, unless it deletes a row that this snapshot does not have.
    fn unless_needless(&self, entry: Entry) -> Result<Option<Entry>> {
        let (key, value) = &entry;
        let is_needed = value.is_some() || self.get(key)?.is_some();
        Ok(is_needed.then_some(entry))
    }
}

/// Merges two runs of entries. Of two with one key, only the newer is kept.
fn overlay<'a>(newer: Entries<'a>, older: Entries<'a>) -> Entries<'a> {
    let mut newer = newer.peekable();
    let mut older = older.peekable();
    Box::new(std::iter::from_fn(move || {
        let order = match (newer.peek(), older.peek()) {
            (Some(Ok((new, _))), Some(Ok((old, _)))) => new.cmp(old),
            (Some(Err(_)), _) | (_, None) => Ordering::Less,
            (_, Some(Err(_))) | (None, _) => Ordering::Greater,
        };
        if order == Ordering::Equal {
            older.next();
        }
        if order == Ordering::Greater { older.next() } else { newer.next() }
    }))
}

/// A layer's file name. Its hash ties the layer to the format of its rows and to its last event.
fn name_of(events: &Range<u64>, last: &Event) -> String {
    let tie = Digest::of(encode(&(rows::VERSION, last)));
    format!("{}-{}-{}.rows", events.start, events.end, &tie.hex()[..16])
}

fn span_of(path: &Path) -> Option<Range<u64>> {
    let mut parts = path.file_name()?.to_str()?.split('-').map(str::parse);
    Some(parts.next()?.ok()?..parts.next()?.ok()?).filter(|events| !events.is_empty())
}
