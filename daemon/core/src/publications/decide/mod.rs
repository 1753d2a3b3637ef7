//! The state table, as pure functions: a record, a command and the time in; what to do, or a refusal, out.

use std::time::Duration;

use answerd_api::tools::PreviewState;
use answerd_api::{Approval, CallerId, Code, Error, Options, PreparationId, Proposal, Purpose, Reason, Result, text};
use answerd_document::{Digest, Instant, State, json};
use answerd_storage::{Cause, Change, End, Phase, Publication, Record};

/// What a caller asks of a publication, and on whose word.
#[derive(Clone, Copy)]
pub struct Ask {
    pub ttl_seconds: Option<u64>,
    pub indexable: Option<bool>,
    pub approval: Approval,
    /// The [`terms`] that the MCP client says its user confirmed.
    pub confirmed: Option<Digest>,
}

#[derive(Clone, Copy, Default)]
pub struct TtlPolicy {
    pub default: Option<Duration>,
    pub most: Option<Duration>,
}

#[derive(Debug, PartialEq)]
pub enum Decision<'a> {
    /// It is published already, on these terms.
    Repeat(&'a Publication),
    Sign(Proposal),
    /// Approve it on the word of the client's user, and then sign.
    Confirmed(Proposal),
    /// A person must approve it first.
    Wait(Proposal),
}

#[derive(Clone, Copy)]
pub enum Closing {
    /// Close it only if it is unpublished.
    Discard,
    /// The same, on the word of the person who was asked to approve it.
    Deny(CallerId),
    /// Close it whatever it is, with the operator's reason if it is a takedown.
    Withdraw(Option<Reason>),
    /// Close it only if its time has run out.
    Overdue,
}

/// The state of a record that was published. Time ends it, whether or not an event says so yet.
pub fn state(record: &Record, now: Instant) -> State {
    match record.phase {
        Phase::Ended(_, End { cause: Cause::Revoked(_), .. }) => State::Revoked,
        _ if !record.is_open_at(now) => State::Expired,
        _ if record.publication().is_some_and(|it| it.history.correction.is_some()) => State::Superseded,
        _ => State::Published,
    }
}

/// The page of a record that may be renewed or corrected.
pub fn standing(record: &Record, now: Instant) -> Result<&Publication> {
    match (state(record, now), &record.phase) {
        (State::Published, Phase::Published(publication)) => Ok(publication),
        (State::Published, _) => Err(Error::invalid("that page is closed until the operator has reviewed a restore")),
        (State::Superseded, _) => {
            Err(Error::new(Code::Gone, "that page has been corrected; name its correction instead"))
        }
        (State::Revoked, _) => Err(Error::new(Code::Gone, "that page was revoked, and stays closed")),
        (State::Expired, _) => Err(Error::new(Code::Gone, "that page has expired, and stays closed")),
    }
}

pub fn page_is_open(record: &Record, now: Instant) -> bool {
    matches!(record.phase, Phase::Published(_)) && record.is_open_at(now)
}

pub fn preview_is_open(record: &Record, now: Instant) -> bool {
    !matches!(record.phase, Phase::Held(_)) && record.is_open_at(now) && now < record.preview_until
}

/// The terms on which a record waits for approval.
pub fn waits_on(record: &Record, now: Instant) -> Option<Proposal> {
    record.requested.filter(|_| record.is_open_at(now))
}

/// `None` unless it is an open preview that was never published.
pub fn preview_state(record: &Record, now: Instant) -> Option<PreviewState> {
    if record.phase != Phase::Prepared || !record.is_open_at(now) {
        return None;
    }
    Some(match (record.requested, record.approved) {
        (Some(_), _) => PreviewState::Waiting,
        (None, Some(_)) => PreviewState::Approved,
        (None, None) => PreviewState::Prepared,
    })
}

pub fn publish(record: &Record, ask: Ask, purpose: Purpose, policy: TtlPolicy, now: Instant) -> Result<Decision<'_>> {
    if let Some(publication) = record.publication() {
        if state(record, now) == State::Expired {
            return Err(Error::new(Code::Gone, "the publication has expired; prepare it again"));
        }
        return repeat(publication, ask);
    }
    if !record.is_open_at(now) {
        return Err(Error::new(Code::Gone, "the preparation has lapsed; prepare it again"));
    }

    Ok(consent(record, Proposal { options: ask.options(policy)?, purpose }, ask))
}

/// Decides a renewal. One that would leave the expiry as it is counts as a repeat, and so does a default TTL that would
/// bring it forward.
pub fn renew(record: &Record, ask: Ask, policy: TtlPolicy, now: Instant) -> Result<Decision<'_>> {
    let publication = standing(record, now)?;
    let options = Options { indexable: publication.options.indexable, ..ask.options(policy)? };
    let present = publication.expires_at();
    let wanted = options.expiry(now);
    let is_sooner = wanted.is_some_and(|wanted| present.is_none_or(|present| wanted < present));
    if wanted == present || (is_sooner && ask.ttl_seconds.is_none()) {
        return Ok(Decision::Repeat(publication));
    }

    let proposal = Proposal { options, purpose: Purpose::Renew(publication.statement) };
    if record.denied == Some(proposal) {
        let message = "a person denied this renewal, and the page stands as it did. Tell whom you work for";
        return Err(Error::new(Code::ApprovalDenied, message));
    }
    Ok(consent(record, proposal, ask))
}

fn consent(record: &Record, proposal: Proposal, ask: Ask) -> Decision<'static> {
    if ask.approval == Approval::None || record.approved == Some(proposal) {
        Decision::Sign(proposal)
    } else if ask.is_confirmed(terms(&[record.id], proposal)) {
        Decision::Confirmed(proposal)
    } else {
        Decision::Wait(proposal)
    }
}

/// Names one proposal about these documents, whose ids are in order.
pub fn terms(ids: &[PreparationId], proposal: Proposal) -> Digest {
    Digest::of_parts(&[&name_of_set(ids).0, &json::write(&proposal)])
}

/// A hash that names these preparations, whose ids are in order.
pub fn name_of_set(ids: &[PreparationId]) -> Digest {
    Digest::of(ids.iter().flat_map(|id| id.0).collect::<Vec<_>>())
}

/// The event that closes a record, if one is still needed.
pub fn close(record: &Record, closing: Closing, now: Instant) -> Result<Option<Change>> {
    let id = record.id;
    let is_published = record.publication().is_some();
    match closing {
        Closing::Discard | Closing::Deny(_) if is_published => {
            Err(Error::new(Code::AlreadyPublished, "it is published; revoke it with its secret instead"))
        }
        _ if !record.is_open_at(now) => Ok(overdue(record, now)),
        Closing::Overdue => Ok(None),
        Closing::Deny(by) => Ok(Some(Change::Denied { id, by })),
        Closing::Withdraw(reason) if is_published => Ok(Some(Change::Revoked { id, reason })),
        Closing::Withdraw(_) | Closing::Discard => Ok(Some(Change::Discarded { id })),
    }
}

/// The event that records an end which time has already brought.
pub fn overdue(record: &Record, now: Instant) -> Option<Change> {
    if record.is_closed() || record.is_open_at(now) {
        return None;
    }
    let id = record.id;
    Some(if record.publication().is_some() { Change::Expired { id } } else { Change::Lapsed { id } })
}

/// A repeat may leave terms out, and may not change them.
fn repeat(publication: &Publication, ask: Ask) -> Result<Decision<'_>> {
    let Options { ttl_seconds, indexable } = publication.original().1;
    let changes_ttl = ask.ttl_seconds.is_some() && ask.ttl_seconds != ttl_seconds;
    let changes_indexing = ask.indexable == Some(!indexable);
    if changes_ttl || changes_indexing {
        let message =
            "it is published already, on other terms. Repeat the call without them to get its address, or renew it";
        return Err(Error::new(Code::AlreadyPublished, message));
    }
    Ok(Decision::Repeat(publication))
}

impl Ask {
    pub fn options(self, policy: TtlPolicy) -> Result<Options> {
        Ok(Options { ttl_seconds: policy.apply(self.ttl_seconds)?, indexable: self.indexable.unwrap_or(false) })
    }

    /// Whether the client's user may approve, and has approved these terms.
    pub fn is_confirmed(self, terms: Digest) -> bool {
        self.approval == Approval::Client && self.confirmed == Some(terms)
    }
}

impl TtlPolicy {
    /// The TTL in seconds of a publication that asks for this one.
    fn apply(self, asked: Option<u64>) -> Result<Option<u64>> {
        let most = self.most.map(|ttl| ttl.as_secs());
        if let (Some(asked), Some(most)) = (asked, most)
            && asked > most
        {
            let message = format!("this server allows a TTL of at most {most} seconds ({})", text::duration(most));
            return Err(Error::invalid(message).at("ttlSeconds"));
        }
        Ok(asked.or(self.default.map(|ttl| ttl.as_secs())).or(most))
    }
}

#[cfg(test)]
mod tests;
