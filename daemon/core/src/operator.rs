//! What only the operator may do. A command runs in the daemon, or in the command line's own process when none is up.

use std::sync::Arc;

use answerd_api::operator::{
    Approve, Command, CreateToken, CreatedToken, Deny, Install, Installed, Kind, ListInstalled, ListKeys, ListTokens,
    ListWaiting, MarkCompromised, Operation, ReadLog, Release, Remove, ReplaceToken, RevokeToken, RevokedToken,
    RotateKey, ShowWitnessKey, StageKey, TakeDown,
};
use answerd_api::{CallerId, Code, Error, Result, Scope};

use crate::event_log::{self, Author, EventLog};
use crate::gate::{Action, Caller, Gate, Permit, SMALL_BODY};
use crate::installer::Installer;
use crate::keyring::Keyring;
use crate::publications::Publications;
use crate::settings::Settings;
use crate::tasks::detached;
use crate::tokens::Tokens;

pub struct Operator {
    pub gate: Arc<Gate>,
    pub log: Arc<EventLog>,
    pub keyring: Arc<Keyring>,
    pub tokens: Arc<Tokens>,
    pub installer: Arc<Installer>,
    pub publications: Arc<Publications>,
}

/// Running a [`Command`], as the gate sees it.
#[derive(Clone, Copy, PartialEq)]
pub enum Operating {
    Anything,
    /// Only listing, approving and denying what waits.
    Approvals,
}

impl Operator {
    /// Runs a command to its end, even if the caller leaves. Gives its reply as JSON.
    pub async fn run(self: &Arc<Self>, permit: Permit<Operating>, command: Command) -> Result<Vec<u8>> {
        let (operating, caller) = self.gate.redeem(permit).await?;
        if operating == Operating::Approvals && !command.is_about_approval() {
            return Err(Error::new(Code::Forbidden, "this route takes only the commands waiting, approve and deny"));
        }
        let operator = self.clone();
        detached(async move { operator.dispatch(author(caller), command).await }).await
    }

    /// Installs a plugin's module, or a package's archive.
    pub async fn install(self: &Arc<Self>, permit: Permit<Install>, bytes: Vec<u8>) -> Result<Installed> {
        let (install, caller) = self.gate.redeem(permit).await?;
        let installer = self.installer.clone();
        detached(async move { installer.install(author(caller), &install, &bytes).await }).await
    }

    async fn dispatch(&self, by: Author, command: Command) -> Result<Vec<u8>> {
        let Self { log, keyring, tokens, installer, publications, .. } = self;
        Ok(match command {
            Command::Log(read) => reply::<ReadLog>(event_log::read(log.store.ledger(), read).await?),
            Command::Waiting(list) => reply::<ListWaiting>(publications.waiting(list).await?),
            Command::Approve(approve) => reply::<Approve>(publications.approve(by, approve).await?),
            Command::Deny(deny) => reply::<Deny>(publications.deny(by, deny).await?),
            Command::Takedown(take_down) => reply::<TakeDown>(publications.take_down(by, take_down).await?),
            Command::Release(release) => reply::<Release>(publications.release(by, release).await?),
            Command::TokenCreate(create) => reply::<CreateToken>(tokens.create(by, create).await?),
            Command::TokenReplace(replace) => reply::<ReplaceToken>(self.replace_token(by, replace).await?),
            Command::TokenList(_) => reply::<ListTokens>(tokens.list().await?),
            Command::TokenRevoke(revoke) => reply::<RevokeToken>(self.revoke_token(by, revoke).await?),
            Command::List(list) => reply::<ListInstalled>(installer.list(list.kind).await?),
            Command::Remove(remove) => reply::<Remove>(installer.remove(by, remove).await?),
            Command::KeyList(_) => reply::<ListKeys>(keyring.trust_file().await?),
            Command::KeyWitness(_) => reply::<ShowWitnessKey>(keyring.witness_key().await?),
            Command::KeyStage(_) => reply::<StageKey>(keyring.stage().await?),
            Command::KeyRotate(rotate) => reply::<RotateKey>(keyring.rotate(by, rotate).await?),
            Command::KeyCompromised(mark) => reply::<MarkCompromised>(keyring.mark_compromised(by, mark).await?),
        })
    }

    async fn replace_token(&self, by: Author, replace: ReplaceToken) -> Result<CreatedToken> {
        let created = self.tokens.replace(by, replace).await?;
        self.gate.note_replacement().await;
        Ok(created)
    }

    /// Its asks end, its previews close, and its publications stand.
    async fn revoke_token(&self, by: Author, RevokeToken { name }: RevokeToken) -> Result<RevokedToken> {
        let owner = self.tokens.revoke(by, &name).await?;
        self.gate.note_revocation().await.map_err(Error::of_unknown_effect)?;
        self.publications.discard_all_of(owner).await.map_err(Error::of_unknown_effect)?;
        Ok(RevokedToken { name, revoked: true, replaced: owner == CallerId::ADMIN })
    }
}

impl Action for Operating {
    fn scope(&self) -> Option<Scope> {
        match self {
            Self::Anything => Some(Scope::Admin),
            Self::Approvals => Some(Scope::Approve),
        }
    }

    fn body_limit(&self, settings: &Settings) -> u64 {
        match self {
            Self::Anything => settings.limits.document.0,
            Self::Approvals => SMALL_BODY,
        }
    }
}

impl Action for Install {
    fn scope(&self) -> Option<Scope> {
        Some(Scope::Admin)
    }

    fn body_limit(&self, settings: &Settings) -> u64 {
        match self.kind {
            Kind::Plugin => settings.limits.plugin.0,
            Kind::Package => settings.limits.package.0,
        }
    }
}

/// A permit without a token is that of the store's holder.
fn author(caller: Option<Caller>) -> Author {
    caller.map_or(Author::DAEMON, |caller| caller.author())
}

/// Naming the operation holds the reply to the type that its callers expect.
fn reply<O: Operation>(reply: O::Reply) -> Vec<u8> {
    serde_json::to_vec(&reply).expect("replies are plain data")
}
