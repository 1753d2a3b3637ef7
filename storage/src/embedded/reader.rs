//! Reading the event log without writing to it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use super::disk::absent_as_none;
use super::frame::{Frame, Position};
use super::log::{EVENTS, Scan, damaged, read_mark, scan};
use crate::{Error, Event, Events, Result};

/// How many events lie between two waypoints, at least.
const STRIDE: u64 = 1024;

#[derive(Clone)]
pub struct Reader(Arc<ReaderState>);

struct ReaderState {
    folder: PathBuf,
    file: File,
    /// The end of the durable frames. Without it, the mark says, since a daemon may be appending.
    end: Mutex<Option<u64>>,
    /// The frame in which the last read ended, so that paging is linear.
    resume: Mutex<Position>,
    /// In their order, so that a read from any event starts near it.
    waypoints: Mutex<Vec<Position>>,
}

impl Reader {
    /// For a log that a daemon is writing.
    pub fn following(folder: &Path) -> Result<Self> {
        let file = absent_as_none(File::open(folder.join(EVENTS)))?;
        let file = file.ok_or_else(|| Error::Unfit(format!("{} holds no event log", folder.display())))?;
        Ok(Self(Arc::new(ReaderState {
            folder: folder.to_owned(),
            file,
            end: Mutex::default(),
            resume: Mutex::new(Position::START),
            waypoints: Mutex::default(),
        })))
    }

    /// For a log that nothing is writing: it ends where a daemon that opened it would find its end.
    pub fn at_rest(folder: &Path) -> Result<Self> {
        let reader = Self::following(folder)?;
        let Scan { end, waypoints, .. } = scan(&reader.0.file, folder)?;
        Ok(reader.knowing(end, waypoints))
    }

    /// Takes over what a scan has found.
    pub(super) fn knowing(self, end: Position, waypoints: Vec<Position>) -> Self {
        self.set_end(end);
        *self.0.waypoints.lock().expect("not poisoned") = waypoints;
        self
    }

    /// Whether the mark is there, without which a log that was cut short looks whole.
    pub fn has_mark(&self) -> Result<bool> {
        Ok(read_mark(&self.0.folder)?.is_some())
    }

    pub(super) fn set_end(&self, end: Position) {
        *self.0.end.lock().expect("not poisoned") = Some(end.offset);
    }

    /// The length of the frames, if their end has been set.
    pub(super) fn bytes(&self) -> u64 {
        self.0.end.lock().expect("not poisoned").unwrap_or_default()
    }

    pub(super) fn read(&self, from: u64, limit: usize) -> Result<Vec<Event>> {
        let state = &self.0;
        let known = *state.end.lock().expect("not poisoned");
        let end = match known {
            Some(end) => end,
            None => read_mark(&state.folder)?
                .ok_or_else(|| Error::Unavailable("the log's head mark is unreadable".into()))?,
        };

        let mut at = self.nearest_before(from);
        let mut events = Vec::new();
        while events.len() < limit && at.offset < end {
            *state.resume.lock().expect("not poisoned") = at;
            note_waypoint(&mut state.waypoints.lock().expect("not poisoned"), at);
            let frame = Frame::read(&state.file, at.offset, end)?.filter(|frame| frame.first == at.events);
            let frame = frame.ok_or_else(|| damaged(&state.folder, at))?;
            if frame.next.events > from {
                let wanted = limit - events.len();
                events.extend(frame.events()?.into_iter().skip(from.saturating_sub(at.events) as usize).take(wanted));
            }
            at = frame.next;
        }
        Ok(events)
    }

    fn nearest_before(&self, event: u64) -> Position {
        let resume = *self.0.resume.lock().expect("not poisoned");
        let waypoints = self.0.waypoints.lock().expect("not poisoned");
        let earlier = &waypoints[..waypoints.partition_point(|it| it.events <= event)];
        let waypoint = earlier.last().copied().unwrap_or(Position::START);
        if (waypoint.events..=event).contains(&resume.events) { resume } else { waypoint }
    }
}

#[async_trait]
impl Events for Reader {
    async fn events(&self, from: u64, limit: usize) -> Result<Vec<Event>> {
        let reader = self.clone();
        super::blocking(move || reader.read(from, limit)).await
    }
}

pub fn note_waypoint(waypoints: &mut Vec<Position>, at: Position) {
    if at.events >= waypoints.last().map_or(0, |last| last.events) + STRIDE {
        waypoints.push(at);
    }
}
