//! The routes of the console. A signed-in browser calls the same tools through the same gate as its token would.

use answerd_api::console::{Account, Credential, SignedIn};
use answerd_api::operator::{Install, Kind};
use answerd_api::{Code, Error, Result, Secret};
use answerd_core::gate::Identity;
use answerd_core::journal::Front;
use answerd_core::operator::Operating;
use answerd_core::sessions::{SESSION_LIFE, Session, SigningIn};
use answerd_core::tokens::replaceable_by;
use answerd_document::Digest;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, RawQuery};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};

use super::api::{call_tool, into_type, operate, take_upload};
use super::app::{App, State};
use super::body::Unread;
use super::replies::{Reply, json};
use crate::pages;

/// The header with the session's proof. A page of another origin could send it only if CORS allowed that.
const PROOF: &str = "answerd-console";

/// The console runs no plugin's code, so it has neither WebAssembly nor workers.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; \
                      form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

pub async fn page(app: State, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    let mut response = app.html(pages::console(app.site_as_linked(query, &headers)));
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    // No other page keeps a handle on its window, not even one of this site.
    headers.insert(HeaderName::from_static("cross-origin-opener-policy"), HeaderValue::from_static("same-origin"));
    response
}

pub async fn sign_in(app: State, headers: HeaderMap, body: Unread) -> Reply {
    require_own_origin(&headers)?;
    let permit = app.parts.gate.admit(&Err(Error::unauthenticated()), SigningIn)?;
    let credential: Credential = into_type(body.json(permit.allowance(), &app.parts.settings.limits).await?)?;

    let Session { cookie, proof } = app.parts.sessions.sign_in(permit, credential).await?;
    let cookie = set_cookie(&app, cookie.0, SESSION_LIFE.as_secs() as i64);
    Ok((cookie, json(&SignedIn { proof })).into_response())
}

pub async fn sign_out(app: State, headers: HeaderMap) -> Reply {
    app.parts.sessions.sign_out(&session(&app, &headers)?).await?;
    Ok((StatusCode::NO_CONTENT, set_cookie(&app, String::new(), 0)).into_response())
}

pub async fn account(app: State, headers: HeaderMap) -> Reply {
    let caller = identify(&app, &headers).await?;
    let settings = &app.parts.settings;
    Ok(json(&Account {
        caller: caller.id,
        scopes: caller.scopes(),
        replaceable: replaceable_by(&caller),
        name: caller.name,
        default_ttl_seconds: settings.default_ttl.map(|ttl| ttl.as_secs()),
        max_ttl_seconds: settings.max_ttl.map(|ttl| ttl.as_secs()),
    }))
}

pub async fn tool(app: State, name: Result<Path<String>, PathRejection>, headers: HeaderMap, body: Unread) -> Reply {
    call_tool(&app, Front::Console, &identify(&app, &headers).await, name, body).await
}

pub async fn approvals(app: State, headers: HeaderMap, body: Unread) -> Reply {
    operate(&app, &identify(&app, &headers).await, Operating::Approvals, body).await
}

/// A session adds packages, and no plugin.
pub async fn install(
    app: State,
    query: Result<Query<Install>, QueryRejection>,
    headers: HeaderMap,
    body: Unread,
) -> Reply {
    let install = match query {
        Ok(Query(install)) if install.kind == Kind::Package => Ok(install),
        Ok(_) => Err(Error::new(Code::Forbidden, "the console adds only packages; use `answerd plugin add`")),
        Err(problem) => Err(Error::invalid(problem.body_text())),
    };
    take_upload(&app, &identify(&app, &headers).await, install, body).await
}

async fn identify(app: &App, headers: &HeaderMap) -> Identity {
    app.parts.sessions.identify(&session(app, headers)?).await
}

fn session(app: &App, headers: &HeaderMap) -> Result<Session> {
    let proof = require_own_origin(headers)?;
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let name = cookie_name(app);
    let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    Ok(Session { cookie: Secret(cookie.map(|it| it.value().to_owned()).unwrap_or_default()), proof })
}

/// Gives the proof that the request claims.
fn require_own_origin(headers: &HeaderMap) -> Result<Secret> {
    let is_foreign = headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin");
    match headers.get(PROOF).map(HeaderValue::to_str) {
        Some(Ok(proof)) if !is_foreign => Ok(Secret(proof.to_owned())),
        _ => Err(Error::new(Code::Forbidden, "only the console's own page may call this; programs use /v1/tools")),
    }
}

fn set_cookie(app: &App, value: String, seconds: i64) -> [(HeaderName, String); 1] {
    let cookie = Cookie::build((cookie_name(app), value))
        .path(format!("{}/console", app.site(&HeaderMap::new()).prefix()))
        .max_age(cookie::time::Duration::seconds(seconds))
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(app.parts.base_url.starts_with("https:"));
    [(header::SET_COOKIE, cookie.to_string())]
}

/// All ports of a host share their cookies, so each site has a name of its own. Its replicas agree on it.
fn cookie_name(app: &App) -> String {
    format!("answerd_{}", &Digest::of(app.parts.keyring.keys().secret_check().0).hex()[..8])
}
