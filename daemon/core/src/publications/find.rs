//! Finding the records that a filter asks for. No index knows any content, so a search reads the open bodies.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use answerd_api::tools::{Filter, PreviewState, WantedState};
use answerd_api::{Code, Error, PreparationId, Result, Scope};
use answerd_document::{Digest, Instant, State};
use answerd_storage::{Event, Record};
use tokio::task::JoinSet;

use super::matching::Matcher;
use super::{Publications, decide};
use crate::gate::Caller;
use crate::settings::Settings;

/// Bodies are read and searched in parts, each of at most this many documents or else of one large one.
const PART_DOCUMENTS: usize = 128;
const PART_BYTES: u64 = 2 << 20;
/// How many parts are read at once, by all searches together.
pub const PARTS_AT_ONCE: usize = 4;

/// What a search found, newest first.
#[derive(Default)]
pub struct Found {
    pub pages: Vec<PreparationId>,
    pub previews: Vec<PreparationId>,
    /// How many open bodies could not be read.
    pub unread: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    Everything,
    Open,
    Previews,
}

/// A search under way.
struct Search<'a> {
    publications: &'a Arc<Publications>,
    caller: &'a Caller,
    filter: &'a Filter,
    among: Among,
    now: Instant,
    matcher: Option<Arc<Matcher>>,
    parts: JoinSet<Result<Hits>>,
    hits: Hits,
}

#[derive(Default)]
struct Hits {
    /// With when each was published, and the leaf that tells apart those of one moment.
    pages: Vec<(Instant, u64, PreparationId)>,
    previews: Vec<(Instant, PreparationId)>,
    unread: u64,
}

impl Publications {
    pub(super) async fn find(self: &Arc<Self>, caller: &Caller, filter: &Filter, among: Among) -> Result<Found> {
        if filter.all && !caller.has(Scope::Admin) {
            return Err(Error::new(Code::Forbidden, "only a token with the scope admin sees every token's").at("all"));
        }
        let matcher = Matcher::of(filter)?.map(Arc::new);
        let now = self.now();
        let mut search = Search {
            publications: self,
            caller,
            filter,
            among,
            now,
            matcher,
            parts: JoinSet::new(),
            hits: Hits::default(),
        };
        search.offer_candidates().await?;
        search.finish().await
    }

    /// Names the end of the log as it is now.
    pub(super) async fn cursor(&self) -> Result<String> {
        Ok(format!("{}.{}", self.log_mark().await?, self.store().head().await?.events))
    }

    /// The part of a cursor that names the log. It differs after a restore, which numbers its events anew.
    async fn log_mark(&self) -> Result<String> {
        let registry = self.store().registry().await?;
        Ok(format!("c{}", &Digest::of(registry.active_key().map_or("", |key| &key.origin)).hex()[..8]))
    }

    /// The documents that an event or time has changed since a cursor or a time.
    async fn changed_since(&self, since: &str, now: Instant) -> Result<BTreeSet<PreparationId>> {
        let (from, earliest) = self.read_since(since.trim()).await.map_err(|error| error.at("changedSince"))?;
        let mut changed = BTreeSet::from_iter(self.store().ending_by(now).collect(|record| Some(record.id)).await?);
        let note = |event: Event| changed.extend(event.change.documents().filter(|_| event.at >= earliest));
        self.log.visit_from(from, note).await?;
        Ok(changed)
    }

    /// The first event that counts, and the earliest time.
    async fn read_since(&self, text: &str) -> Result<(u64, Instant)> {
        if let Some(time) = Instant::read(text) {
            return Ok((0, time));
        }
        let Some((mark, Ok(number))) = text.split_once('.').map(|(mark, number)| (mark, number.parse())) else {
            return Err(Error::invalid("give the cursor of an earlier list, or a time such as 2026-09-01T12:00:00Z"));
        };
        if mark != self.log_mark().await? || number > self.store().head().await?.events {
            return Err(Error::invalid("this cursor is another log's, as after a restore; list without it"));
        }
        Ok((number, Instant::default()))
    }

    async fn search_part(&self, records: Vec<Record>, matcher: Arc<Matcher>) -> Result<Hits> {
        let share = self.budget.privileged_share();
        share.grow(records.iter().map(|record| 2 * record.size).sum())?;
        let bodies = self.store().bodies_to_search(&records).await?;
        let judge = move || {
            let verdicts =
                bodies.iter().map(|body| body.as_ref().and_then(|it| matcher.matches(it.document(), it.reference())));
            verdicts.collect::<Vec<_>>()
        };
        let verdicts = tokio::task::spawn_blocking(judge).await.map_err(|_| Error::internal())?;

        let mut hits = Hits::default();
        for (record, verdict) in records.iter().zip(verdicts) {
            match verdict {
                Some(true) => hits.add(record),
                Some(false) => {}
                // One that closed a moment ago is no damage.
                None => {
                    if self.store().record(record.id).await?.is_some_and(|it| !it.is_closed()) {
                        hits.unread += 1;
                    }
                }
            }
        }
        Ok(hits)
    }
}

impl Search<'_> {
    /// Goes through the smallest set of records that holds all that can match.
    async fn offer_candidates(&mut self) -> Result<()> {
        let store = self.publications.store();
        let named = match (&self.filter.changed_since, self.filter.preparation_id) {
            (Some(since), only) => {
                let changed = self.publications.changed_since(since, self.now).await?;
                Some(changed.into_iter().filter(|&id| only.is_none_or(|only| only == id)).collect())
            }
            (None, only) => only.map(|id| vec![id]),
        };
        if let Some(ids) = named {
            for some in ids.chunks(1024) {
                self.offer(store.records(some).await?.into_iter().flatten().collect()).await?;
            }
            return Ok(());
        }

        if self.filter.all {
            let mut walk = store.all_records();
            while let Some(records) = walk.step().await? {
                self.offer(records).await?;
            }
            return Ok(());
        }

        // Previews come first, so that one which is published meanwhile is met among the pages. Those from before the
        // setting was lowered last longer.
        let longest = self.publications.settings.preview_ttl.max(Settings::default().preview_ttl);
        let mut ending = store.ending_by(self.now + longest);
        while let Some(mut records) = ending.step().await? {
            records.retain(|record| record.publication().is_none());
            self.offer(records).await?;
        }
        let mut published = store.published_by(self.caller.id);
        while self.among != Among::Previews
            && let Some(records) = published.step().await?
        {
            self.offer(records).await?;
        }
        Ok(())
    }

    async fn offer(&mut self, mut records: Vec<Record>) -> Result<()> {
        records.retain(|record| self.may_match(record));
        let Some(matcher) = self.matcher.clone() else {
            for record in &records {
                self.hits.add(record);
            }
            return Ok(());
        };

        let mut left = records.into_iter().peekable();
        while let Some(first) = left.next() {
            let mut bytes = first.size;
            let mut part = vec![first];
            while part.len() < PART_DOCUMENTS
                && let Some(next) = left.next_if(|next| bytes + next.size <= PART_BYTES)
            {
                bytes += next.size;
                part.push(next);
            }

            // A large document is searched alone.
            let weight = if bytes > PART_BYTES { PARTS_AT_ONCE as u32 } else { 1 };
            let turn =
                self.publications.searching.clone().acquire_many_owned(weight).await.expect("it is never closed");
            let publications = self.publications.clone();
            let matcher = matcher.clone();
            self.parts.spawn(async move {
                let _turn = turn;
                publications.search_part(part, matcher).await
            });
            while let Some(done) = self.parts.try_join_next() {
                self.hits.merge(done.map_err(|_| Error::internal())??);
            }
        }
        Ok(())
    }

    /// Whether a record passes the parts of the filter that need no body.
    fn may_match(&self, record: &Record) -> bool {
        let Some(state) = state_of(record, self.now) else { return false };
        let is_preview = record.publication().is_none();
        let needs_content = self.matcher.is_some() || self.among != Among::Everything;
        (self.filter.all || record.caller == self.caller.id)
            && (!needs_content || record.is_open_at(self.now))
            && (is_preview || self.among != Among::Previews)
            && self.filter.state.is_none_or(|wanted| wanted == state || (wanted == WantedState::Preview && is_preview))
    }

    async fn finish(mut self) -> Result<Found> {
        while let Some(done) = self.parts.join_next().await {
            self.hits.merge(done.map_err(|_| Error::internal())??);
        }
        let Hits { mut pages, mut previews, unread } = self.hits;
        pages.sort_unstable_by_key(|&page| Reverse(page));
        previews.sort_unstable_by_key(|&preview| Reverse(preview));
        Ok(Found {
            pages: pages.into_iter().map(|(.., id)| id).collect(),
            previews: previews.into_iter().map(|(_, id)| id).collect(),
            unread,
        })
    }
}

impl Hits {
    fn add(&mut self, record: &Record) {
        match record.publication() {
            Some(publication) => self.pages.push((publication.original().0, publication.leaf, record.id)),
            None => self.previews.push((record.preview_until, record.id)),
        }
    }

    fn merge(&mut self, other: Self) {
        self.pages.extend(other.pages);
        self.previews.extend(other.previews);
        self.unread += other.unread;
    }
}

/// `None` for a preview that has closed, which no list shows.
fn state_of(record: &Record, now: Instant) -> Option<WantedState> {
    if record.publication().is_none() {
        return decide::preview_state(record, now).map(|state| match state {
            PreviewState::Prepared => WantedState::Prepared,
            PreviewState::Waiting => WantedState::Waiting,
            PreviewState::Approved => WantedState::Approved,
        });
    }
    Some(match decide::state(record, now) {
        State::Published => WantedState::Published,
        State::Superseded => WantedState::Superseded,
        State::Revoked => WantedState::Revoked,
        State::Expired => WantedState::Expired,
    })
}
