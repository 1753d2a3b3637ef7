//! From checked rows to pages: preparing them all, one approval, and then publishing.

use std::collections::HashSet;

use answerd_api::tools::{BatchState, Discard, MOST_CASES, Outcome, PublishBatch, Row};
use answerd_api::{Code, Error, PreparationId};
use answerd_core::spreadsheet::Sheet;
use anyhow::{Context, Result, bail};

use super::calls::{Calls, Step, in_parts};
use super::ledger::Ledger;
use super::results::Results;
use super::{Checked, RowError, Tally};
use crate::output::Count;

pub struct Publishing<'a> {
    calls: &'a Calls,
    sheet: &'a Sheet<'a>,
    ledger: Ledger,
    ttl_seconds: Option<u64>,
    /// Previews of rows that have since been changed or removed.
    abandoned: Vec<PreparationId>,
}

impl<'a> Publishing<'a> {
    /// Learns what has become of an earlier run's documents. It fails early if the token cannot publish on these terms.
    pub async fn resume(
        calls: &'a Calls,
        sheet: &'a Sheet<'a>,
        ledger: Ledger,
        ttl_seconds: Option<u64>,
    ) -> Result<Self> {
        let mut publishing = Self { calls, sheet, ledger, ttl_seconds, abandoned: Vec::new() };
        publishing.states_of(&[]).await?;
        let earlier = publishing.ledger.entries();
        if earlier.is_empty() {
            return Ok(publishing);
        }

        let present: HashSet<_> = sheet.rows().map(|row| publishing.ledger.key_of(&row)).collect();
        let path = publishing.ledger.path.display().to_string();
        let mut orphans = 0;
        for part in earlier.chunks(MOST_CASES) {
            let ids: Vec<_> = part.iter().map(|(_, id)| *id).collect();
            let states = publishing.states_of(&ids).await.with_context(|| format!("cannot go on from {path}"))?;
            for (&(key, id), state) in part.iter().zip(states) {
                match (state, present.contains(&key)) {
                    (BatchState::Lapsed, _) => publishing.ledger.forget(key),
                    (BatchState::Ready | BatchState::Unapproved, false) => publishing.abandoned.push(id),
                    (BatchState::Published | BatchState::Superseded, false) => orphans += 1,
                    _ => {}
                }
            }
        }
        if orphans > 0 {
            bail!(
                "{orphans} rows that were published into these results are changed or gone, and new results would lack \
                 their links and secrets. Put the rows back, withdraw their pages, or give another --out"
            );
        }
        Ok(publishing)
    }

    pub fn is_prepared(&self, row: &Row) -> bool {
        self.ledger.get(row).is_some()
    }

    pub async fn finish(&mut self, checked: &Checked, results: &mut Results, tally: &mut Tally) -> Result<()> {
        const RESUME: &str = "the batch stopped; run the same command again to go on, which publishes no row twice";
        self.discard_abandoned().await?;
        self.prepare(checked, tally).await.context(RESUME)?;
        if !tally.errors.is_empty() {
            return Ok(());
        }
        self.seek_approval(tally).await?;
        self.publish(results, tally).await.context(RESUME)
    }

    async fn discard_abandoned(&self) -> Result<()> {
        for id in &self.abandoned {
            self.calls.patiently(&Discard { preparation_id: id.to_string() }, None).await?;
        }
        Ok(())
    }

    async fn prepare(&mut self, checked: &Checked, tally: &mut Tally) -> Result<()> {
        let columns = self.sheet.columns();
        let count = Count::start("Preparing", self.sheet.count());
        for mut rows in in_parts(self.sheet.rows()) {
            let read = rows.len();
            rows.retain(|row| !self.is_prepared(row));
            count.add(read - rows.len());

            for (row, outcome) in rows.iter().zip(self.calls.answer(Step::Prepare(checked), &rows, &count).await?) {
                match outcome {
                    Outcome { preparation_id: Some(id), answer: Some(gist), .. } => self.ledger.add(row, id, gist)?,
                    Outcome { refusal: Some(refusal), .. } => {
                        tally.errors.push(RowError::refusing(row, &columns, &refusal))
                    }
                    _ => bail!("the daemon neither prepared nor refused row {}", row.number),
                }
            }
        }
        self.ledger.sync()
    }

    /// Asks for one approval of all the rows that need one, and fails with the refusal that says whom to ask.
    async fn seek_approval(&self, tally: &mut Tally) -> Result<()> {
        let ids: Vec<_> = self.sheet.rows().filter_map(|row| self.ledger.get(&row)).map(|entry| entry.id).collect();
        let mut unapproved = Vec::new();
        for part in ids.chunks(MOST_CASES) {
            for (&id, state) in part.iter().zip(self.states_of(part).await?) {
                match state {
                    BatchState::Unapproved => unapproved.push(id),
                    BatchState::Ready => tally.published += 1,
                    BatchState::Lapsed => bail!("a preview has closed meanwhile; run the same command again"),
                    _ => tally.published_before += 1,
                }
            }
        }
        if unapproved.is_empty() {
            return Ok(());
        }

        tally.published += unapproved.len();
        match self.calls.patiently(&self.batch_of(&unapproved), None).await {
            Err(error) if error.code == Code::ApprovalRequired => Err(as_command(error).into()),
            outcome => Ok(outcome.map(drop)?),
        }
    }

    async fn publish(&self, results: &mut Results, tally: &mut Tally) -> Result<()> {
        let count = Count::start("Publishing", self.sheet.count());
        for rows in in_parts(self.sheet.rows()) {
            let entries: Vec<_> = rows.iter().map(|row| self.ledger.get(row).expect("every row is prepared")).collect();
            let ids: Vec<_> = entries.iter().map(|entry| entry.id).collect();
            let pages = self.calls.patiently(&self.batch_of(&ids), Some(&count)).await?.pages;
            for ((row, entry), page) in rows.iter().zip(entries).zip(&pages) {
                let gist = self.ledger.answer_of(entry)?;
                tally.incomplete += usize::from(!gist.needs.is_empty());
                results.write(row, &gist, Some(page))?;
            }
            count.add(rows.len());
        }
        Ok(())
    }

    async fn states_of(&self, ids: &[PreparationId]) -> answerd_api::Result<Vec<BatchState>> {
        let pages = self.calls.patiently(&PublishBatch { dry_run: true, ..self.batch_of(ids) }, None).await?.pages;
        Ok(pages.into_iter().map(|page| page.state).collect())
    }

    fn batch_of(&self, ids: &[PreparationId]) -> PublishBatch {
        PublishBatch { preparation_ids: ids.to_vec(), ttl_seconds: self.ttl_seconds, indexable: None, dry_run: false }
    }
}

/// Rewords the daemon's refusal, which speaks of repeating a call, for the command line.
fn as_command(refusal: Error) -> Error {
    refusal.with(|details| {
        details.message = details.message.replace("repeat this call unchanged", "run this command again")
    })
}
