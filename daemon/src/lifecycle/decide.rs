//! The state table, as pure functions: a record, a command and the time in; what to do, or a refusal, out.

use std::time::Duration;

use answerd_document::{Digest, Instant};
use answerd_storage::{Approval, Change, ClosureKind, Options, Record};

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Prepared,
    Lapsed,
    Published,
    Revoked,
    Expired,
}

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
pub enum Publish {
    /// It is published already, on these terms.
    Repeat,
    Sign(Options),
    /// Sign, on the word of the client's user.
    Confirmed(Options),
    Wait(Options),
}

/// Time closes a record, whether or not an event says so yet.
pub fn phase(record: &Record, now: Instant) -> Phase {
    let is_due = record.deadline().is_some_and(|deadline| deadline <= now);
    match (record.closure.map(|closure| closure.kind), record.publication.is_some()) {
        (Some(ClosureKind::Revoked(_)), _) => Phase::Revoked,
        (Some(_), true) => Phase::Expired,
        (Some(_), false) => Phase::Lapsed,
        (None, true) if is_due => Phase::Expired,
        (None, true) => Phase::Published,
        (None, false) if is_due || record.held => Phase::Lapsed,
        (None, false) => Phase::Prepared,
    }
}

pub fn preview_is_open(record: &Record, now: Instant) -> bool {
    matches!(phase(record, now), Phase::Prepared | Phase::Published) && now < record.preview_until && !record.held
}

pub fn publish(record: &Record, ask: Ask, policy: TtlPolicy, now: Instant) -> Result<Publish> {
    match (phase(record, now), &record.publication) {
        (Phase::Lapsed, _) => return Err(Error::new(Code::Gone, "the preparation has lapsed; prepare it again")),
        (Phase::Expired, _) => return Err(Error::new(Code::Gone, "the publication has expired; prepare it again")),
        (_, Some(publication)) => {
            let Options { ttl_seconds, indexable } = publication.options;
            let agrees = ask.ttl_seconds.is_none_or(|ttl| Some(ttl) == ttl_seconds)
                && ask.indexable.is_none_or(|asked| asked == indexable);
            let message = "it is published already, on other terms. Terms never change; repeat the call without them to get its address";
            return if agrees { Ok(Publish::Repeat) } else { Err(Error::new(Code::AlreadyPublished, message)) };
        }
        (_, None) => {}
    }
    let most = policy.most.map(|most| most.as_secs());
    if let Some((_, most)) = ask.ttl_seconds.zip(most).filter(|(ttl, most)| ttl > most) {
        let message = format!("this server allows a TTL of at most {most} seconds ({})", crate::text::duration(most));
        return Err(Error::invalid(message).at("ttlSeconds"));
    }
    let ttl_seconds = ask.ttl_seconds.or(policy.default.map(|ttl| ttl.as_secs())).or(most);
    let options = Options { ttl_seconds, indexable: ask.indexable.unwrap_or(false) };
    Ok(match ask.approval {
        Approval::None => Publish::Sign(options),
        _ if record.approved == Some(options) => Publish::Sign(options),
        Approval::Client if ask.confirmed == Some(terms(record, options)) => Publish::Confirmed(options),
        _ => Publish::Wait(options),
    })
}

/// Names one preparation on one set of options.
pub fn terms(record: &Record, options: Options) -> Digest {
    Digest::of_parts(&[&record.id.0, &answerd_document::json::write(&options)])
}

/// The event that a discard appends, if any is still needed.
pub fn discard(record: &Record) -> Result<Option<Change>> {
    if record.publication.is_some() {
        return Err(Error::new(Code::AlreadyPublished, "it is published; revoke it with its secret instead"));
    }
    Ok(record.closure.is_none().then_some(Change::Discarded { id: record.id }))
}

/// The event that records an end which time has already brought.
pub fn overdue(record: &Record, now: Instant) -> Option<Change> {
    match phase(record, now) {
        Phase::Lapsed if record.closure.is_none() => Some(Change::Lapsed { id: record.id }),
        Phase::Expired if record.closure.is_none() => Some(Change::Expired { id: record.id }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use answerd_storage::{CallerId, Closure, Hex, Pins, PreparationId, PublicId, Publication};

    use super::*;

    const PLAIN: Ask = Ask { ttl_seconds: None, indexable: None, approval: Approval::None, confirmed: None };

    fn at(seconds: u64) -> Instant {
        Instant::from_millis(seconds * 1000)
    }

    /// Its preview ends at second 100.
    fn prepared() -> Record {
        let (id, caller, document, pins) = (PreparationId::random(), CallerId::ADMIN, Digest::of(""), Pins::default());
        Record {
            id,
            caller,
            preview_until: at(100),
            document,
            size: 1,
            pins,
            requested: None,
            approved: None,
            publication: None,
            closure: None,
            held: false,
        }
    }

    /// At second 10.
    fn published(ttl_seconds: Option<u64>) -> Record {
        let (options, digest) = (Options { ttl_seconds, indexable: false }, Digest::of(""));
        let publication = Publication {
            public_id: PublicId::random(),
            at: at(10),
            options,
            key: digest,
            signature: Hex(Vec::new()),
            statement: digest,
            leaf: 0,
        };
        Record { publication: Some(publication), ..prepared() }
    }

    fn code(record: &Record, ask: Ask, now: Instant) -> Result<Publish, Code> {
        publish(record, ask, TtlPolicy::default(), now).map_err(|error| error.code())
    }

    #[test]
    fn time_alone_closes_at_the_deadline_and_not_a_moment_before() {
        let just_before = |seconds| Instant::from_millis(at(seconds).millis() - 1);
        assert_eq!([just_before(100), at(100)].map(|now| phase(&prepared(), now)), [Phase::Prepared, Phase::Lapsed]);
        assert_eq!(
            [just_before(30), at(30)].map(|now| phase(&published(Some(20)), now)),
            [Phase::Published, Phase::Expired]
        );
        assert!(!preview_is_open(&published(Some(20)), at(30)));
        assert!(preview_is_open(&published(None), just_before(100)) && !preview_is_open(&published(None), at(100)));
        assert_eq!(phase(&published(None), at(1_000_000)), Phase::Published);
    }

    #[test]
    fn a_repeat_never_changes_or_reopens_anything() {
        let record = published(Some(500));
        assert_eq!(code(&record, PLAIN, at(200)), Ok(Publish::Repeat));
        assert_eq!(
            code(&record, Ask { ttl_seconds: Some(500), indexable: Some(false), ..PLAIN }, at(20)),
            Ok(Publish::Repeat)
        );
        assert_eq!(code(&record, Ask { ttl_seconds: Some(501), ..PLAIN }, at(20)), Err(Code::AlreadyPublished));
        assert_eq!(code(&record, Ask { indexable: Some(true), ..PLAIN }, at(20)), Err(Code::AlreadyPublished));
        assert_eq!(code(&record, PLAIN, at(510)), Err(Code::Gone));
        let revoked =
            Record { closure: Some(Closure { kind: ClosureKind::Revoked(None), at: at(11), leaf: Some(1) }), ..record };
        assert_eq!(code(&revoked, PLAIN, at(900)), Ok(Publish::Repeat));
    }

    #[test]
    fn an_approval_covers_one_preparation_on_one_set_of_terms() {
        let (options, indexable) = (Options::default(), Options { indexable: true, ..Options::default() });
        let record = prepared();
        let client = Ask { approval: Approval::Client, confirmed: Some(terms(&record, options)), ..PLAIN };
        let operator = Ask { approval: Approval::Operator, ..client };
        assert_eq!(code(&record, client, at(1)), Ok(Publish::Confirmed(options)));
        assert_eq!(code(&record, operator, at(1)), Ok(Publish::Wait(options)));
        assert_eq!(code(&prepared(), client, at(1)), Ok(Publish::Wait(options)));
        assert_eq!(code(&record, Ask { indexable: Some(true), ..client }, at(1)), Ok(Publish::Wait(indexable)));
        let approved = Record { approved: Some(options), ..record };
        assert_eq!(code(&approved, operator, at(1)), Ok(Publish::Sign(options)));
        assert_eq!(code(&approved, Ask { indexable: Some(true), ..operator }, at(1)), Ok(Publish::Wait(indexable)));
    }

    #[test]
    fn the_operators_ttl_fills_in_and_caps() {
        let ttl = |asked, default: Option<u64>| {
            let policy = TtlPolicy { default: default.map(Duration::from_secs), most: Some(Duration::from_secs(60)) };
            publish(&prepared(), Ask { ttl_seconds: asked, ..PLAIN }, policy, at(1)).ok()
        };
        let signed = |seconds| Some(Publish::Sign(Options { ttl_seconds: Some(seconds), indexable: false }));
        assert_eq!(
            [ttl(None, Some(5)), ttl(None, None), ttl(Some(60), Some(5)), ttl(Some(61), None)],
            [signed(5), signed(60), signed(60), None]
        );
    }
}
