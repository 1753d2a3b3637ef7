//! Signing a preparation, once a person has approved it if its token needs that.

use answerd_document::{Instant, Statement, key_id, signing_input};
use answerd_storage::{Approval, Change, Event, Hex, Options, PublicId, Record};
use ed25519_dalek::Signer as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decide::{self, Ask, Phase, Publish, TtlPolicy};
use super::{ATTEMPTS, appended, notices};
use crate::error::{Code, Error, Pending, Result};
use crate::gate::{Author, Caller};
use crate::keys::Secret;
use crate::service::{Service, now};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Published {
    /// This, the address, the time and the secret are null when a dry run would have published.
    pub public_id: Option<PublicId>,
    pub public_url: Option<String>,
    pub published_at: Option<Instant>,
    /// Null when it stands until revoked.
    pub expires_at: Option<Instant>,
    /// How long it stands in all. Null when it stands until revoked.
    pub ttl_seconds: Option<u64>,
    /// Give this to the person, and to nobody else: it withdraws the publication.
    pub revoke_secret: Option<Secret>,
    pub revoked: bool,
    pub dry_run: bool,
}

impl Service {
    pub async fn publish(&self, caller: &Caller, id: &str, ask: Ask, dry_run: bool) -> Result<Published> {
        let policy = TtlPolicy { default: self.config.default_ttl, most: self.config.max_ttl };
        let by = caller.author();
        for _ in 0..ATTEMPTS {
            let (record, at) = (self.own_record(caller.id, id).await?, now());
            match decide::publish(&record, ask, policy, at)? {
                Publish::Repeat => {
                    let publication = record.publication.as_ref().expect("a repeat has a publication");
                    let revoked = decide::phase(&record, at) == Phase::Revoked;
                    return Ok(Published {
                        revoked,
                        dry_run,
                        ..self.published(publication.public_id, publication.at, publication.options)
                    });
                }
                Publish::Wait(options) => {
                    if dry_run
                        || record.requested == Some(options)
                        || appended(self.record(by, Change::ApprovalRequested { id: record.id, options }).await)?
                    {
                        return Err(self.approval_required(&record, options, ask.approval).await?);
                    }
                }
                Publish::Sign(options) | Publish::Confirmed(options) if dry_run => {
                    return Ok(Published {
                        expires_at: options.expiry(at),
                        ttl_seconds: options.ttl_seconds,
                        dry_run,
                        ..Published::default()
                    });
                }
                Publish::Confirmed(options) => {
                    _ = appended(self.record(by, Change::Approved { id: record.id, options, by: caller.id }).await)?
                }
                Publish::Sign(options) => {
                    let public_id = PublicId::random();
                    if self.sign(by, &record, public_id, options, at).await? {
                        return Ok(self.published(public_id, at, options));
                    }
                }
            }
        }
        Err(Error::conflict())
    }

    pub fn public_url(&self, id: PublicId) -> String {
        format!("{}/a/{id}", self.base_url)
    }

    /// What a person needs in order to decide.
    pub async fn pending(&self, record: &Record, options: Options, approval: Approval) -> Result<Pending> {
        let parsed = self.document(record).await?;
        let content = parsed.document.content;
        Ok(Pending {
            preparation_id: record.id,
            preview_url: self.preview_url(record.id),
            notices: notices(&content),
            question: content.question,
            ttl_seconds: options.ttl_seconds,
            indexable: options.indexable,
            client_may_confirm: approval == Approval::Client,
            terms: decide::terms(record, options),
        })
    }

    async fn sign(
        &self,
        by: Author,
        record: &Record,
        public_id: PublicId,
        options: Options,
        at: Instant,
    ) -> Result<bool> {
        let _growing = self.locks.tree.read().await;
        let signer = self.signer().await?;
        let statement = record.statement(&signer.origin, public_id, at, options).to_bytes();
        let signature = Hex(signer.key.sign(&signing_input(Statement::PAYLOAD_TYPE, &statement)).to_bytes().into());
        let change = Change::Published {
            id: record.id,
            public_id,
            options,
            key: key_id(&signer.key.verifying_key()),
            signature,
        };
        appended(self.store.append(Event { at, change }, by.guard()).await)
    }

    fn published(&self, id: PublicId, at: Instant, options: Options) -> Published {
        Published {
            public_id: Some(id),
            public_url: Some(self.public_url(id)),
            published_at: Some(at),
            expires_at: options.expiry(at),
            ttl_seconds: options.ttl_seconds,
            revoke_secret: Some(self.keys().revoke_secret(id)),
            ..Published::default()
        }
    }

    async fn approval_required(&self, record: &Record, options: Options, approval: Approval) -> Result<Error> {
        let pending = self.pending(record, options, approval).await?;
        let message = format!(
            "a person must approve this publication. Show them the preview {} and ask them to run `answerd approve {}`; then repeat this call unchanged",
            pending.preview_url, record.id
        );
        Ok(Error::new(Code::ApprovalRequired, message).with(|details| details.approval = Some(pending)))
    }
}
