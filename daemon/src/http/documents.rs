//! The routes of one document, which need no token. None changes anything that time has not changed already.

use answerd_document::Digest;
use answerd_storage::{Publication, Record};
use axum::body::Bytes;
use axum::extract::{Path, RawQuery};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;

use super::copies::Form;
use super::{Front, ROBOTS, State, attachment, field, json, shared, typed};
use crate::error::Error;
use crate::lifecycle::{Closed, StatusOf};
use crate::pages::{self, CachedPage, Download};
use crate::runner::sized;

pub async fn page(front: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    front.page(&id, &headers).await
}

pub async fn answer(front: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let record = front.service.open_publication(&id).await?;
        Ok(shared(front.json_of(&record).await?))
    };
    read.await.unwrap_or_else(|why| front.closed_file(&headers, why))
}

pub async fn download(front: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let service = &front.service;
        service.open_publication(&id).await?;
        let wait = tokio::time::timeout(service.config.limits.idle_time / 3, front.downloads.acquire());
        let _turn = wait.await.map_err(|_| Error::overloaded())?;

        // Again, since it may have closed during the wait.
        let record = service.open_publication(&id).await?;
        let published_at = record.publication.as_ref().ok_or(Closed::Unknown)?.at;
        let mut share = service.budget.share();
        share.grow(record.size)?;
        let bundle = service.bundle(&record).await?;
        share.grow(bundle.artifacts.iter().map(|(_, bytes)| bytes.len() as u64).sum())?;
        let download =
            tokio::task::block_in_place(|| Download::of(&bundle, &service.base_url, published_at, record.document));
        Ok(shared(attachment(front.held("application/zip", download.zip), &download.name)))
    };
    read.await.unwrap_or_else(|why| front.closed_file(&headers, why))
}

pub async fn qr_code(front: State, Path(id): Path<String>) -> Result<Response, Closed> {
    let publication = front.service.open_publication(&id).await?.publication.ok_or(Closed::Unknown)?;
    let image = pages::qr_code(&front.service.public_url(publication.public_id)).ok_or(Closed::Unknown)?;
    Ok(typed("image/svg+xml", image))
}

pub async fn status(front: State, Path(id): Path<String>, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    front.status(StatusOf::Page(&id), query).await.unwrap_or_else(|why| front.closed_file(&headers, why))
}

pub async fn status_of_bundle(
    front: State,
    Path(hash): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Closed> {
    front.status(StatusOf::Bundle(Digest::from_hex(&hash).ok_or(Closed::Unknown)?), query).await
}

pub async fn preview(front: State, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let service = &front.service;
        let record = service.open_preview(&token).await?;
        let registry = service.store.registry().await?;
        let render = async {
            let parsed = service.open_document(&record).await?;
            let is_shared = |hash| registry.shared.contains(&hash);
            let write = || pages::preview(&service.base_url, &token, &parsed.document, &record, is_shared);
            Ok(sized(record.size as usize, write).into_bytes())
        };
        let form = Form::Preview { is_published: record.publication.is_some(), registry_version: registry.version };
        Ok(front.html(front.copies.get(&record, form, render).await?))
    };
    read.await.unwrap_or_else(|why| front.closed_page(&headers, why))
}

/// The exact bytes that publishing signs.
pub async fn previewed_answer(front: State, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let record = front.service.open_preview(&token).await?;
        front.json_of(&record).await
    };
    read.await.unwrap_or_else(|why| front.closed_file(&headers, why))
}

impl Front {
    pub(super) async fn page(&self, id: &str, headers: &HeaderMap) -> Response {
        let read = async {
            let record = self.service.open_publication(id).await?;
            let publication = record.publication.as_ref().ok_or(Closed::Unknown)?;
            let is_compromised = self.service.store.last_registry().is_compromised(publication.key);
            let page = match self.service.pages.get(record.id).filter(|page| page.warns || !is_compromised) {
                Some(page) => page.html,
                // Boxed, so that a cached page does not pay for the size of this future.
                None => Box::pin(self.render(&record, publication)).await?,
            };

            let mut response = self.html(page);
            if publication.options.indexable {
                response.headers_mut().insert(ROBOTS, HeaderValue::from_static("all"));
            }
            Ok(response)
        };
        read.await.unwrap_or_else(|why| self.closed_page(headers, why))
    }

    /// Renders a published page, and keeps it in the cache.
    async fn render(&self, record: &Record, publication: &Publication) -> Result<Bytes, Closed> {
        let service = &self.service;
        let registry = service.store.registry().await?;
        let origin = registry.key(publication.key).map_or("", |key| &key.origin);
        let is_compromised = registry.is_compromised(publication.key);
        let signed = pages::Signature { origin, is_compromised, document: record.document, publication };
        let render = async {
            let parsed = service.open_document(record).await?;
            let write = || pages::publication(&service.base_url, &parsed.document.content, signed);
            Ok(sized(record.size as usize, write).into_bytes())
        };

        let page = self.copies.get(record, Form::Page { is_compromised }, render).await?;
        service.pages.keep(record.id, CachedPage { html: page.clone(), warns: is_compromised });
        Ok(page)
    }

    async fn json_of(&self, record: &Record) -> Result<Response, Closed> {
        let read = async {
            let _share = self.service.share_for_body(record)?;
            self.service.open_body(record).await
        };
        Ok(typed("application/json", self.copies.get(record, Form::Json, read).await?))
    }

    async fn status(&self, asked: StatusOf<'_>, query: Option<String>) -> Result<Response, Closed> {
        let nonce = field(query.unwrap_or_default().as_bytes(), "nonce");
        let is_sound = |nonce: &String| nonce.len() <= 64 && nonce.bytes().all(|letter| letter.is_ascii_alphanumeric());
        if !nonce.as_ref().is_none_or(is_sound) {
            return Err(Error::invalid("a nonce is up to 64 letters and digits").at("nonce").into());
        }
        Ok(shared(json(&self.service.status(asked, nonce).await?)))
    }
}
