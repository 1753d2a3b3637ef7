//! The routes that need no token. None of them changes anything on a GET that time has not changed already.

use answerd_storage::Record;
use axum::body::{Body, Bytes};
use axum::extract::{Path, RawQuery};
use axum::http::header::{self, HeaderValue};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use super::body::SMALL;
use super::{Front, ROBOTS, State, json, typed};
use crate::error::{Code, Error};
use crate::lifecycle::Closed;
use crate::pages::{self, RevokeOutcome, Standing, assets};
use crate::runner::sized;
use crate::tools::Call;

pub async fn page(front: State, Path(id): Path<String>, headers: HeaderMap) -> Response {
    front.page(&id, &headers).await
}

pub async fn preview(front: State, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let read = async {
        let record = front.service.open_preview(&token).await?;
        Ok(front.html(front.render(&record, Standing::Preview { until: record.preview_until }).await?))
    };
    read.await.unwrap_or_else(|why| front.closed(&headers, why))
}

pub async fn answer(front: State, Path(id): Path<String>) -> Result<Response, Closed> {
    let record = front.service.open_publication(&id).await?;
    Ok(shared(typed("application/json", front.service.open_body(&record).await?)))
}

pub async fn download(front: State, Path(id): Path<String>) -> Result<Response, Closed> {
    front.service.open_publication(&id).await?;
    let wait = tokio::time::timeout(front.service.config.limits.idle_time / 3, front.downloads.acquire());
    let _turn = wait.await.map_err(|_| Error::overloaded())?;
    // Again, since it may have closed during the wait.
    let bundle = front.service.bundle(&front.service.open_publication(&id).await?).await?;
    let zip = tokio::task::block_in_place(|| bundle.to_zip());
    Ok(shared(attachment(typed("application/zip", zip), "attachment; filename=\"answer.zip\"")))
}

pub async fn status(front: State, Path(id): Path<String>, RawQuery(query): RawQuery) -> Result<Response, Closed> {
    let nonce = field(query.unwrap_or_default().as_bytes(), "nonce");
    if nonce
        .as_ref()
        .is_some_and(|nonce| nonce.len() > 64 || !nonce.bytes().all(|letter| letter.is_ascii_alphanumeric()))
    {
        return Err(Error::invalid("a nonce is up to 64 letters and digits").at("nonce").into());
    }
    Ok(shared(json(&front.service.status(&id, nonce).await?)))
}

pub async fn keys(front: State) -> Result<Response, Error> {
    Ok(shared(json(&front.service.trust_file().await?)))
}

pub async fn home(front: State, headers: HeaderMap) -> Response {
    match front.service.trust_file().await {
        Ok(trust) => front.html(pages::home(front.site(&headers), &trust.origin)),
        Err(error) => front.closed(&headers, error.into()),
    }
}

pub async fn verify(front: State, headers: HeaderMap) -> Response {
    front.html(pages::verify(front.site(&headers)))
}

pub async fn offline_verifier(front: State, headers: HeaderMap) -> Response {
    attachment(
        typed("text/html; charset=utf-8", pages::offline_verifier(front.site(&headers).language)),
        "attachment; filename=\"verify.html\"",
    )
}

pub async fn revoke_form(front: State, headers: HeaderMap) -> Response {
    front.html(pages::revoke(front.site(&headers), RevokeOutcome::NotAsked))
}

pub async fn revoke(front: State, headers: HeaderMap, body: Body) -> Response {
    const TOOL: &str = "law_revoke_answer";
    let (service, nobody) = (&front.service, Err(Error::new(Code::Unauthenticated, "the form has no token")));
    let call = async {
        let form = front.read(body, SMALL).await?;
        let arguments = ["publicId", "revokeSecret"]
            .map(|name| (name, field(&form.bytes, name).unwrap_or_default()))
            .into_iter()
            .collect();
        service.call(&nobody, Call { name: TOOL, arguments, confirmed: None }).await
    };
    let outcome = service.journal("form", TOOL, &nobody).finish(call.await);
    let shown = match outcome.as_ref().map_err(Error::code) {
        Ok(_) => RevokeOutcome::Closed,
        Err(Code::NotFound) => RevokeOutcome::NoMatch,
        Err(_) => RevokeOutcome::Unavailable,
    };
    let mut response = front.html(pages::revoke(front.site(&headers), shown));
    outcome.err().inspect(|error| error.describe(&mut response));
    response
}

pub async fn asset(front: State, Path(name): Path<String>, headers: HeaderMap) -> Response {
    let mut response = match &*name {
        "style.css" => typed("text/css; charset=utf-8", assets::STYLE),
        "verify.js" => typed("text/javascript; charset=utf-8", assets::SCRIPT.as_str()),
        _ => return front.closed(&headers, Closed::Unknown),
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("max-age=300"));
    response
}

pub async fn unknown(front: State, headers: HeaderMap) -> Response {
    front.closed(&headers, Closed::Unknown)
}

impl Front {
    pub(super) async fn page(&self, id: &str, headers: &HeaderMap) -> Response {
        let read = async {
            let record = self.service.open_publication(id).await?;
            let publication = record.publication.as_ref().ok_or(Closed::Unknown)?;
            let page = match self.service.pages.get(record.id) {
                Some(page) => page,
                None => {
                    let standing = Standing::Published {
                        id: publication.public_id,
                        at: publication.at,
                        until: publication.expires_at(),
                    };
                    // Boxed, so that a cached page does not pay for the size of this future.
                    let page = Box::pin(self.render(&record, standing)).await?;
                    self.service.pages.keep(record.id, page.clone());
                    page
                }
            };
            let mut response = self.html(page);
            response
                .headers_mut()
                .extend(publication.options.indexable.then_some((ROBOTS, HeaderValue::from_static("all"))));
            Ok(response)
        };
        read.await.unwrap_or_else(|why| self.closed(headers, why))
    }

    async fn render(&self, record: &Record, standing: Standing) -> Result<Bytes, Closed> {
        let document = self.service.open_document(record).await?;
        let page = sized(record.size as usize, || {
            pages::document(&self.service.base_url, &document, record.document, standing)
        });
        // The cache weighs a page by its length, so it should hold no more than that.
        Ok(page.into_bytes().into_boxed_slice().into())
    }

    fn html(&self, page: impl Into<Body>) -> Response {
        let mut response = typed("text/html; charset=utf-8", page);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, self.policy.clone());
        response
    }

    /// A browser gets a page. A program that meets a failure gets the error object.
    fn closed(&self, headers: &HeaderMap, why: Closed) -> Response {
        let wants_page = headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
        if matches!(why, Closed::Failed(_)) && !wants_page {
            return why.into_response();
        }
        let mut response = self.html(pages::closed(self.site(headers), &why));
        why.error().describe(&mut response);
        response
    }
}

impl Closed {
    fn error(self) -> Error {
        match self {
            Self::Unknown => Error::new(Code::NotFound, "there is nothing at this address"),
            Self::PreviewOver => Error::new(Code::Gone, "this preview has ended"),
            Self::Revoked(_) => Error::new(Code::Gone, "this answer was revoked"),
            Self::Expired(_) => Error::new(Code::Gone, "this answer has expired"),
            Self::Held => {
                Error::new(Code::StorageUnavailable, "this answer is closed until the operator has reviewed a restore")
            }
            Self::Failed(error) => error,
        }
    }
}

impl IntoResponse for Closed {
    fn into_response(self) -> Response {
        shared(self.error().into_response())
    }
}

/// Lets a verifier on another origin read it. The address is the only credential, so that reveals nothing more.
pub fn shared(mut response: Response) -> Response {
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response
}

fn attachment(response: Response, disposition: &'static str) -> Response {
    (StatusCode::OK, [(header::CONTENT_DISPOSITION, disposition)], response).into_response()
}

fn field(form: &[u8], name: &str) -> Option<String> {
    url::form_urlencoded::parse(form).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
