//! Signing a browser in to `/console`.

use answerd_document::Instant;
use serde::{Deserialize, Serialize};

use crate::{CallerId, Scope, Secret};

/// The body of `/v1/sign-in-links`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MakeLink {
    /// The name of the token that the browser will act as. Any but the caller's own needs the scope `admin`.
    pub token: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SignInLink {
    /// It works once.
    pub url: Secret,
    /// The token's name.
    pub token: String,
    pub expires_at: Instant,
}

/// What a browser signs in with.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credential {
    /// The code at the end of a [`SignInLink`].
    Link(Secret),
    Token(Secret),
}

/// Whom a browser acts as, and the terms that it may offer.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub caller: CallerId,
    /// The token's name.
    pub name: String,
    /// With those that its own imply.
    pub scopes: Vec<Scope>,
    pub default_ttl_seconds: Option<u64>,
    pub max_ttl_seconds: Option<u64>,
    /// The names of the tokens that it may replace.
    pub replaceable: Vec<String>,
}

/// The reply to signing in, beside the cookie.
#[derive(Debug, Serialize, Deserialize)]
pub struct SignedIn {
    /// Each call sends it in a header. Unlike a cookie, it reaches no other origin, and no other port of this host.
    pub proof: Secret,
}
