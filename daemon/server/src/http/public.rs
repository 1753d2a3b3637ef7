//! The routes around the documents that need no token.

use answerd_api::tools::{Arguments, Revoke};
use answerd_api::{Code, Error, Secret};
use answerd_core::journal::Front;
use answerd_core::publications::Closed;
use answerd_core::tools::Request;
use answerd_document::json::to_value;
use answerd_document::{Address, NoAddress};
use axum::extract::{Path, RawQuery};
use axum::http::HeaderMap;
use axum::http::header::{self, HeaderValue};
use axum::response::Response;

use super::app::State;
use super::body::{Unread, field};
use super::closed;
use super::replies::{attachment, failed, json, shared, typed};
use crate::pages::assets::{self, Script};
use crate::pages::{self, RevokeOutcome};

pub async fn keys(app: State, headers: HeaderMap) -> Response {
    match app.parts.keyring.trust_file().await {
        Ok(trust) => shared(json(&trust)),
        Err(error) => closed::file(&app, &headers, error.into()),
    }
}

pub async fn home(app: State, headers: HeaderMap) -> Response {
    match app.parts.keyring.trust_file().await {
        Ok(trust) => app.html(pages::home(app.site(&headers), &trust.origin)),
        Err(error) => closed::page(&app, &headers, error.into()),
    }
}

pub async fn verify(app: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    let mut response = app.html(pages::verify(app.site_as_linked(query, &headers)));
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, app.verifier_policy.clone());
    response
}

pub async fn offline_verifier(app: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    let words = app.site_as_linked(query, &headers).words;
    attachment(typed("text/html; charset=utf-8", pages::offline_verifier(words)), "verify.html")
}

pub async fn revoke_form(app: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    app.html(pages::revoke(app.site_as_linked(query, &headers), RevokeOutcome::NotAsked, ""))
}

pub async fn revoke(app: State, RawQuery(query): RawQuery, headers: HeaderMap, body: Unread) -> Response {
    let request =
        Request { front: Front::Form, identity: &Err(Error::unauthenticated()), tool: Revoke::TOOL, confirmed: None };
    let mut address = String::new();
    let read_form = async |allowance| {
        let form = body.read(&allowance, &app.parts.settings.limits).await?.bytes;
        address = field(&form, "publicId").unwrap_or_default();
        let revoke_secret = Secret(field(&form, "revokeSecret").unwrap_or_default());
        Ok(to_value(&Revoke { public_id: address.clone(), revoke_secret, dry_run: false }))
    };
    let outcome = app.parts.tools.call(request, read_form).await;

    let page = |shown| app.html(pages::revoke(app.site_as_linked(query, &headers), shown, &address));
    match outcome {
        Ok(_) => page(RevokeOutcome::Closed),
        Err(error) => failed(page(why_not_revoked(&error, &address)), &error),
    }
}

pub async fn asset(app: State, Path(name): Path<String>, headers: HeaderMap) -> Response {
    let mut response = match Script::named(&name) {
        Some(script) => typed("text/javascript; charset=utf-8", script),
        None if name == "style.css" => typed("text/css; charset=utf-8", assets::STYLE),
        None => return closed::page(&app, &headers, Closed::Unknown),
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("max-age=300"));
    response
}

pub async fn unknown(app: State, headers: HeaderMap) -> Response {
    closed::file(&app, &headers, Closed::Unknown)
}

fn why_not_revoked(error: &Error, address: &str) -> RevokeOutcome {
    if error.code != Code::NotFound {
        return RevokeOutcome::Unavailable;
    }
    match Address::read(address) {
        Ok(Address { public_id: Some(_), .. }) => RevokeOutcome::NoMatch,
        Ok(_) => RevokeOutcome::NoAddress(NoAddress::None),
        Err(problem) => RevokeOutcome::NoAddress(problem),
    }
}
