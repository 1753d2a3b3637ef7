//! Lists of pages and previews.

use std::sync::Arc;

use answerd_api::tools::{About, Filter, ListPublications, Listed, ListedPreview, PreviewState, Summary};
use answerd_api::{PreparationId, Purpose, Result};
use answerd_document::State;
use answerd_storage::Record;
use serde::Deserialize;

use super::find::{Among, Found};
use super::matching::Matcher;
use super::{Publications, decide};
use crate::gate::Caller;
use crate::tasks::sized;

/// The one field of a document that a list shows.
#[derive(Deserialize)]
struct Asked {
    question: String,
}

/// Who reads a list, and what they searched for.
pub(super) struct Viewer<'a> {
    caller: &'a Caller,
    matcher: Option<Matcher>,
}

impl Publications {
    /// Lists or searches pages and previews, newest first.
    pub async fn list(self: &Arc<Self>, caller: &Caller, arguments: ListPublications) -> Result<Listed> {
        let ListPublications { previews: wants_previews, ref filter, page } = arguments;
        // Taken first, so that what changes during the list is told again.
        let cursor = self.cursor().await?;
        let is_search = filter.all || filter.narrows();
        let found = match (is_search, wants_previews) {
            (true, _) => self.find(caller, filter, Among::Everything).await?,
            (false, true) => self.find(caller, filter, Among::Previews).await?,
            (false, false) => Found::default(),
        };

        let on_page = |ids: &[PreparationId]| -> Vec<_> {
            ids.iter().copied().skip(page.offset() as usize).take(page.limit() as usize).collect()
        };
        let (records, total) = match is_search {
            true => (self.records_of(&on_page(&found.pages)).await?, found.pages.len() as u64),
            false => self.store().publications(caller.id, page.offset().into(), page.limit().into()).await?,
        };
        let viewer = Viewer::new(caller, filter)?;
        let publications = self.summaries(&viewer, &records).await;
        let previews = self.listed_previews(&viewer, &self.records_of(&on_page(&found.previews)).await?).await?;

        let total_previews = found.previews.len() as u64;
        let has_previews = is_search || wants_previews;
        let mut paging = page.among(total.max(total_previews), |page| ListPublications { page, ..arguments.clone() });
        paging.total = total;
        Ok(Listed {
            publications,
            previews: has_previews.then_some(previews),
            total_previews: has_previews.then_some(total_previews),
            unread: found.unread,
            cursor,
            paging,
        })
    }

    pub(super) async fn summaries(&self, viewer: &Viewer<'_>, records: &[Record]) -> Vec<Summary> {
        let mut summaries = Vec::new();
        for record in records {
            let Some(publication) = record.publication() else { continue };
            let state = decide::state(record, self.now());
            let correction = publication.history.correction.filter(|_| state == State::Superseded);
            summaries.push(Summary {
                public_id: publication.public_id,
                public_url: self.public_url(publication.public_id),
                preparation_id: record.id,
                about: self.about(viewer, record).await,
                state,
                revoked: state == State::Revoked,
                published_at: publication.original().0,
                renewed_at: publication.renewed_at(),
                expires_at: publication.expires_at(),
                indexable: publication.options.indexable,
                superseded_by: correction.map(|correction| correction.public_id),
            });
        }
        summaries
    }

    pub(super) async fn listed_previews(&self, viewer: &Viewer<'_>, records: &[Record]) -> Result<Vec<ListedPreview>> {
        let mut previews = Vec::new();
        for record in records.iter().filter(|record| record.publication().is_none()) {
            let proposal = record.requested.or(record.approved);
            let options = proposal.map(|proposal| proposal.options).unwrap_or_default();
            previews.push(ListedPreview {
                preparation_id: record.id,
                preview_url: self.preview_url(record.id),
                about: self.about(viewer, record).await,
                state: decide::preview_state(record, self.now()).unwrap_or(PreviewState::Prepared),
                ttl_seconds: options.ttl_seconds,
                indexable: options.indexable,
                supersedes: match proposal.map(|proposal| proposal.purpose) {
                    Some(Purpose::Correct(old)) => self.public_id_of(old).await?,
                    _ => None,
                },
                expires_at: record.preview_until,
            });
        }
        Ok(previews)
    }

    async fn about(&self, viewer: &Viewer<'_>, record: &Record) -> About {
        let name_of_owner = || match viewer.caller.registry.tokens.values().find(|it| it.caller == record.caller) {
            Some(token) => token.name.clone(),
            None => record.caller.to_string(),
        };
        let content = self.about_content(viewer, record).await.unwrap_or_default();
        About { token: (record.caller != viewer.caller.id).then(name_of_owner), ..content }
    }

    /// `None` once it is closed, and when it cannot be read, since a page must be found in order to be revoked.
    async fn about_content(&self, viewer: &Viewer<'_>, record: &Record) -> Option<About> {
        if !record.is_open_at(self.now()) {
            return None;
        }
        let _share = self.share_for(record).ok()?;
        let (bytes, reference) = self.store().body_and_reference(record).await.ok()?;
        sized(bytes.len(), || {
            let Asked { question } = serde_json::from_slice(&bytes).ok()?;
            let matched = viewer.matcher.as_ref().and_then(|matcher| matcher.matched(&bytes, reference.as_deref()));
            Some(About { question: Some(question), reference, matched, token: None })
        })
    }
}

impl<'a> Viewer<'a> {
    pub fn new(caller: &'a Caller, filter: &Filter) -> Result<Self> {
        Ok(Self { caller, matcher: Matcher::of(filter)? })
    }
}
