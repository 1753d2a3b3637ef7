//! The one way in: authenticate, permit, count, and only then read the body. Identity comes from the token alone.
//!
//! A tool runs only with a [`Permit`], and an operator's command only with an [`OperatorPermit`]. A body can take long to
//! arrive, so a permit's token is checked again when it is used, and once more by the store with each write.

use std::num::NonZeroU32;
use std::sync::Arc;

use answerd_document::Digest;
use answerd_storage::{Approval, CallerId, Guard, Registry, Scope};
use governor::clock::Clock;
use governor::{Quota, RateLimiter};

use crate::config::{Config, Limits};
use crate::error::{Code, Error, Result};
use crate::keys::Secret;
use crate::service::Service;
use crate::text::name_of;
use crate::tools::{self, Builtin, Tool};

/// Room for a revoke, or for the fields around a request.
pub const SMALL_BODY: u64 = 16 << 10;

#[derive(Clone)]
pub struct Caller {
    pub id: CallerId,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub approval: Approval,
    pub quota: Option<u64>,
    /// As it was when the token was checked.
    pub registry: Arc<Registry>,
    token: Digest,
    calls_per_minute: Option<NonZeroU32>,
}

/// Leave to make one call of one tool.
pub struct Permit {
    tool: String,
    /// `None` for revoking, whose secret is its credential.
    token: Option<Digest>,
    body_limit: u64,
}

/// Leave to run one of the operator's commands.
pub struct OperatorPermit(Author);

/// On whose behalf an event is written.
#[derive(Clone, Copy)]
pub struct Author {
    pub id: CallerId,
    token: Option<Digest>,
}

impl Service {
    /// Tokens are looked up by hash, so the time that it takes says nothing about any token.
    pub async fn authenticate(&self, token: Option<&Secret>) -> Result<Caller> {
        self.holder_of(token.map(Secret::hash)).await
    }

    /// `caller` is the outcome of checking the token, which only revoking can do without.
    pub async fn admit(&self, caller: &Result<Caller>, name: &str) -> Result<Permit> {
        if tools::builtin(name).is_some_and(Builtin::takes_secret) {
            return Ok(Permit { tool: name.to_owned(), token: None, body_limit: SMALL_BODY });
        }
        let caller = caller.as_ref().map_err(Error::clone)?;
        let catalog = self.catalog(&caller.registry).await?;
        let tool = tools::find(&catalog, name)?;
        caller.may_call(tool, &self.config)?;
        self.count_call(caller)?;

        let limits = &self.config.limits;
        let body_limit = match tool {
            Tool::Builtin(tool) if tool.takes_documents() => limits.document.0,
            Tool::Builtin(_) => limits.request.0 + SMALL_BODY,
            Tool::Producer(_) => limits.request.0,
        };
        Ok(Permit { tool: name.to_owned(), token: Some(caller.token), body_limit })
    }

    /// The permit's caller as of now, unless its tool needs none.
    pub async fn redeem(&self, permit: &Permit) -> Result<Option<Caller>> {
        match permit.token {
            Some(token) => self.holder_of(Some(token)).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn redeem_operator(&self, OperatorPermit(author): OperatorPermit) -> Result<Author> {
        if author.token.is_some() {
            self.holder_of(author.token).await?;
        }
        Ok(author)
    }

    /// Counts one call against the caller's rate on this replica.
    pub fn count_call(&self, caller: &Caller) -> Result<()> {
        let Some(rate) = caller.calls_per_minute else { return Ok(()) };
        let mut limiters = self.limiters.lock().expect("not poisoned");
        let limiter =
            limiters.entry(caller.id).or_insert_with(|| Arc::new(RateLimiter::direct(Quota::per_minute(rate))));
        limiter.check().map_err(|until| {
            let wait = until.wait_time_from(limiter.clock().now()).as_secs() + 1;
            Error::new(Code::RateLimited, format!("this token may make {rate} calls a minute"))
                .with(|details| details.retry_after_seconds = Some(wait))
        })
    }

    async fn holder_of(&self, token: Option<Digest>) -> Result<Caller> {
        let registry = self.store.registry().await?;
        let known = token.and_then(|hash| registry.tokens.get(&hash)).ok_or_else(Error::unauthenticated)?;
        let limits = &self.config.limits;
        Ok(Caller {
            id: known.caller,
            name: known.name.clone(),
            scopes: known.scopes.clone(),
            approval: known.approval,
            quota: Some(known.quota_bytes.unwrap_or(limits.quota.0)).filter(|&bytes| bytes > 0),
            registry: registry.clone(),
            token: known.hash,
            calls_per_minute: NonZeroU32::new(known.calls_per_minute.unwrap_or(limits.calls_per_minute)),
        })
    }
}

/// The most to read of a body that names its tool only inside.
pub fn body_limit_for(caller: &Result<Caller>, limits: &Limits) -> u64 {
    match caller {
        Ok(caller) if caller.scopes.contains(&Scope::Prepare) => limits.document.0,
        Ok(_) => limits.request.0 + SMALL_BODY,
        Err(_) => SMALL_BODY,
    }
}

impl Caller {
    pub fn may_call(&self, tool: Tool, config: &Config) -> Result<()> {
        tool.check_offered(config)?;
        tool.scope().map_or(Ok(()), |scope| self.require(scope))
    }

    pub fn admit_operator(&self) -> Result<OperatorPermit> {
        self.require(Scope::Admin)?;
        Ok(OperatorPermit(self.author()))
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        let is_implied = scope == Scope::Metrics && self.scopes.contains(&Scope::Admin);
        if self.scopes.contains(&scope) || is_implied {
            return Ok(());
        }
        let message = format!("this token lacks the scope {}; ask the operator for one that has it", name_of(&scope));
        Err(Error::new(Code::Forbidden, message))
    }

    pub fn author(&self) -> Author {
        Author { id: self.id, token: Some(self.token) }
    }
}

impl Permit {
    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn body_limit(&self) -> u64 {
        self.body_limit
    }
}

impl OperatorPermit {
    /// Whoever can open the store itself is the operator.
    pub const STORE_HOLDER: Self = Self(Author::DAEMON);
}

impl Author {
    /// For what needs no token: the daemon's own work, and a revoke by its secret.
    pub const DAEMON: Self = Self { id: CallerId::ADMIN, token: None };

    pub fn guard(self) -> Guard {
        Guard { token: self.token, quota: None }
    }
}
