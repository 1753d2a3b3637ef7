//! Reopening the pages that a restore has kept closed.

use std::collections::HashSet;
use std::sync::Arc;

use answerd_api::operator::{Release, Released};
use answerd_api::{Code, Error, PublicId, Reason, Result};
use answerd_storage::{Change, Event, Record};

use super::decide::Closing;
use super::{Publications, read_public_id};
use crate::event_log::Author;

impl Publications {
    /// Revokes again what a mirror shows revoked, and then reopens the other pages that are named.
    pub async fn release(self: &Arc<Self>, by: Author, release: Release) -> Result<Released> {
        let Release { public_ids, revoked, superseded } = release;
        let held = self.store().held(usize::MAX).await?;
        let named = public_ids.map(|texts| read_held_ids(&texts, &held)).transpose()?;

        let mut outcome = Released { released: 0, revoked: 0, still_held: 0 };
        let mut releases = Vec::new();
        for record in &held {
            let Some(publication) = record.publication() else { continue };
            // Its correction is lost, so it would stand again as if it were right.
            let lacks_correction =
                superseded.contains(&publication.statement) && publication.history.correction.is_none();
            if revoked.contains(&publication.statement) || lacks_correction {
                self.close(by, record.id, Closing::Withdraw(Some(Reason::RevokedBeforeRestore))).await?;
                outcome.revoked += 1;
            } else if named.as_ref().is_none_or(|named| named.contains(&publication.public_id)) {
                releases.push(Event { at: self.now(), change: Change::Released { id: record.id } });
            } else {
                outcome.still_held += 1;
            }
        }

        let appended = self.store().append_all_if(by.guard(), releases).await?;
        outcome.released = appended.into_iter().filter(|&is_appended| is_appended).count();
        Ok(outcome)
    }
}

fn read_held_ids(texts: &[String], held: &[Record]) -> Result<HashSet<PublicId>> {
    let known: HashSet<_> = held.iter().filter_map(Record::publication).map(|it| it.public_id).collect();
    let mut ids = HashSet::new();
    for text in texts {
        let id = read_public_id(text)?;
        if !known.contains(&id) {
            return Err(Error::new(Code::NotFound, format!("no held page has the id {id}")));
        }
        ids.insert(id);
    }
    Ok(ids)
}
