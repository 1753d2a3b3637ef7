//! Who is calling, and what they may do. Identity comes from the token alone.

use std::num::NonZeroU32;
use std::sync::Arc;

use answerd_storage::{Approval, CallerId, Registry, Scope};
use governor::clock::Clock;
use governor::{Quota, RateLimiter};

use super::{GROUPS, Tool};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::keys::Secret;
use crate::service::Service;

#[derive(Clone)]
pub struct Caller {
    pub id: CallerId,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub approval: Approval,
    pub quota: Option<u64>,
    calls_per_minute: Option<NonZeroU32>,
    /// As it was when the token was checked.
    pub registry: Arc<Registry>,
}

impl Service {
    /// Tokens are looked up by hash, so the time that it takes says nothing about any token.
    pub async fn authenticate(&self, token: Option<&Secret>) -> Result<Caller> {
        let (registry, limits) = (self.store.registry().await?, &self.config.limits);
        let known = token.and_then(|token| registry.tokens.get(&token.hash()));
        let token = known
            .ok_or_else(|| Error::new(Code::Unauthenticated, "send a valid token as `Authorization: Bearer TOKEN`"))?;
        Ok(Caller {
            id: token.caller,
            name: token.name.clone(),
            scopes: token.scopes.clone(),
            approval: token.approval,
            quota: Some(token.quota_bytes.unwrap_or(limits.quota.0)).filter(|&bytes| bytes > 0),
            calls_per_minute: NonZeroU32::new(token.calls_per_minute.unwrap_or(limits.calls_per_minute)),
            registry: registry.clone(),
        })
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
}

impl Caller {
    pub fn require(&self, scope: Scope) -> Result<()> {
        let lacking = || {
            Error::new(
                Code::Forbidden,
                format!(
                    "this token lacks the scope {}; ask the operator for one that has it",
                    crate::text::name_of(&scope)
                ),
            )
        };
        let is_implied = scope == Scope::Metrics && self.scopes.contains(&Scope::Admin);
        (self.scopes.contains(&scope) || is_implied).then_some(()).ok_or_else(lacking)
    }
}

impl Tool<'_> {
    /// Without a caller, only the profile is checked.
    pub fn permit(self, config: &Config, caller: Option<&Caller>) -> Result<()> {
        let group = GROUPS.iter().find(|(_, scope)| Some(*scope) == self.scope());
        group
            .map(|(name, _)| *name)
            .into_iter()
            .chain([self.name()])
            .try_for_each(|name| check_profile(config, name))?;
        caller.zip(self.scope()).map_or(Ok(()), |(caller, scope)| caller.require(scope))
    }
}

/// `name` is a tool or a group.
pub fn check_profile(config: &Config, name: &str) -> Result<()> {
    config
        .withhold
        .get(name)
        .map_or(Ok(()), |reason| Err(Error::new(Code::Forbidden, format!("this server withholds {name}: {reason}"))))
}

/// A misspelt name in a profile would withhold nothing, so it stops the start.
pub fn check_profile_names(config: &Config, catalog: &crate::catalog::Catalog) -> anyhow::Result<()> {
    for name in config.withhold.keys() {
        if super::builtin(name).is_some_and(|tool| tool.takes_secret()) {
            anyhow::bail!("withhold.{name} is refused: a publisher can always withdraw a page");
        }
        if !super::is_reserved(name) && !catalog.producers.contains_key(name) {
            anyhow::bail!("withhold.{name} is neither a group (ask, prepare, publish) nor an installed tool");
        }
    }
    Ok(())
}
