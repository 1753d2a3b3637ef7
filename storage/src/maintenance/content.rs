//! Reading every body and artifact that a log has open, to check it or to copy it.

use std::collections::{BTreeSet, HashSet};

use answerd_document::Digest;

use super::replay::Replay;
use super::{Findings, Source};
use crate::backend::Blob;
use crate::bodies::read_body;
use crate::store::{read_artifact, read_file_list};
use crate::{Blobs, Change, Error, Event, Head, PreparationId, Record, Result, rows, sweep};

struct Visit<'a> {
    source: &'a dyn Blobs,
    /// What it holds already, and sound, is not read from the source.
    target: Option<&'a dyn Blobs>,
    missed_bodies: BTreeSet<PreparationId>,
    artifacts: HashSet<Digest>,
    copied: usize,
}

/// Reads all open content, and copies it to `target` if there is one.
///
/// A daemon may close and erase a document meanwhile, so a miss counts only if it outlasts the events that came since.
/// The replay is taken on through those.
pub async fn visit(replay: &mut Replay, source: &Source, target: Option<&dyn Blobs>) -> Result<Findings> {
    let mut visit =
        Visit { source: &*source.blobs, target, missed_bodies: BTreeSet::new(), artifacts: HashSet::new(), copied: 0 };
    for record in replay.open_records() {
        visit.body(&record?).await?;
    }

    let mut earlier = HashSet::new();
    loop {
        let missed = visit.missed_bodies.iter().map(|id| format!("the body of {id} is missing or damaged"));
        let mut problems: Vec<_> = missed.collect();
        problems.extend(visit.artifacts(replay).await?);

        let mut wanted = visit.missed_bodies.clone();
        let note = |event: &Event| {
            if let Change::Prepared { id, .. } = event.change {
                wanted.insert(id);
            }
        };
        let is_final = problems.iter().all(|problem| earlier.contains(problem));
        if is_final || !replay.advance(&*source.events, u64::MAX, note).await? {
            return visit.findings(replay, problems);
        }

        earlier = HashSet::from_iter(problems);
        visit.missed_bodies.clear();
        for id in wanted {
            if let Some(record) = replay.record(id)?.filter(|record| !record.is_closed()) {
                visit.body(&record).await?;
            }
        }
    }
}

impl Visit<'_> {
    async fn body(&mut self, record: &Record) -> Result<()> {
        if let Some(target) = self.target
            && let Some(held) = if_sound(read_body(target, record).await)?
            // The pointer is written last, so a copy without it may have been cut short.
            && target.get(Blob::Repeat(repeat_key_in(&held))).await?.is_some()
        {
            return Ok(());
        }
        let Some(body) = if_sound(read_body(self.source, record).await)? else {
            self.missed_bodies.insert(record.id);
            return Ok(());
        };

        if let Some(target) = self.target {
            if target.get(Blob::Body(record.id)).await?.is_some() {
                target.delete(vec![Blob::Body(record.id)]).await?;
            }
            let repeat = repeat_key_in(&body);
            target.put_body(record.id, body, repeat).await?;
            self.copied += 1;
        }
        Ok(())
    }

    /// Gives a problem for each that is missing or damaged.
    async fn artifacts(&mut self, replay: &Replay) -> Result<Vec<String>> {
        let pins = [rows::PINNED_PLUGINS, rows::PINNED_PACKAGES].map(|kind| replay.rows(rows::all(kind)));
        let pins = pins.into_iter().flatten().map(|row| Ok(row?.0)).collect::<Result<Vec<_>>>()?;
        let roots = sweep::roots(&replay.registry()?, &pins);
        let mut hashes = roots.plugins;
        for package in roots.packages {
            hashes.push(package);
            let list = if_sound(read_file_list(self.source, package).await)?;
            hashes.extend(list.unwrap_or_default().0.into_values());
        }

        let mut problems = Vec::new();
        for hash in hashes {
            match self.artifact(hash).await {
                Err(Error::Damaged(problem)) => problems.push(problem),
                outcome => outcome?,
            }
        }
        Ok(problems)
    }

    async fn artifact(&mut self, hash: Digest) -> Result<()> {
        match self.target {
            _ if self.artifacts.contains(&hash) => {}
            None => drop(read_artifact(self.source, hash).await?),
            Some(target) if if_sound(read_artifact(target, hash).await)?.is_some() => {}
            Some(target) => {
                target.put_artifact(hash, read_artifact(self.source, hash).await?).await?;
                self.copied += 1;
            }
        }
        self.artifacts.insert(hash);
        Ok(())
    }

    fn findings(self, replay: &Replay, problems: Vec<String>) -> Result<Findings> {
        Ok(Findings {
            events: replay.events,
            leaves: replay.row::<Head>(rows::HEAD)?.unwrap_or_default().tree.size(),
            bodies: replay.open_records().count() - self.missed_bodies.len(),
            artifacts: self.artifacts.len(),
            copied: self.copied,
            index_compared: false,
            problems,
            registry: replay.registry()?,
        })
    }
}

fn repeat_key_in(body: &[u8]) -> Digest {
    Digest(*body.first_chunk().expect("a sound body starts with its repeat key"))
}

fn if_sound<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(Error::Damaged(_)) => Ok(None),
        other => other.map(Some),
    }
}
