//! Who but the publisher vouches that a statement existed, and by when.

use std::time::Duration;

use super::{Finding, Found};
use crate::tlog::{Checkpoint, Policy, Proof, split_note};
use crate::{Bundle, Instant, Invalid, Statement, Timestamp};

/// A claimed date that is further than this from the vouched one is pointed out.
const SLACK: Duration = Duration::from_secs(3600);

/// Whom the reader trusts to say when. Each that is given must vouch, or the answer could not be checked.
#[derive(Clone, Copy, Default)]
pub struct Vouchers<'a> {
    pub policy: Option<&'a Policy>,
    pub timestamps: Option<&'a dyn TimestampCheck>,
}

/// Checks an RFC 3161 reply against roots of the reader's.
pub trait TimestampCheck {
    /// Gives the service's name, and the time by which it had seen `message`.
    fn check(&self, token: &[u8], message: &[u8]) -> Result<(String, Instant), Invalid>;
}

/// `proof` is the bundle's, and has been checked.
pub fn check(bundle: &Bundle, proof: &Proof, statement: &Statement, vouchers: Vouchers) -> Vec<Finding> {
    let by_witnesses = witnesses(&proof.checkpoint, &statement.origin, vouchers.policy);
    let by_service = match (&bundle.timestamp, vouchers.timestamps) {
        (None, None) => None,
        (None, Some(_)) => Some(Found::NoTimestamp.into()),
        (Some(_), None) => Some(Found::TimestampUnchecked.into()),
        (Some(timestamp), Some(roots)) => {
            Some(stamped(timestamp, statement, roots).unwrap_or_else(|why| Found::TimestampUntrusted.because(why)))
        }
    };
    let mut findings: Vec<_> = by_witnesses.map(Finding::from).into_iter().chain(by_service).collect();

    let time_in = |finding: &Finding| match finding.found {
        Found::Witnessed { vouched_at, .. } | Found::Timestamped { vouched_at, .. } => Some(vouched_at),
        _ => None,
    };
    let published_at = statement.published_at;
    let remark = match findings.iter().filter_map(time_in).min() {
        None => Some(Found::PublishersWord),
        Some(vouched_at) if vouched_at.since(published_at) > SLACK => {
            Some(Found::DatedEarlier { published_at, vouched_at })
        }
        Some(vouched_at) if published_at.since(vouched_at) > SLACK => {
            Some(Found::DatedLater { published_at, vouched_at })
        }
        Some(_) => None,
    };
    findings.extend(remark.map(Finding::from));
    findings
}

fn witnesses(note: &str, origin: &str, policy: Option<&Policy>) -> Option<Found> {
    let Some(policy) = policy else {
        let (_, lines) = split_note(note).ok()?;
        return lines.iter().any(|line| line.name != origin).then_some(Found::WitnessesUnchecked);
    };
    if !policy.accepts_log_of(note) {
        return Some(Found::OtherLog { origin: origin.to_owned() });
    }

    let cosigned = policy.cosigned(note);
    let names = cosigned.names.join(", ");
    match cosigned.at {
        Some(vouched_at) => Some(Found::Witnessed { names, vouched_at }),
        None if cosigned.meets_quorum => None,
        None if names.is_empty() => Some(Found::NotWitnessed),
        None => Some(Found::TooFewWitnesses { names }),
    }
}

/// A root that existed at some time shows that its leaves did, so this checkpoint needs no signature.
fn stamped(timestamp: &Timestamp, statement: &Statement, roots: &dyn TimestampCheck) -> Result<Finding, Invalid> {
    let proof = Proof::parse(&timestamp.proof)?;
    let checkpoint = proof.check_inclusion(&statement.leaf(), Checkpoint::claimed_in(&proof.checkpoint)?)?;
    let (service, vouched_at) = roots.check(&timestamp.token, checkpoint.text().as_bytes())?;
    Ok(Found::Timestamped { service, vouched_at }.into())
}
