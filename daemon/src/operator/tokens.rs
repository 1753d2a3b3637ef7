//! Named tokens, and the admin token.

use answerd_storage::embedded::{Disk, absent_as_none};
use answerd_storage::{self as storage, Approval, CallerId, Change, Scope, Token};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::ADMIN_TOKEN_FILE;
use crate::error::{Code, Error, Result};
use crate::gate::Author;
use crate::keys::Secret;
use crate::service::Service;

const ADMIN: &str = "admin";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewToken {
    pub name: String,
    pub scopes: Vec<Scope>,
    pub approval: Approval,
    pub calls_per_minute: Option<u32>,
    pub quota_bytes: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedToken {
    #[serde(flatten)]
    pub token: NewToken,
    pub caller: CallerId,
    pub stored_bytes: u64,
}

impl Service {
    /// Issues the admin token when the log has none, or when the only copy of it is gone. Replicas share one admin
    /// token, so one that lacks the file leaves it alone.
    pub async fn ensure_admin_token(&self) -> anyhow::Result<()> {
        let _only_replica = self.store.ledger().lock_artifacts().await?;
        let (path, registry) = (self.config.data()?.join(ADMIN_TOKEN_FILE), self.store.registry().await?);
        let is_on_file = absent_as_none(std::fs::read_to_string(&path))?
            .is_some_and(|text| registry.tokens.contains_key(&Secret(text).hash()));
        let is_elsewhere = self.config.cluster.database_url.is_some()
            && registry.tokens.values().any(|token| token.caller == CallerId::ADMIN);
        if !is_on_file && !is_elsewhere {
            let (secret, scopes) =
                (Secret::new_token(), vec![Scope::Ask, Scope::Prepare, Scope::Publish, Scope::Admin]);
            Disk::default().replace(&path, format!("{}\n", secret.0).as_bytes())?;
            let token = NewToken {
                name: ADMIN.to_owned(),
                scopes,
                approval: Approval::None,
                calls_per_minute: Some(0),
                quota_bytes: Some(0),
            };
            self.record(Author::DAEMON, token.created(CallerId::ADMIN, &secret)).await?;
        }
        Ok(())
    }

    /// Each token is a new caller, so one that reuses a revoked token's name inherits nothing.
    pub(super) async fn create_token(&self, by: Author, token: NewToken) -> Result<Value> {
        let is_plain = token.name.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"._-".contains(&letter));
        if !is_plain || !(1..=64).contains(&token.name.len()) || token.name == ADMIN || token.scopes.is_empty() {
            return Err(Error::invalid(
                "a token needs a scope, and a name of 1 to 64 letters, digits, dots, dashes or underscores other than admin",
            ));
        }
        let (secret, mut reply) = (Secret::new_token(), json!(token));
        match self.record(by, token.created(CallerId::random(), &secret)).await {
            Err(storage::Error::Conflict) => {
                return Err(Error::invalid("a token has this name already; revoke it, or choose another").at("name"));
            }
            outcome => outcome?,
        }
        reply["token"] = secret.0.into();
        Ok(reply)
    }

    pub(super) async fn list_tokens(&self) -> Result<Vec<ListedToken>> {
        let mut listed = Vec::new();
        for Token { caller, name, scopes, approval, calls_per_minute, quota_bytes, .. } in
            self.store.registry().await?.tokens.values().cloned()
        {
            let token = NewToken { name, scopes, approval, calls_per_minute, quota_bytes };
            listed.push(ListedToken { token, caller, stored_bytes: self.store.usage(caller).await?.bytes });
        }
        listed.sort_by(|a, b| a.token.name.cmp(&b.token.name));
        Ok(listed)
    }

    /// Revoking the admin token issues another into the data folder, so the operator is never locked out.
    pub(super) async fn revoke_token(&self, by: Author, name: &str) -> Result<Value> {
        let registry = self.store.registry().await?;
        let unknown = || {
            Error::new(Code::NotFound, format!("no token is named {name:?}"))
                .suggest(name, registry.tokens.values().map(|it| &*it.name))
        };
        let caller = registry.tokens.values().find(|token| token.name == name).ok_or_else(unknown)?.caller;
        self.record(by, Change::TokenRevoked { caller }).await?;
        if caller == CallerId::ADMIN {
            self.ensure_admin_token().await.map_err(|error| storage::Error::Unknown(error.to_string()))?;
        }
        Ok(json!({"name": name, "revoked": true, "replaced": caller == CallerId::ADMIN}))
    }
}

impl NewToken {
    fn created(self, caller: CallerId, secret: &Secret) -> Change {
        let Self { name, scopes, approval, calls_per_minute, quota_bytes } = self;
        Change::TokenCreated {
            token: Token { caller, name, hash: secret.hash(), scopes, approval, calls_per_minute, quota_bytes },
        }
    }
}
