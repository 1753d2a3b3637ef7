//! Named tokens, and the admin token.

use std::path::PathBuf;
use std::sync::Arc;

use answerd_api::operator::{CreateToken, CreatedToken, ListedToken, ReplaceToken};
use answerd_api::tools::{HandOver, HandedOver};
use answerd_api::{Approval, CallerId, Code, Error, Result, Scope, Secret, random};
use answerd_storage::embedded::{Disk, absent_as_none};
use answerd_storage::{self as storage, Change, Event, Registry, Token};

use crate::event_log::{Author, EventLog, rights_of};
use crate::gate::Caller;
use crate::settings::Settings;

/// In the data folder.
pub const ADMIN_TOKEN_FILE: &str = "admin.token";
const ADMIN: &str = "admin";

pub struct Tokens {
    log: Arc<EventLog>,
    admin_file: PathBuf,
    /// Replicas share one admin token, so one that lacks the file leaves the token alone.
    is_replica: bool,
}

impl Tokens {
    pub fn new(settings: &Settings, log: Arc<EventLog>) -> anyhow::Result<Self> {
        Ok(Self { log, admin_file: settings.data()?.join(ADMIN_TOKEN_FILE), is_replica: settings.is_replica() })
    }

    /// Issues the admin token when the log has none, or when the only copy of it is gone.
    pub async fn ensure_admin(&self) -> storage::Result<()> {
        let _only_replica = self.log.store.ledger().lock_artifacts().await?;
        let registry = self.log.store.registry().await?;
        let on_file = absent_as_none(std::fs::read_to_string(&self.admin_file))?;
        if on_file.is_some_and(|text| registry.tokens.contains_key(&Secret(text).hash())) {
            return Ok(());
        }
        if self.is_replica && registry.tokens.values().any(|token| token.caller == CallerId::ADMIN) {
            return Ok(());
        }

        self.issue_admin(Author::DAEMON).await
    }

    /// The new token takes the old one's place in one event. Its file is written before that and named after it, so a
    /// failure, such as a full disk, leaves the old token working and on file.
    async fn issue_admin(&self, by: Author) -> storage::Result<()> {
        let secret = new_secret();
        let staged = self.admin_file.with_extension("token.new");
        Disk::default().replace(&staged, format!("{}\n", secret.0).as_bytes())?;

        let rights = CreateToken {
            name: ADMIN.to_owned(),
            scopes: vec![Scope::Ask, Scope::Prepare, Scope::Publish, Scope::Admin],
            approval: Approval::None,
            calls_per_minute: Some(0),
            quota_bytes: Some(0),
        };
        self.log.record(by, created(CallerId::ADMIN, rights, &secret)).await?;
        Disk::default().rename(&staged, &self.admin_file).map_err(|error| storage::Error::Unknown(error.to_string()))
    }

    /// Issues a token for a new caller, so one that reuses a revoked token's name inherits nothing.
    pub async fn create(&self, by: Author, rights: CreateToken) -> Result<CreatedToken> {
        self.issue(by, CallerId::random(), rights, "name").await
    }

    /// Issues a token for the same caller, so one event ends the old one and hands over all that it had.
    pub async fn replace(&self, by: Author, ReplaceToken { replaces, rights }: ReplaceToken) -> Result<CreatedToken> {
        let caller = self.last_named(&replaces).await.map_err(|error| error.at("replaces"))?.caller;
        if caller == CallerId::ADMIN {
            return Err(Error::invalid("the admin token keeps its pages when it is revoked").at("replaces"));
        }
        self.issue(by, caller, rights, "name").await
    }

    /// The same, with the old token's rights. It is for agents and the console's sessions, which must not get a lasting
    /// hold on the daemon by it.
    pub async fn hand_over(&self, by: Author, HandOver { name, new_name }: HandOver) -> Result<HandedOver> {
        let old = self.last_named(&name).await.map_err(|error| error.at("name"))?;
        if is_powerful(&old) {
            let message = "only `answerd token create --replaces` replaces a token with the scope admin or approve";
            return Err(Error::invalid(message).at("name"));
        }

        let rights = CreateToken { name: new_name.unwrap_or(name), ..rights_of(&old) };
        let created = self.issue(by, old.caller, rights, "newName").await?;
        Ok(HandedOver { name: created.rights.name, token: created.token })
    }

    /// The token that has this name, or had it last.
    async fn last_named(&self, name: &str) -> Result<Token> {
        let registry = self.log.store.registry().await?;
        let unknown = match named(&registry, name) {
            Ok(token) => return Ok(token.clone()),
            Err(unknown) => unknown,
        };

        let mut last = None;
        let note = |event: Event| {
            if let Change::TokenCreated { token } = event.change
                && token.name == name
            {
                last = Some(token);
            }
        };
        self.log.visit_from(0, note).await?;
        let last = last.ok_or(unknown)?;
        match registry.tokens.values().find(|token| token.caller == last.caller) {
            Some(heir) => Err(Error::invalid(format!("the token {:?} has its pages now", heir.name))),
            None => Ok(last),
        }
    }

    /// `field` is the argument that gave the name.
    async fn issue(&self, by: Author, caller: CallerId, rights: CreateToken, field: &str) -> Result<CreatedToken> {
        if !is_usable_name(&rights.name) {
            let rule = "a token needs a name of 1 to 64 letters, digits, dots, dashes or underscores other than admin";
            return Err(Error::invalid(rule).at(field));
        }
        if rights.scopes.is_empty() {
            return Err(Error::invalid("a token needs a scope").at("scopes"));
        }

        let token = new_secret();
        match self.log.record(by, created(caller, rights.clone(), &token)).await {
            Ok(()) => Ok(CreatedToken { rights, token }),
            Err(storage::Error::Conflict) => {
                Err(Error::invalid("a token has this name already; revoke it, or choose another").at(field))
            }
            Err(failure) => Err(failure.into()),
        }
    }

    /// Lists them by name.
    pub async fn list(&self) -> Result<Vec<ListedToken>> {
        let mut listed = Vec::new();
        for token in self.log.store.registry().await?.tokens.values() {
            let stored_bytes = self.log.store.usage(token.caller).await?.bytes;
            listed.push(ListedToken { rights: rights_of(token), caller: token.caller, stored_bytes });
        }
        listed.sort_by(|one, other| one.rights.name.cmp(&other.rights.name));
        Ok(listed)
    }

    /// Revokes a token, and gives whose it was. The admin token is replaced, so the operator is never locked out.
    pub async fn revoke(&self, by: Author, name: &str) -> Result<CallerId> {
        let registry = self.log.store.registry().await?;
        let token = named(&registry, name)?;
        if token.caller == CallerId::ADMIN {
            let _only_replica = self.log.store.ledger().lock_artifacts().await?;
            self.issue_admin(by).await?;
        } else {
            self.log.record(by, Change::TokenRevoked { caller: token.caller }).await?;
        }
        Ok(token.caller)
    }
}

/// The names, in order, of the present tokens that this caller may [hand over](Tokens::hand_over).
pub fn replaceable_by(caller: &Caller) -> Vec<String> {
    let tokens = caller.registry.tokens.values().filter(|token| caller.has(Scope::Admin) && !is_powerful(token));
    let mut names: Vec<_> = tokens.map(|token| token.name.clone()).collect();
    names.sort();
    names
}

fn is_powerful(token: &Token) -> bool {
    token.scopes.iter().any(|scope| matches!(scope, Scope::Admin | Scope::Approve))
}

pub(crate) fn named<'a>(registry: &'a Registry, name: &str) -> Result<&'a Token> {
    registry.tokens.values().find(|token| token.name == name).ok_or_else(|| {
        let names = registry.tokens.values().map(|token| &*token.name);
        Error::new(Code::NotFound, format!("no token is named {name:?}")).suggest(name, names)
    })
}

fn is_usable_name(name: &str) -> bool {
    let is_plain = name.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"._-".contains(&letter));
    is_plain && (1..=64).contains(&name.len()) && name != ADMIN
}

fn new_secret() -> Secret {
    Secret(format!("answerd_{}", hex::encode(random::<32>())))
}

fn created(caller: CallerId, rights: CreateToken, secret: &Secret) -> Change {
    let CreateToken { name, scopes, approval, calls_per_minute, quota_bytes } = rights;
    let token = Token { caller, name, hash: secret.hash(), scopes, approval, calls_per_minute, quota_bytes };
    Change::TokenCreated { token }
}
