//! What only the operator may do. A command runs in the daemon, or in the command line's own process when none is up.

mod catalog;
mod keys;
pub mod recovery;
mod tokens;

use std::collections::HashSet;
use std::sync::Arc;

use answerd_document::json::to_value;
use answerd_document::{Digest, State};
use answerd_storage::{Approval, Change, Event, PreparationId, Reason, Record};
pub use catalog::{Install, Installed, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use tokens::{ListedToken, NewToken};

use crate::error::{Code, Error, Pending, Result};
use crate::gate::{Author, OperatorPermit};
use crate::lifecycle::decide::{self, Phase};
use crate::lifecycle::{self, read_public_id};
use crate::service::{Service, now};
use crate::tools::{Discarded, Revoked};

#[derive(Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Command {
    Log {
        from: u64,
        limit: usize,
    },
    Waiting {
        only: Option<PreparationId>,
    },
    /// `terms` are those that the operator was shown.
    Approve {
        id: PreparationId,
        terms: Digest,
    },
    Takedown {
        public_id: String,
        reason: Reason,
    },
    /// Reopens held pages: these, or all. `revoked` are the statements that a mirror shows revoked.
    Release {
        public_ids: Option<Vec<String>>,
        revoked: HashSet<Digest>,
    },
    TokenCreate(NewToken),
    TokenList,
    TokenRevoke {
        name: String,
    },
    List {
        kind: Kind,
    },
    Remove {
        kind: Kind,
        name: String,
    },
    KeyList,
    KeyStage,
    KeyRotate {
        compromised: bool,
    },
    KeyCompromised {
        keyid: String,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Waiting {
    pub caller: String,
    #[serde(flatten)]
    pub pending: Pending,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum TakenDown {
    Page(Revoked),
    Preview(Discarded),
}

impl From<&Record> for TakenDown {
    fn from(closed: &Record) -> Self {
        match &closed.publication {
            Some(publication) => Self::Page(Revoked::new((publication.public_id, lifecycle::state(closed)), false)),
            None => Self::Preview(Discarded { preparation_id: closed.id, discarded: true }),
        }
    }
}

impl Service {
    pub async fn operate(self: &Arc<Self>, permit: OperatorPermit, command: Command) -> Result<Value> {
        let by = self.redeem_operator(permit).await?;
        Ok(match command {
            Command::Log { from, limit } => shown(from, &self.store.ledger().events(from, limit.min(4096)).await?),
            Command::Waiting { only } => to_value(&self.waiting(only).await?),
            Command::Approve { id, terms } => self.approve(by, id, terms).await?,
            Command::Takedown { public_id, reason } => {
                to_value(&TakenDown::from(&self.take_down(by, &public_id, reason).await?))
            }
            Command::Release { public_ids, revoked } => self.release(by, public_ids, &revoked).await?,
            Command::TokenCreate(token) => self.create_token(by, token).await?,
            Command::TokenList => to_value(&self.list_tokens().await?),
            Command::TokenRevoke { name } => self.revoke_token(by, &name).await?,
            Command::List { kind } => to_value(&self.installed(kind).await?),
            Command::Remove { kind, name } => self.remove(by, kind, &name).await?,
            Command::KeyList => to_value(&self.trust_file().await?),
            Command::KeyStage => self.stage_key().await?,
            Command::KeyRotate { compromised } => self.rotate_key(by, compromised).await?,
            Command::KeyCompromised { keyid } => self.mark_compromised(by, &keyid).await?,
        })
    }

    async fn waiting(&self, only: Option<PreparationId>) -> Result<Vec<Waiting>> {
        let records = match only {
            Some(id) => self.store.record(id).await?.into_iter().collect(),
            None => self.store.waiting_for_approval(200).await?,
        };
        let (registry, mut waiting) = (self.store.registry().await?, Vec::new());
        for record in records.iter().filter(|record| decide::phase(record, now()) == Phase::Prepared) {
            let token = registry.tokens.values().find(|token| token.caller == record.caller);
            let Some((options, token)) = record.requested.zip(token) else { continue };
            match self.pending(record, options, Approval::Operator).await {
                Ok(pending) => waiting.push(Waiting { caller: token.name.clone(), pending }),
                // Nobody could read or publish it, and it must not hide the others.
                Err(error) if error.code() == Code::Damaged && only.is_none() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(waiting)
    }

    async fn approve(&self, by: Author, id: PreparationId, terms: Digest) -> Result<Value> {
        let record = self.store.record(id).await?.filter(|record| decide::phase(record, now()) == Phase::Prepared);
        let options =
            record.and_then(|record| record.requested.filter(|&options| decide::terms(&record, options) == terms));
        let options = options.ok_or_else(|| {
            Error::new(
                Code::NotFound,
                "it is not waiting on those terms any more; run `answerd approve` to see what is",
            )
        })?;
        self.record(by, Change::Approved { id, options, by: by.id }).await?;
        Ok(json!({"preparationId": id, "approved": true}))
    }

    async fn release(
        self: &Arc<Self>,
        by: Author,
        public_ids: Option<Vec<String>>,
        revoked: &HashSet<Digest>,
    ) -> Result<Value> {
        let held = self.store.held(usize::MAX).await?;
        let held: Vec<_> = held.iter().filter_map(|record| Some((record.id, record.publication.as_ref()?))).collect();
        let known: HashSet<_> = held.iter().map(|(_, publication)| publication.public_id).collect();
        let read_all = |texts: Vec<String>| texts.iter().map(|text| read_public_id(text)).collect::<Result<Vec<_>>>();
        let public_ids = public_ids.map(read_all).transpose()?;
        if let Some(unknown) = public_ids.iter().flatten().find(|id| !known.contains(*id)) {
            return Err(Error::new(Code::NotFound, format!("no held page has the id {unknown}")));
        }
        let (withdrawn, standing): (Vec<_>, Vec<_>) =
            held.iter().partition(|(_, publication)| revoked.contains(&publication.statement));
        let mut closed = 0;
        for &(id, _) in withdrawn {
            closed += usize::from(self.withdraw(by, id, Some(Reason::RevokedBeforeRestore)).await? != State::Published);
        }
        let chosen =
            standing.iter().filter(|(_, it)| public_ids.as_ref().is_none_or(|ids| ids.contains(&it.public_id)));
        let released = self
            .store
            .append_all_if(
                by.guard(),
                chosen.map(|&&(id, _)| Event { at: now(), change: Change::Released { id } }).collect::<Vec<_>>(),
            )
            .await?;
        Ok(
            json!({"released": released.iter().filter(|&&done| done).count(), "revoked": closed, "stillHeld": standing.len() - released.len()}),
        )
    }
}

/// Events as `answerd log` shows them: flat, and without the hashes that stand in for tokens.
pub fn shown(from: u64, events: &[Event]) -> Value {
    let show = |(number, event): (u64, &Event)| {
        let Value::Object(change) = to_value(&event.change) else { unreachable!("every change has fields") };
        let (name, mut fields) = change.into_iter().next().expect("a change is one variant");
        (fields["number"], fields["at"], fields["event"]) = (number.into(), to_value(&event.at), name.into());
        fields.get_mut("token").and_then(Value::as_object_mut).map(|token| token.remove("hash"));
        let object = fields.as_object_mut().expect("every change has fields");
        object.retain(|name, _| {
            !["preview", "secretCheck", "signature", "endorsement", "lastCheckpoint"].contains(&&**name)
        });
        fields
    };
    (from..).zip(events).map(show).collect()
}
