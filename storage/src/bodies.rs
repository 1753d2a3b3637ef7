//! The erasable content of a record. It is one file, so one deletion erases it all: the repeat key, the document, and
//! then any reference with its checksum.

use answerd_document::Digest;
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::backend::Blob;
use crate::embedded::blocking;
use crate::{Blobs, Error, PreparationId, Record, Result, Store};

const REPEAT_KEY: usize = 32;

/// A body as it is stored. Its document has not been held to its hash, so it may be searched, and never shown.
pub struct Body {
    bytes: Vec<u8>,
    document_end: usize,
}

impl Body {
    /// `None` unless it has the parts that its record says.
    fn new(bytes: Vec<u8>, record: &Record) -> Option<Self> {
        let document_end = REPEAT_KEY + record.size as usize;
        let is_whole = match bytes.get(document_end..)? {
            [] => true,
            rest => rest.split_last_chunk().is_some_and(|(reference, sum)| checksum(reference) == *sum),
        };
        is_whole.then_some(Self { bytes, document_end })
    }

    pub fn document(&self) -> &[u8] {
        &self.bytes[REPEAT_KEY..self.document_end]
    }

    /// The publisher's private note.
    pub fn reference(&self) -> Option<&str> {
        let (reference, _checksum) = self.bytes[self.document_end..].split_last_chunk::<4>()?;
        str::from_utf8(reference).ok()
    }
}

impl Store {
    /// Call it before appending the event that names the body. `repeat` is the key for [`repeat_of`](Self::repeat_of);
    /// it is stored in front of the document, so that erasing the one finds the other.
    pub async fn put_body(
        &self,
        id: PreparationId,
        document: &[u8],
        reference: Option<&str>,
        repeat: Digest,
    ) -> Result<()> {
        let mut bytes = [&repeat.0, document].concat();
        if let Some(reference) = reference.map(str::as_bytes) {
            bytes.extend(reference);
            bytes.extend(checksum(reference));
        }
        if let Some(in_flight) = self.ledger.in_flight() {
            self.note(in_flight.add(id).await)?;
        }
        self.note(self.blobs.put_body(id, bytes, repeat).await)
    }

    /// The document's bytes, only if they are the ones that the record names.
    pub async fn body(&self, record: &Record) -> Result<Vec<u8>> {
        Ok(self.body_and_reference(record).await?.0)
    }

    pub async fn body_and_reference(&self, record: &Record) -> Result<(Vec<u8>, Option<String>)> {
        let body = read_checked(&*self.blobs, record).await?;
        let reference = body.reference().map(str::to_owned);
        let mut document = body.bytes;
        document.truncate(body.document_end);
        document.drain(..REPEAT_KEY);
        Ok((document, reference))
    }

    /// In the order of the records. `None` stands for one that is missing or cut short.
    pub async fn bodies_to_search(&self, records: &[Record]) -> Result<Vec<Option<Body>>> {
        let found = self.blobs.get_bodies(records.iter().map(|record| record.id).collect()).await?;
        Ok(found.into_iter().zip(records).map(|(bytes, record)| Body::new(bytes?, record)).collect())
    }

    /// The latest preparation that was stored with this key.
    pub async fn repeat_of(&self, repeat: Digest) -> Result<Option<PreparationId>> {
        let target = self.blobs.get(Blob::Repeat(repeat)).await?;
        Ok(target.and_then(|text| str::from_utf8(&text).ok()?.parse().ok()))
    }

    /// Deletes bodies and what points at them. If it fails, a later [`tidy`](Self::tidy) finishes.
    pub async fn erase(&self, ids: &[PreparationId]) -> Result<()> {
        self.note(self.erase_and_count(ids).await).map(drop)
    }

    /// Erases them, and gives how many blobs that was.
    pub(crate) async fn erase_and_count(&self, ids: &[PreparationId]) -> Result<usize> {
        const AT_ONCE: usize = 16;
        let blobs = stream::iter(ids.to_vec()).map(|id| self.blobs_of(id)).buffered(AT_ONCE).try_concat().await?;
        let count = blobs.len();
        self.blobs.delete(blobs).await?;
        if let Some(in_flight) = self.ledger.in_flight() {
            // They are erased all the same, and the next search finds that.
            let _ = self.note(in_flight.remove(ids).await);
        }
        Ok(count)
    }

    /// A body and any pointer to it. The pointer comes first, since only the body leads to it.
    async fn blobs_of(&self, id: PreparationId) -> Result<Vec<Blob>> {
        let repeat = self.blobs.get(Blob::Body(id)).await?.and_then(|body| body.first_chunk().copied().map(Digest));
        Ok(match repeat {
            Some(repeat) if self.repeat_of(repeat).await? == Some(id) => vec![Blob::Repeat(repeat), Blob::Body(id)],
            _ => vec![Blob::Body(id)],
        })
    }
}

/// A sound body, as it is stored.
pub(crate) async fn read_body(blobs: &dyn Blobs, record: &Record) -> Result<Vec<u8>> {
    Ok(read_checked(blobs, record).await?.bytes)
}

async fn read_checked(blobs: &dyn Blobs, record: &Record) -> Result<Body> {
    /// Reading and hashing more than this would hold up the other tasks of an async thread.
    const SMALL: u64 = 256 << 10;

    let damaged = || Error::Damaged("a document's body is missing or damaged; `answerd check` names it".into());
    let blob = Blob::Body(record.id);
    let bytes = if record.size <= SMALL { blobs.get_small(blob).await? } else { blobs.get(blob).await? };
    let body = bytes.and_then(|bytes| Body::new(bytes, record)).ok_or_else(damaged)?;
    let expected = record.document;
    let check = move || if Digest::of(body.document()) == expected { Ok(body) } else { Err(damaged()) };
    if record.size <= SMALL { check() } else { blocking(check).await }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}
