//! The routes around the documents that need no token.

use answerd_document::{Address, NoAddress};
use answerd_render::Words;
use axum::body::Body;
use axum::extract::{Path, RawQuery};
use axum::http::HeaderMap;
use axum::http::header::{self, HeaderValue};
use axum::response::Response;

use super::{State, attachment, field, json, shared, typed};
use crate::error::{Code, Error};
use crate::lifecycle::Closed;
use crate::pages::{self, RevokeOutcome, assets};

pub async fn keys(front: State, headers: HeaderMap) -> Response {
    match front.service.trust_file().await {
        Ok(trust) => shared(json(&trust)),
        Err(error) => front.closed_file(&headers, error.into()),
    }
}

pub async fn home(front: State, headers: HeaderMap) -> Response {
    match front.service.trust_file().await {
        Ok(trust) => front.html(pages::home(front.site(&headers), &trust.origin)),
        Err(error) => front.closed_page(&headers, error.into()),
    }
}

pub async fn verify(front: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    let mut response = front.html(pages::verify(front.site_as_linked(query, &headers)));
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, front.verifier_policy.clone());
    response
}

pub async fn offline_verifier(front: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    let words = front.site_as_linked(query, &headers).words;
    attachment(typed("text/html; charset=utf-8", pages::offline_verifier(words)), "verify.html")
}

pub async fn revoke_form(front: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    front.html(pages::revoke(front.site_as_linked(query, &headers), RevokeOutcome::NotAsked, ""))
}

pub async fn revoke(front: State, RawQuery(query): RawQuery, headers: HeaderMap, body: Body) -> Response {
    const TOOL: &str = "law_revoke_answer";
    let service = &front.service;
    let nobody = Err(Error::new(Code::Unauthenticated, "the form has no token"));
    let mut address = String::new();
    let call = async {
        let permit = service.admit(&nobody, TOOL).await?;
        let form = front.read(body.into(), permit.body_limit()).await?;
        address = field(form.bytes(), "publicId").unwrap_or_default();
        let secret = field(form.bytes(), "revokeSecret").unwrap_or_default();
        let arguments = [("publicId", address.clone()), ("revokeSecret", secret)].into_iter().collect();
        service.call(permit, arguments, None).await
    };
    let outcome = service.journal("form", TOOL, &nobody).finish(call.await);

    let shown = match outcome.as_ref().map_err(Error::code) {
        Ok(_) => RevokeOutcome::Closed,
        Err(Code::NotFound) => match Address::read(&address) {
            Ok(Address { public_id: Some(_), .. }) => RevokeOutcome::NoMatch,
            other => RevokeOutcome::NoAddress(other.err().unwrap_or(NoAddress::None)),
        },
        Err(_) => RevokeOutcome::Unavailable,
    };
    let mut response = front.html(pages::revoke(front.site_as_linked(query, &headers), shown, &address));
    if let Err(error) = outcome {
        error.describe(&mut response);
    }
    response
}

pub async fn asset(front: State, Path(name): Path<String>, headers: HeaderMap) -> Response {
    let script_of = |words: &&Words| assets::script_name(words) == name;
    let mut response = match Words::all().iter().find(script_of) {
        Some(words) => typed("text/javascript; charset=utf-8", assets::script(words)),
        None if name == "style.css" => typed("text/css; charset=utf-8", assets::STYLE),
        None => return front.closed_page(&headers, Closed::Unknown),
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("max-age=300"));
    response
}

pub async fn unknown(front: State, headers: HeaderMap) -> Response {
    front.closed_page(&headers, Closed::Unknown)
}
