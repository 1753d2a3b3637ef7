//! What the handlers share.

use std::sync::Arc;

use answerd_api::Secret;
use answerd_core::Parts;
use answerd_core::gate::Identity;
use answerd_render::Words;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::Response;
use tokio::sync::Semaphore;

use super::body::field;
use super::copies::Copies;
use super::mcp_endpoints::Endpoints;
use super::replies::typed;
use crate::pages::{ANY_SITE, Site};

pub type State = axum::extract::State<Arc<App>>;

pub struct App {
    pub parts: Arc<Parts>,
    pub copies: Copies,
    /// Bundles that may be built at once.
    pub downloads: Semaphore,
    pub mcp: Endpoints,
    /// The content security policy of every page but `/verify`.
    policy: HeaderValue,
    /// That of `/verify`, which may ask the site of any address that the reader gives.
    pub verifier_policy: HeaderValue,
}

impl App {
    pub fn new(parts: Arc<Parts>) -> Self {
        let origin =
            url::Url::parse(&parts.base_url).expect("the public URL was checked").origin().ascii_serialization();
        Self {
            copies: Copies::new(parts.budgets.readers.clone(), parts.settings.limits.patience()),
            downloads: Semaphore::new(2),
            mcp: Endpoints::new(parts.tools.clone(), &parts.settings.limits),
            policy: policy(&origin),
            verifier_policy: policy(&format!("{origin} {ANY_SITE}")),
            parts,
        }
    }

    /// Checks a request's bearer token.
    pub async fn identify(&self, headers: &HeaderMap) -> Identity {
        self.parts.gate.identify(bearer(headers).as_ref()).await
    }

    /// The site in the browser's language.
    pub fn site(&self, headers: &HeaderMap) -> Site<'_> {
        let wanted = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
        Site { base_url: &self.parts.base_url, words: Words::among(&wanted.unwrap_or_default().to_ascii_lowercase()) }
    }

    /// The site in the language that a link asks for, or else the browser's.
    pub fn site_as_linked(&self, query: Option<String>, headers: &HeaderMap) -> Site<'_> {
        let site = self.site(headers);
        match field(query.unwrap_or_default().as_bytes(), "language") {
            Some(tag) => Site { words: Words::among(&tag), ..site },
            None => site,
        }
    }

    pub fn html(&self, page: impl Into<Body>) -> Response {
        let mut response = typed("text/html; charset=utf-8", page);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, self.policy.clone());
        response
    }
}

/// `sites` are those to which a page's script may connect.
fn policy(sites: &str) -> HeaderValue {
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self' {sites}; \
         style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    HeaderValue::try_from(policy).expect("an origin is ASCII")
}

fn bearer(headers: &HeaderMap) -> Option<Secret> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Secret(token.to_owned()))
}
