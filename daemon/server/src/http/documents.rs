//! The routes of one document, which need no token. None changes anything that time has not changed already.

use answerd_api::{Error, PublicId};
use answerd_core::page_cache::{CachedPage, Edition};
use answerd_core::publications::{Closed, OpenPage, StatusOf};
use answerd_core::tasks::sized;
use answerd_document::Digest;
use answerd_storage::Record;
use axum::body::Bytes;
use axum::extract::{Path, RawQuery};
use axum::http::HeaderMap;
use axum::response::Response;

use super::app::{App, State};
use super::body::field;
use super::closed;
use super::copies::Form;
use super::replies::{JSON, attachment, json, shared, typed};
use crate::pages::{self, Download};

/// Copying bytes is about this many times quicker than parsing them.
const COPYING_IS_QUICKER: usize = 100;

/// Marks a reply that search engines may index.
#[derive(Clone)]
pub struct Indexable;

pub async fn page(app: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let page = open(&app, &id).await?;
        let mut response = app.html(html_of(&app, &page).await?);
        let publication = page.publication();
        if publication.options.indexable && publication.history.correction.is_none() {
            response.extensions_mut().insert(Indexable);
        }
        Ok(response)
    };
    read.await.unwrap_or_else(|why| closed::page(&app, &headers, why))
}

pub async fn answer(app: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    let read = async { json_of(&app, open(&app, &id).await?.record()).await };
    read.await.map_or_else(|why| closed::file(&app, &headers, why), shared)
}

pub async fn download(app: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        open(&app, &id).await?;
        let wait = tokio::time::timeout(app.parts.settings.limits.patience(), app.downloads.acquire());
        let _turn = wait.await.map_err(|_| Error::overloaded())?;

        // Again, since it may have closed during the wait.
        let page = open(&app, &id).await?;
        let (bundle, artifacts, _share) = app.parts.publications.bundle(&page).await?;
        let download = sized(bundle.answer.len() + artifacts.size() / COPYING_IS_QUICKER, || {
            Download::of(&bundle, &artifacts, &app.parts.base_url, page.publication().at, page.record().document)
        });
        let zip = Bytes::from_owner(app.parts.budgets.readers.hold(download.zip));
        Ok(attachment(typed("application/zip", zip), &download.name))
    };
    read.await.map_or_else(|why| closed::file(&app, &headers, why), shared)
}

pub async fn qr_code(app: State, Path(id): Path<String>) -> Response {
    let read = async {
        let address = app.parts.publications.public_url(open(&app, &id).await?.publication().public_id);
        Ok(typed("image/svg+xml", pages::qr_code(&address).ok_or(Closed::Unknown)?))
    };
    read.await.unwrap_or_else(closed::object)
}

pub async fn status(app: State, Path(id): Path<String>, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    let read = async { status_of(&app, StatusOf::Page(public_id(&id)?), query).await };
    read.await.unwrap_or_else(|why| closed::file(&app, &headers, why))
}

pub async fn status_of_bundle(app: State, Path(hash): Path<String>, RawQuery(query): RawQuery) -> Response {
    let read =
        async { status_of(&app, StatusOf::Bundle(Digest::from_hex(&hash).ok_or(Closed::Unknown)?), query).await };
    read.await.unwrap_or_else(closed::object)
}

pub async fn preview(app: State, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let parts = &app.parts;
        let record = parts.publications.open_preview(&token).await?;
        let registry = parts.log.store.registry().await?;
        let render = async {
            let parsed = parts.publications.document(&record).await?;
            let is_shared = |hash| registry.shared.contains(&hash);
            let write = || pages::preview(&parts.base_url, &token, &parsed.document, &record, is_shared);
            Ok(sized(record.size as usize, write).into_bytes())
        };

        let form = Form::Preview { is_published: record.publication().is_some(), registry_version: registry.version };
        Ok(app.html(app.copies.get(&record, form, render).await?))
    };
    read.await.unwrap_or_else(|why| closed::page(&app, &headers, why))
}

/// The exact bytes that publishing signs.
pub async fn previewed_answer(app: State, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let read = async { json_of(&app, &app.parts.publications.open_preview(&token).await?).await };
    read.await.unwrap_or_else(|why| closed::file(&app, &headers, why))
}

async fn open(app: &App, id: &str) -> Result<OpenPage, Closed> {
    app.parts.publications.open_page(public_id(id)?).await
}

/// Reads it in any letter case, since some programs change that of a link.
fn public_id(text: &str) -> Result<PublicId, Closed> {
    text.to_ascii_lowercase().parse().map_err(|_| Closed::Unknown)
}

async fn html_of(app: &App, page: &OpenPage) -> Result<Bytes, Closed> {
    let is_compromised = app.parts.log.store.last_registry().is_compromised(page.publication().key);
    match app.parts.publications.pages.get(page.record().id) {
        Some(cached) if cached.edition == edition_of(page, is_compromised) => Ok(cached.html),
        // Boxed, so that a cached page does not pay for the size of this future.
        _ => Box::pin(render_and_cache(app, page)).await,
    }
}

async fn render_and_cache(app: &App, page: &OpenPage) -> Result<Bytes, Closed> {
    let parts = &app.parts;
    let record = page.record();
    let publication = page.publication();
    let registry = parts.log.store.registry().await?;
    let origin = registry.key(publication.key).map_or("", |key| &key.origin);
    let is_compromised = registry.is_compromised(publication.key);

    let render = async {
        let parsed = parts.publications.outline(record).await?;
        let signature = pages::Signature { origin, is_compromised, document: record.document, publication };
        let write = || pages::publication(&parts.base_url, &parsed.document, signature);
        Ok(sized(record.size as usize, write).into_bytes())
    };
    let edition = edition_of(page, is_compromised);
    let html = app.copies.get(record, Form::Page(edition), render).await?;
    parts.publications.pages.keep(record.id, CachedPage { html: html.clone(), edition });
    Ok(html)
}

fn edition_of(page: &OpenPage, is_compromised: bool) -> Edition {
    let publication = page.publication();
    Edition { leaf: publication.leaf, is_superseded: publication.history.correction.is_some(), is_compromised }
}

async fn json_of(app: &App, record: &Record) -> Result<Response, Closed> {
    let read = async { app.parts.publications.body(record).await.map(|(bytes, _)| bytes) };
    Ok(typed(JSON, app.copies.get(record, Form::Json, read).await?))
}

async fn status_of(app: &App, asked: StatusOf, query: Option<String>) -> Result<Response, Closed> {
    let nonce = field(query.unwrap_or_default().as_bytes(), "nonce");
    if let Some(nonce) = &nonce
        && (nonce.len() > 64 || !nonce.bytes().all(|letter| letter.is_ascii_alphanumeric()))
    {
        return Err(Error::invalid("a nonce is up to 64 letters and digits").at("nonce").into());
    }
    Ok(shared(json(&app.parts.publications.status(asked, nonce).await?)))
}
