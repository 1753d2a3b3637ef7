//! The one way in: authenticate, permit, count, and only then read the body. Identity comes from the token alone.
//!
//! Tools and the operator's commands run only with a [`Permit`], which only the gate can make. A body can take long to
//! arrive, so a permit's token is checked again when it is used, and once more by the store with each write.

use std::num::NonZeroU32;
use std::sync::Arc;

use answerd_api::text::name_of;
use answerd_api::{Approval, CallerId, Code, Error, Result, Scope, Secret};
use answerd_document::Digest;
use answerd_storage::{Registry, Token};
use governor::clock::Clock as _;
use governor::{DefaultKeyedRateLimiter, Quota};
use tokio::sync::watch;

use crate::budget::{Budget, Share};
use crate::event_log::{Author, EventLog};
use crate::settings::Settings;

/// Room for a revoke, or for the fields around a request.
pub const SMALL_BODY: u64 = 16 << 10;

/// What every token may spend in a minute. A call costs this divided by its token's rate, so one limiter serves them all.
const CREDITS: NonZeroU32 = NonZeroU32::new(1_000_000_000).unwrap();

pub struct Gate {
    settings: Arc<Settings>,
    log: Arc<EventLog>,
    budget: Budget,
    rates: DefaultKeyedRateLimiter<CallerId>,
    revocations: watch::Sender<()>,
}

/// The outcome of checking a request's token. A request without a valid one may still revoke.
pub type Identity = Result<Caller>;

#[derive(Clone)]
pub struct Caller {
    pub id: CallerId,
    pub name: String,
    pub approval: Approval,
    /// The most that its open documents may take.
    pub quota: Option<u64>,
    /// As it was when the token was checked.
    pub registry: Arc<Registry>,
    scopes: Vec<Scope>,
    token: Digest,
    calls_per_minute: Option<NonZeroU32>,
}

/// Something that needs the gate's leave.
pub trait Action {
    /// `None` when the request holds its own credential.
    fn scope(&self) -> Option<Scope>;

    /// Fails if the operator withholds it from everyone.
    fn check_offered(&self, _: &Settings) -> Result<()> {
        Ok(())
    }

    /// The most bytes that its body may have.
    fn body_limit(&self, settings: &Settings) -> u64;
}

/// Leave to do one action once.
pub struct Permit<A> {
    action: A,
    token: Option<Digest>,
    allowance: Allowance,
}

/// How much of a body a front may read, and the share of memory to which it is charged.
#[derive(Clone)]
pub struct Allowance {
    pub limit: u64,
    pub share: Share,
}

impl Gate {
    pub fn new(settings: Arc<Settings>, log: Arc<EventLog>, budget: Budget) -> Self {
        let rates = DefaultKeyedRateLimiter::keyed(Quota::per_minute(CREDITS));
        Self { settings, log, budget, rates, revocations: watch::Sender::new(()) }
    }

    /// Looks a token up by its hash, so the time that it takes says nothing about any token.
    pub async fn identify(&self, token: Option<&Secret>) -> Identity {
        self.holder_of(token.map(Secret::hash)).await
    }

    pub fn admit<A: Action>(&self, identity: &Identity, action: A) -> Result<Permit<A>> {
        let Some(scope) = action.scope() else {
            return match identity {
                // It would wait for the same store a second time.
                Err(failure) if failure.code == Code::StorageUnavailable => Err(failure.clone()),
                _ => Ok(self.permit(action, None, self.budget.share())),
            };
        };
        let caller = identity.as_ref().map_err(Error::clone)?;
        self.check(caller, &action)?;

        // The operator gets through however busy the daemon is.
        if matches!(scope, Scope::Admin | Scope::Metrics | Scope::Approve) {
            return Ok(self.permit(action, Some(caller.token), self.budget.privileged_share()));
        }
        self.count(caller)?;
        Ok(self.permit(action, Some(caller.token), self.budget.share()))
    }

    /// Admits an action that needs a token, but no scope.
    pub fn admit_any_token<A: Action>(&self, identity: &Identity, action: A) -> Result<Permit<A>> {
        let caller = identity.as_ref().map_err(Error::clone)?;
        self.count(caller)?;
        Ok(self.permit(action, Some(caller.token), self.budget.share()))
    }

    /// Admits the process that has opened the store, and so is the operator.
    pub fn admit_store_holder<A: Action>(&self, action: A) -> Permit<A> {
        self.permit(action, None, self.budget.privileged_share())
    }

    /// Allows reading a message that names its tool only inside. That tool must then be admitted too.
    pub fn admit_message(&self, identity: &Identity) -> Allowance {
        let limits = &self.settings.limits;
        let limit = match identity {
            Ok(caller) if caller.has(Scope::Prepare) => limits.document.0,
            Ok(_) => limits.request.0 + SMALL_BODY,
            Err(_) => SMALL_BODY,
        };
        Allowance { limit, share: self.budget.share() }
    }

    /// Fails if the profile or the token's scopes rule the action out. It counts nothing.
    pub fn check(&self, caller: &Caller, action: &impl Action) -> Result<()> {
        action.check_offered(&self.settings)?;
        if let Some(scope) = action.scope()
            && !caller.has(scope)
        {
            let message =
                format!("this token lacks the scope {}; ask the operator for one that has it", name_of(&scope));
            return Err(Error::new(Code::Forbidden, message));
        }
        Ok(())
    }

    /// Counts one call against the caller's rate on this replica.
    pub fn count(&self, caller: &Caller) -> Result<()> {
        let Some(rate) = caller.calls_per_minute else { return Ok(()) };
        let cost = NonZeroU32::new(CREDITS.get() / rate).unwrap_or(NonZeroU32::MIN);
        let outcome = self.rates.check_key_n(&caller.id, cost).expect("no call costs more than a minute's credits");
        outcome.map_err(|until| {
            let wait = until.wait_time_from(self.rates.clock().now()).as_secs() + 1;
            Error::new(Code::RateLimited, format!("this token may make {rate} calls a minute"))
                .with(|details| details.retry_after_seconds = Some(wait))
        })
    }

    /// Uses a permit up. Gives its action, and its caller as of now if it was given to a token.
    pub(crate) async fn redeem<A>(&self, permit: Permit<A>) -> Result<(A, Option<Caller>)> {
        let caller = match permit.token {
            Some(token) => Some(self.holder_of(Some(token)).await?),
            None => None,
        };
        Ok((permit.action, caller))
    }

    /// Ends the asks of the tokens that have just been revoked.
    pub(crate) async fn note_revocation(&self) -> Result<()> {
        self.log.store.registry().await?;
        self.revocations.send_replace(());
        Ok(())
    }

    /// The same, after a replacement. Its new secret is given just once, so that must not fail for this.
    pub(crate) async fn note_replacement(&self) {
        let _ = self.note_revocation().await;
    }

    /// Returns once the caller's token has been revoked on this replica.
    pub(crate) async fn until_revoked(&self, caller: &Caller) {
        let mut revocations = self.revocations.subscribe();
        while self.log.store.last_registry().tokens.contains_key(&caller.token) {
            revocations.changed().await.expect("the gate holds the sender");
        }
    }

    /// What callers' requests and replies are charged to.
    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    fn permit<A: Action>(&self, action: A, token: Option<Digest>, share: Share) -> Permit<A> {
        let allowance = Allowance { limit: action.body_limit(&self.settings), share };
        Permit { action, token, allowance }
    }

    pub(crate) async fn holder_of(&self, token: Option<Digest>) -> Result<Caller> {
        let registry = self.log.store.registry().await?;
        let known = token.and_then(|hash| registry.tokens.get(&hash)).ok_or_else(Error::unauthenticated)?;
        let limits = &self.settings.limits;
        Ok(Caller {
            id: known.caller,
            name: known.name.clone(),
            approval: known.approval,
            quota: Some(known.quota_bytes.unwrap_or(limits.quota.0)).filter(|&bytes| bytes > 0),
            registry: registry.clone(),
            scopes: known.scopes.clone(),
            token: known.hash,
            calls_per_minute: NonZeroU32::new(known.calls_per_minute.unwrap_or(limits.calls_per_minute)),
        })
    }
}

impl Caller {
    pub fn has(&self, scope: Scope) -> bool {
        let is_implied = matches!(scope, Scope::Metrics | Scope::Approve) && self.scopes.contains(&Scope::Admin);
        is_implied || self.scopes.contains(&scope)
    }

    /// With those that its own imply.
    pub fn scopes(&self) -> Vec<Scope> {
        Scope::ALL.into_iter().filter(|&scope| self.has(scope)).collect()
    }

    pub(crate) fn token(&self) -> &Token {
        &self.registry.tokens[&self.token]
    }

    pub(crate) fn author(&self) -> Author {
        Author { id: self.id, token: Some(self.token) }
    }
}

impl<A> Permit<A> {
    pub fn allowance(&self) -> Allowance {
        self.allowance.clone()
    }
}
