//! Calling the daemon for many rows, and waiting when it says so.

use std::time::Duration;

use answerd_api::tools::{Arguments, AskBatch, Case, Cases, MOST_CASES, Outcome, PrepareBatch, Row};
use answerd_api::{Code, Error, Result};
use answerd_client::Client;

use super::Checked;
use crate::output::Count;

/// A daemon that is busy, or whose storage is away, is tried this often before the batch stops.
const MOST_TRIES: u32 = 30;
/// The cells of one call, which stays well within the default limit on a request.
const PART_BYTES: usize = 128 << 10;

pub struct Calls {
    pub daemon: Client,
    pub form: String,
    pub language: String,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Ask,
    Prepare(&'a Checked),
}

impl Step<'_> {
    fn case_of(self, row: &Row) -> Case {
        let Self::Prepare(checked) = self else { return row.case.clone() };
        Case { response_hash: checked.get(&row.number).copied(), ..row.case.clone() }
    }
}

impl Calls {
    /// Gives one outcome for each row.
    pub async fn answer(&self, step: Step<'_>, rows: &[Row], count: &Count) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        while outcomes.len() < rows.len() {
            let cases = rows[outcomes.len()..].iter().map(|row| step.case_of(row)).collect();
            let cases = Cases { form: self.form.clone(), language: Some(self.language.clone()), cases };
            let reply = match step {
                Step::Ask => self.patiently(&AskBatch { cases }, Some(count)).await?,
                Step::Prepare(_) => self.patiently(&PrepareBatch { cases }, Some(count)).await?,
            };
            if reply.outcomes.is_empty() {
                return Err(Error::new(Code::AnswersBadResponse, "the daemon answered none of the rows"));
            }
            count.add(reply.outcomes.len());
            outcomes.extend(reply.outcomes);
        }
        Ok(outcomes)
    }

    /// Every call of a batch is safe to repeat.
    pub async fn patiently<A: Arguments>(&self, arguments: &A, count: Option<&Count>) -> Result<A::Reply> {
        let mut tries = 0;
        loop {
            let error = match self.daemon.call(arguments).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let why = match error.code {
                Code::RateLimited => "waiting for the token's rate limit",
                Code::Overloaded | Code::StorageUnavailable | Code::Conflict if tries < MOST_TRIES => {
                    tries += 1;
                    "waiting for the daemon"
                }
                _ => return Err(error),
            };
            if let Some(count) = count {
                count.explain(why);
            }
            tokio::time::sleep(Duration::from_secs(error.retry_after_seconds.unwrap_or(1))).await;
        }
    }
}

/// As many rows at a time as one call takes.
pub fn in_parts(rows: impl Iterator<Item = Row>) -> impl Iterator<Item = Vec<Row>> {
    let mut rows = rows.fuse();
    std::iter::from_fn(move || {
        let mut part = Vec::new();
        let mut bytes = 0;
        while part.len() < MOST_CASES
            && bytes < PART_BYTES
            && let Some(row) = rows.next()
        {
            bytes += row.cells.iter().map(String::len).sum::<usize>();
            part.push(row);
        }
        (!part.is_empty()).then_some(part)
    })
}
