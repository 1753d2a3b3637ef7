//! Copying a store into another.

use super::replay::Replay;
use super::{CHUNK, Findings, Source, content};
use crate::{Error, Events, Result, Store};

/// Copies the log, with the bodies and artifacts that are open at its end, into an empty store or an earlier copy.
/// What is missing or damaged is left out and listed. The target stays marked as a copy.
pub async fn copy(source: &Source, target: &Store) -> Result<Findings> {
    let findings = extend(source, target).await?;
    target.prune().await?;
    Ok(findings)
}

/// The same, and erases nothing. Content comes before the events that name it.
pub(super) async fn extend(source: &Source, target: &Store) -> Result<Findings> {
    let mut copied = target.head().await?.events;
    if copied > 0 && !target.is_copy().await? {
        return Err(Error::Unfit("the target already holds a log, and is never overwritten".into()));
    }
    if !extends(&*source.events, target.ledger()).await? {
        return Err(Error::Unfit(
            "the target holds another log, or more of this one than the store does, and is never overwritten".into(),
        ));
    }
    target.mark_as_copy(true).await?;

    let mut replay = Replay::default();
    replay.advance(&*source.events, u64::MAX, |_| {}).await?;
    let findings = content::visit(&mut replay, source, Some(&*target.blobs)).await?;
    while copied < findings.events {
        let events = source.events.events(copied, CHUNK.min((findings.events - copied) as usize)).await?;
        copied += events.len() as u64;
        if events.is_empty() || target.append_all(events).await?.contains(&false) {
            return Err(Error::Unfit("the source or the target changed under the copy".into()));
        }
    }
    Ok(findings)
}

/// Whether `newer` begins with every event of `older`.
pub async fn extends(newer: &dyn Events, older: &dyn Events) -> Result<bool> {
    let mut compared = 0;
    loop {
        let events = older.events(compared, CHUNK).await?;
        if events.is_empty() {
            return Ok(true);
        } else if newer.events(compared, events.len()).await? != events {
            return Ok(false);
        }
        compared += events.len() as u64;
    }
}
