//! Comparing a store with what its log says.

use std::collections::BTreeMap;

use answerd_document::Digest;
use futures_util::TryStreamExt;

use super::replay::Replay;
use super::{Findings, Source, content};
use crate::backend::{BODIES, Blob};
use crate::codec::decode;
use crate::rows::{self, Row};
use crate::{Head, Ledger, Result};

/// Replays the log, and compares index, tree, bodies and artifacts with what it says.
pub async fn check(source: &Source) -> Result<Findings> {
    let mut replay = Replay::default();
    let of_index = match &source.index {
        Some(index) => compare_index(&**index, &mut replay).await?,
        None => None,
    };
    replay.advance(&*source.events, u64::MAX, |_| {}).await?;
    let mut findings = content::visit(&mut replay, source, None).await?;
    findings.problems.extend(of_index);

    let mut listed = source.blobs.list(BODIES);
    while let Some((blob, _)) = listed.try_next().await? {
        if let Blob::Body(id) = blob
            && replay.record(id)?.is_some_and(|record| record.is_closed())
            && source.blobs.get(blob).await?.is_some()
        {
            let problem = format!("the body of {id} is closed and not yet erased; the daemon's next sweep does that");
            findings.problems.push(problem);
        }
    }
    Ok(Findings { index_compared: source.index.is_some(), ..findings })
}

/// Says how the index differs from the replay, which it takes as far as the index was when it was read.
async fn compare_index(index: &dyn Ledger, replay: &mut Replay) -> Result<Option<String>> {
    let mut stored = Summary::default();
    let mut head = None;
    let mut note = |row: Row| {
        stored.add(&row);
        if row.0 == rows::HEAD {
            head = Some(row.1);
        }
    };
    index.dump(&mut note).await?;
    let head: Head = head.as_deref().map(decode).transpose()?.unwrap_or_default();

    replay.advance(index, head.events, |_| {}).await?;
    let mut replayed = Summary::default();
    for row in replay.rows(rows::every()) {
        replayed.add(&row?);
    }
    let differing = (0..=u8::MAX).filter(|kind| stored.0.get(kind) != replayed.0.get(kind));
    let kinds: Vec<_> = differing.map(|kind| kind.escape_ascii().to_string()).collect();
    let problem = format!("rows of the index and tree differ from a replay of the log: of kind {}", kinds.join(", "));
    Ok((!kinds.is_empty()).then_some(problem))
}

/// For each kind of row, a hash of them all in their order.
#[derive(Default)]
struct Summary(BTreeMap<u8, Digest>);

impl Summary {
    fn add(&mut self, (key, value): &Row) {
        let so_far = self.0.entry(key.first().copied().unwrap_or_default()).or_insert(Digest([0; 32]));
        *so_far = Digest::of_parts(&[&so_far.0, &key.len().to_be_bytes(), key, value]);
    }
}
