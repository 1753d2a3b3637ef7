//! Giving a standing page a new statement, with another expiry.

use std::sync::Arc;
use std::time::Duration;

use answerd_api::tools::{Renew, Renewed};
use answerd_api::{Error, Result};
use answerd_document::Digest;

use super::approval::Request;
use super::decide::{self, Ask, Decision};
use super::{ATTEMPTS, Publications};
use crate::gate::Caller;

impl Publications {
    /// `confirmed` is as for [`publish`](Self::publish).
    pub async fn renew(self: &Arc<Self>, caller: &Caller, renew: Renew, confirmed: Option<Digest>) -> Result<Renewed> {
        let Renew { public_id: address, ttl_seconds, dry_run } = renew;
        let ask = Ask { ttl_seconds, indexable: None, approval: caller.approval, confirmed };

        for _ in 0..ATTEMPTS {
            let mut record = self.own_page(caller, &address).await.map_err(|error| error.at("publicId"))?;
            let now = self.now();
            if !dry_run {
                record = self.settle(record, now).await;
            }
            let publication = decide::standing(&record, now)?;
            let public_id = publication.public_id;
            let reply = |expires_at, changed| {
                Ok(Renewed { public_id, public_url: self.public_url(public_id), expires_at, changed, dry_run })
            };

            // Each statement is later than the last, also where that was signed by a replica whose clock is ahead.
            let at = now.max(publication.at + Duration::from_millis(1));
            match decide::renew(&record, ask, self.ttl_policy(), at)? {
                Decision::Repeat(_) => return reply(publication.expires_at(), false),
                Decision::Wait(proposal) => self.wait(caller, &record, proposal, dry_run).await?,
                Decision::Sign(proposal) | Decision::Confirmed(proposal) if dry_run => {
                    return reply(proposal.options.expiry(at), true);
                }
                Decision::Confirmed(proposal) => {
                    self.record_approval(caller.author(), &Request::about(&record, proposal)).await?;
                }
                Decision::Sign(proposal) => {
                    if self.sign(caller.author(), &record, public_id, proposal, at).await?.is_some() {
                        return reply(proposal.options.expiry(at), true);
                    }
                }
            }
        }
        Err(Error::conflict())
    }
}
