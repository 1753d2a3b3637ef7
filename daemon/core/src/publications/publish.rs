//! Signing a preparation, by itself or as the correction of a page.

use std::sync::Arc;

use answerd_api::tools::{Publish, Published};
use answerd_api::{Code, Error, Proposal, PublicId, Purpose, Result, Secret};
use answerd_document::{Digest, Instant, State, Statement, key_id, signing_input};
use answerd_storage::{Change, Event, Hex, Publication, Record};
use ed25519_dalek::Signer as _;

use super::approval::Request;
use super::decide::{self, Ask, Decision};
use super::{ATTEMPTS, Publications, appended, no_preparation};
use crate::event_log::Author;
use crate::gate::Caller;
use crate::keyring::Signer;

impl Publications {
    /// Publishes a preparation, or makes it wait for approval.
    ///
    /// `confirmed` are the terms that an MCP client says its user confirmed. No argument can supply them.
    pub async fn publish(
        self: &Arc<Self>,
        caller: &Caller,
        publish: Publish,
        confirmed: Option<Digest>,
    ) -> Result<Published> {
        let Publish { preparation_id, ttl_seconds, indexable, supersedes, dry_run } = publish;
        let id = preparation_id.trim().parse().map_err(|_| no_preparation())?;
        let ask = Ask { ttl_seconds, indexable, approval: caller.approval, confirmed };

        // Each step that appends nothing, or only an approval, is followed by a new decision.
        for _ in 0..ATTEMPTS {
            // Read before the record, so that it is never corrected by a record which looks unpublished.
            let old = match &supersedes {
                Some(address) => Some(self.own_page(caller, address).await.map_err(|error| error.at("supersedes"))?),
                None => None,
            };
            let record = self.store().record(id).await?.filter(|record| record.caller == caller.id);
            let mut record = record.ok_or_else(no_preparation)?;
            self.check_not_denied(&record).await?;
            let at = self.now();
            if !dry_run {
                record = self.settle(record, at).await;
            }

            let purpose = match old {
                Some(old) => self.correction_of(old, &record, at).await.map_err(|error| error.at("supersedes"))?,
                None => Purpose::Publish,
            };
            match decide::publish(&record, ask, purpose, self.ttl_policy(), at)? {
                Decision::Repeat(publication) => {
                    let revoked = decide::state(&record, at) == State::Revoked;
                    return Ok(Published { revoked, dry_run, ..self.repeated(publication).await? });
                }
                Decision::Wait(proposal) => self.wait(caller, &record, proposal, dry_run).await?,
                Decision::Sign(Proposal { options, .. }) | Decision::Confirmed(Proposal { options, .. }) if dry_run => {
                    let expires_at = options.expiry(at);
                    return Ok(Published {
                        expires_at,
                        ttl_seconds: options.ttl_seconds,
                        dry_run,
                        ..Published::default()
                    });
                }
                Decision::Confirmed(proposal) => {
                    self.record_approval(caller.author(), &Request::about(&record, proposal)).await?;
                }
                Decision::Sign(proposal) => {
                    let public_id = PublicId::random();
                    if let Some(key) = self.sign(caller.author(), &record, public_id, proposal, at).await? {
                        let secret = self.keyring.keys().revoke_secret(public_id, key);
                        return Ok(self.published(public_id, at, proposal.options.expiry(at), secret));
                    }
                }
            }
        }
        Err(Error::conflict())
    }

    /// Signs a proposal and appends its event. Gives the id of the key, or `None` if another event came first.
    pub(super) async fn sign(
        &self,
        by: Author,
        record: &Record,
        public_id: PublicId,
        proposal: Proposal,
        at: Instant,
    ) -> Result<Option<Digest>> {
        let _growing = self.log.tree.read().await;
        let signer = self.keyring.signer().await?;
        let outcome = self.store().append(signed_event(&signer, record, public_id, proposal, at), by.guard()).await;
        Ok(appended(outcome)?.then(|| key_id(&signer.key.verifying_key())))
    }

    /// Fails unless `record` may correct `old`, or has done so.
    async fn correction_of(&self, old: Record, record: &Record, now: Instant) -> Result<Purpose> {
        let Some(published) = record.publication() else {
            return decide::standing(&old, now).map(|_| Purpose::Correct(old.id));
        };

        let latest = self.store().record(old.id).await?.unwrap_or(old);
        let correction = latest.publication().and_then(|it| it.history.correction);
        if correction.is_some_and(|correction| correction.public_id == published.public_id) {
            return Ok(Purpose::Correct(latest.id));
        }
        let message =
            "this preparation is published already, and not as that page's correction; prepare the corrected answer";
        Err(Error::new(Code::AlreadyPublished, message))
    }

    async fn repeated(&self, publication: &Publication) -> Result<Published> {
        let secret = self.keyring.revoke_secret(publication).await?;
        Ok(self.published(publication.public_id, publication.original().0, publication.expires_at(), secret))
    }

    fn published(&self, id: PublicId, at: Instant, expires_at: Option<Instant>, secret: Secret) -> Published {
        Published {
            public_id: Some(id),
            public_url: Some(self.public_url(id)),
            published_at: Some(at),
            expires_at,
            ttl_seconds: expires_at.map(|end| end.since(at).as_secs()),
            revoke_secret: Some(secret),
            ..Published::default()
        }
    }
}

/// The event that carries out a proposal, with the signature of its statement.
pub(super) fn signed_event(
    signer: &Signer,
    record: &Record,
    public_id: PublicId,
    proposal: Proposal,
    at: Instant,
) -> Event {
    let options = proposal.options;
    let statement = record.statement(&signer.origin, public_id, at, options).to_bytes();
    let signature = Hex(signer.key.sign(&signing_input(Statement::PAYLOAD_TYPE, &statement)).to_vec());
    let key = key_id(&signer.key.verifying_key());

    let id = record.id;
    let change = match proposal.purpose {
        Purpose::Publish | Purpose::Batch(_) => Change::Published { id, public_id, options, key, signature },
        Purpose::Correct(supersedes) => Change::Corrected { id, public_id, options, key, signature, supersedes },
        Purpose::Renew(_) => Change::Renewed { id, options, key, signature },
    };
    Event { at, change }
}
