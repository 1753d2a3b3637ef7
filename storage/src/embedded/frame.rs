//! The bytes of the event log.
//!
//! ```text
//! events = "answerd log v1\n\0" frame* zero*
//! frame  = length:u32 first:u64 count:u32 crc32(payload):u32 crc32(the 20 bytes before):u32 payload
//! mark   = end:u64 crc32(end):u32
//! ```
//!
//! Numbers are little-endian. A frame is one batch: `count` events from number `first`, as a bincode list.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use crate::codec::{decode, encode};
use crate::{Event, Result};

pub const MAGIC: &[u8; 16] = b"answerd log v1\n\0";
pub const HEADER: usize = 24;

/// A place between two frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub offset: u64,
    /// How many events come before it.
    pub events: u64,
}

pub struct Frame {
    pub first: u64,
    pub next: Position,
    payload: Vec<u8>,
}

impl Position {
    pub const START: Self = Self { offset: MAGIC.len() as u64, events: 0 };
}

impl Frame {
    pub fn write(first: u64, events: &[Event]) -> Vec<u8> {
        let payload = encode(&events);
        let length = payload.len() as u32;
        let count = events.len() as u32;
        let sum = crc32fast::hash(&payload);
        let fields =
            [&length.to_le_bytes()[..], &first.to_le_bytes(), &count.to_le_bytes(), &sum.to_le_bytes()].concat();
        [sealed(&fields), payload].concat()
    }

    /// The frame at `offset`, if a whole and sound one ends by `limit`.
    pub fn read(file: &File, offset: u64, limit: u64) -> Result<Option<Self>> {
        Self::read_with(offset, limit, |bytes, at| file.read_exact_at(bytes, at))
    }

    /// The same, through `fill`, which is asked for bytes in their order and told where they start.
    pub fn read_with(
        offset: u64,
        limit: u64,
        mut fill: impl FnMut(&mut [u8], u64) -> io::Result<()>,
    ) -> Result<Option<Self>> {
        let mut header = [0; HEADER];
        if offset + HEADER as u64 > limit {
            return Ok(None);
        }
        fill(&mut header, offset)?;
        if !is_header(&header) {
            return Ok(None);
        }

        let word = |at: usize| u32::from_le_bytes(header[at..at + 4].try_into().expect("four bytes"));
        let length = word(0);
        let first = u64::from(word(4)) | u64::from(word(8)) << 32;
        let count = word(12);
        let sum = word(16);

        let start = offset + HEADER as u64;
        let next = Position { offset: start + u64::from(length), events: first.saturating_add(count.into()) };
        if next.offset > limit {
            return Ok(None);
        }
        let mut payload = vec![0; length as usize];
        fill(&mut payload, start)?;
        Ok((crc32fast::hash(&payload) == sum).then_some(Self { first, next, payload }))
    }

    pub fn events(&self) -> Result<Vec<Event>> {
        decode(&self.payload)
    }
}

pub fn is_header(bytes: &[u8]) -> bool {
    bytes[..4] != [0; 4] && unsealed(bytes).is_some()
}

pub fn write_mark(end: u64) -> Vec<u8> {
    sealed(&end.to_le_bytes())
}

pub fn read_mark(bytes: &[u8]) -> Option<u64> {
    unsealed(bytes)?.try_into().ok().map(u64::from_le_bytes)
}

fn sealed(fields: &[u8]) -> Vec<u8> {
    [fields, &crc32fast::hash(fields).to_le_bytes()].concat()
}

fn unsealed(bytes: &[u8]) -> Option<&[u8]> {
    let (fields, sum) = bytes.split_last_chunk::<4>()?;
    (crc32fast::hash(fields).to_le_bytes() == *sum).then_some(fields)
}
