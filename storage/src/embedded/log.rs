//! The event log's two files: recovering and appending.
//!
//! `events` holds the frames and, after them, zeros that keep disk space in reserve. `head` marks the end of the last
//! acknowledged batch. It is written after that batch's sync and never ahead of it, so whatever it covers was
//! acknowledged, may be under a signed checkpoint, and must never be mistaken for a torn write.

use std::fs::{self, File, OpenOptions};
use std::io::{BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::disk::{Disk, absent_as_none};
use super::frame::{self, Frame, HEADER, MAGIC, Position};
use super::reader::{Reader, note_waypoint};
use crate::{Error, Event, Result};

pub const EVENTS: &str = "events";
const MARK: &str = "head";

/// Space that only closing events may use: enough for more than 15,000 of them.
const RESERVE: u64 = 1 << 20;

pub struct Writer {
    disk: Disk,
    folder: PathBuf,
    file: File,
    mark: File,
    pub end: Position,
    /// The file's length, all of it on disk.
    allocated: u64,
    /// The length of a frame after `end` that may or may not have reached the disk.
    in_doubt: Option<usize>,
}

impl Writer {
    /// Opens or creates the log, and drops a torn last batch. The caller moves the reader's end on after each append.
    pub fn open(disk: &Disk, folder: &Path) -> Result<(Self, Reader)> {
        let path = folder.join(EVENTS);
        let mark_path = folder.join(MARK);
        disk.create_folder(folder)?;
        if !path.exists() {
            if mark_path.exists() {
                return Err(Error::Damaged(format!("{} is missing; restore it from a backup", path.display())));
            }
            disk.replace(&path, MAGIC)?;
        }

        let file = OpenOptions::new().read(true).write(true).open(&path)?;
        let Scan { end, torn, waypoints } = scan(&file, folder)?;
        require_sign_of_end(&file, folder, end)?;
        if mark_path.exists() {
            // A start that was cut short may have left its name unsynced.
            disk.sync_folder(folder)?;
        } else {
            disk.replace(&mark_path, &frame::write_mark(Position::START.offset))?;
        }

        let mark = OpenOptions::new().write(true).open(mark_path)?;
        let allocated = file.metadata()?.len();
        let mut writer =
            Self { disk: disk.clone(), folder: folder.to_owned(), file, mark, end, allocated, in_doubt: Some(torn) };
        if torn > 0 {
            tracing::warn!(offset = end.offset, "dropping a torn last batch, which was never acknowledged");
        }
        // Also with nothing torn: a killed process may have left a whole frame that is not yet on disk.
        writer.settle()?;
        writer.write_mark();
        Ok((writer, Reader::following(folder)?.knowing(end, waypoints)))
    }

    /// Whether there is room for ordinary events, beyond the reserve.
    pub fn has_room(&mut self) -> bool {
        self.allocate(self.end.offset + RESERVE).is_ok()
    }

    /// Returns once the events are durable.
    pub fn append(&mut self, events: &[Event]) -> Result<()> {
        self.settle()?;
        let frame = Frame::write(self.end.events, events);
        let next =
            Position { offset: self.end.offset + frame.len() as u64, events: self.end.events + events.len() as u64 };
        self.allocate(next.offset)?;

        let path = self.folder.join(EVENTS);
        let written = self.disk.write_at(&self.file, &path, &frame, self.end.offset);
        if let Err(error) = written.and_then(|()| self.disk.sync_file(&self.file, &path)) {
            self.in_doubt = Some(frame.len());
            // If this fails too, nothing more is written until it succeeds.
            let _ = self.settle();
            return Err(Error::Unknown(error.to_string()));
        }
        self.end = next;
        self.write_mark();
        Ok(())
    }

    pub fn close(&self) {
        // A mark that lags only protects less.
        let _ = self.disk.sync_file(&self.mark, &self.folder.join(MARK));
    }

    /// Zeroes the frame that a failed write left in doubt, if there is one.
    ///
    /// After a failed sync the kernel may show bytes that the disk never got, so reading back settles nothing.
    /// Zeroing the frame does: nobody has seen its events.
    pub fn settle(&mut self) -> Result<()> {
        if let Some(length) = self.in_doubt {
            self.zero(self.end.offset, length)?;
            self.in_doubt = None;
        }
        Ok(())
    }

    fn allocate(&mut self, length: u64) -> Result<()> {
        if self.allocated < length {
            let target = length + RESERVE / 4;
            self.zero(self.allocated, (target - self.allocated) as usize)?;
            self.allocated = target;
        }
        Ok(())
    }

    fn zero(&self, offset: u64, length: usize) -> Result<()> {
        let path = self.folder.join(EVENTS);
        self.disk.write_at(&self.file, &path, &vec![0; length], offset)?;
        Ok(self.disk.sync_file(&self.file, &path)?)
    }

    fn write_mark(&self) {
        if let Err(error) =
            self.disk.write_at(&self.mark, &self.folder.join(MARK), &frame::write_mark(self.end.offset), 0)
        {
            tracing::warn!(%error, "the log's head mark was not written");
        }
    }
}

pub struct Scan {
    pub end: Position,
    /// How many bytes after `end` are left from a torn write.
    torn: usize,
    pub waypoints: Vec<Position>,
}

/// Finds the end of the log, and tells a torn last batch from damage. The file must just have been opened.
pub fn scan(file: &File, folder: &Path) -> Result<Scan> {
    let length = file.metadata()?.len();
    let mut magic = [0; MAGIC.len()];
    let mut input = BufReader::with_capacity(1 << 18, file);
    if input.read_exact(&mut magic).is_err() || magic != *MAGIC {
        return Err(damaged(folder, Position { offset: 0, events: 0 }));
    }

    let mut end = Position::START;
    let mut waypoints = Vec::new();
    while let Some(frame) = Frame::read_with(end.offset, length, |bytes, _| input.read_exact(bytes))?
        && frame.first == end.events
    {
        end = frame.next;
        note_waypoint(&mut waypoints, end);
    }
    let mark = read_mark(folder)?;
    if mark.is_some_and(|acknowledged| acknowledged > end.offset) {
        return Err(damaged(folder, end));
    }

    let mut tail = vec![0; (length - end.offset) as usize];
    file.read_exact_at(&mut tail, end.offset)?;
    // A batch is written only once the one before it is durable, so a sound frame further on proves damage.
    for (offset, _) in (end.offset..).zip(tail.windows(HEADER)).filter(|(_, bytes)| frame::is_header(bytes)) {
        if Frame::read(file, offset, length)?.is_some() {
            return Err(damaged(folder, end));
        }
    }

    let torn = tail.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    // Only the mark can show that these bytes were never acknowledged.
    if torn > 0 && mark.is_none() { Err(damaged(folder, end)) } else { Ok(Scan { end, torn, waypoints }) }
}

/// Fails unless something shows that the log is complete, since one that was cut short between two frames looks whole.
/// A crash can garble the mark, but it neither shortens it nor takes away the zeros after the last frame.
fn require_sign_of_end(file: &File, folder: &Path, end: Position) -> Result<()> {
    let is_whole = match absent_as_none(fs::read(folder.join(MARK)))? {
        None => end.events == 0,
        Some(mark) if frame::read_mark(&mark).is_some() => true,
        Some(mark) => {
            mark.len() == frame::write_mark(0).len() && (end.events == 0 || file.metadata()?.len() > end.offset)
        }
    };
    if is_whole {
        return Ok(());
    }
    Err(Error::Damaged(format!(
        "{} is lost or damaged, so nothing shows that the log is complete. Nothing was changed; run `answerd backup` \
         into a new folder, and restore that",
        folder.join(MARK).display()
    )))
}

pub fn read_mark(folder: &Path) -> Result<Option<u64>> {
    Ok(absent_as_none(fs::read(folder.join(MARK)))?.and_then(|bytes| frame::read_mark(&bytes)))
}

pub fn damaged(folder: &Path, at: Position) -> Error {
    Error::Damaged(format!(
        "the event log {} is damaged at byte {}, where event {} should begin. Nothing was changed; restore from a backup",
        folder.join(EVENTS).display(),
        at.offset,
        at.events
    ))
}
