use answerd_api::PublicId;
use answerd_api::log::Pins;
use answerd_storage::{Correction, Hex, History};

use super::*;

const PLAIN: Ask = Ask { ttl_seconds: None, indexable: None, approval: Approval::None, confirmed: None };

fn at(seconds: u64) -> Instant {
    Instant::from_millis(seconds * 1000)
}

fn just_before(seconds: u64) -> Instant {
    Instant::from_millis(seconds * 1000 - 1)
}

/// Its preview ends at second 100.
fn prepared() -> Record {
    Record {
        id: PreparationId::random(),
        caller: CallerId::ADMIN,
        preview_until: at(100),
        document: Digest::of(""),
        size: 1,
        pins: Pins::default(),
        requested: None,
        approved: None,
        denied: None,
        phase: Phase::Prepared,
    }
}

/// At second 10.
fn publication(ttl_seconds: Option<u64>) -> Publication {
    Publication {
        public_id: PublicId([1; 16]),
        at: at(10),
        options: Options { ttl_seconds, indexable: false },
        key: Digest::of(""),
        signature: Hex(Vec::new()),
        statement: Digest::of(""),
        leaf: 0,
        history: History::default(),
    }
}

fn published(ttl_seconds: Option<u64>) -> Record {
    Record { phase: Phase::Published(publication(ttl_seconds)), ..prepared() }
}

fn decide(record: &Record, ask: Ask, now: Instant) -> Result<Decision<'_>, Code> {
    publish(record, ask, Purpose::Publish, TtlPolicy::default(), now).map_err(|error| error.code)
}

#[test]
fn a_preview_closes_at_its_deadline_and_not_a_moment_before() {
    for record in [prepared(), published(None)] {
        assert!(preview_is_open(&record, just_before(100)));
        assert!(!preview_is_open(&record, at(100)));
    }
}

#[test]
fn a_page_closes_at_its_deadline_and_takes_its_preview_along() {
    let record = published(Some(20));
    assert!(page_is_open(&record, just_before(30)));
    assert!(!page_is_open(&record, at(30)));
    assert!(!preview_is_open(&record, at(30)));
    assert!(page_is_open(&published(None), at(1_000_000)));
}

#[test]
fn a_repeat_never_changes_the_terms() {
    let record = published(Some(500));
    let same = Ask { ttl_seconds: Some(500), indexable: Some(false), ..PLAIN };
    for ask in [PLAIN, same] {
        assert_eq!(decide(&record, ask, at(200)), Ok(Decision::Repeat(&publication(Some(500)))));
    }
    for ask in [Ask { ttl_seconds: Some(501), ..same }, Ask { indexable: Some(true), ..same }] {
        assert_eq!(decide(&record, ask, at(200)), Err(Code::AlreadyPublished));
    }
}

#[test]
fn a_repeat_never_reopens_anything() {
    assert_eq!(decide(&published(Some(500)), PLAIN, at(510)), Err(Code::Gone));

    let end = End { cause: Cause::Revoked(None), at: at(11), leaf: 1 };
    let revoked = Record { phase: Phase::Ended(publication(Some(500)), end), ..prepared() };
    assert_eq!(decide(&revoked, PLAIN, at(900)), Ok(Decision::Repeat(&publication(Some(500)))));
}

#[test]
fn an_approval_covers_one_preparation_on_one_set_of_terms() {
    let options = Options::default().to_publish();
    let indexable = Options { indexable: true, ttl_seconds: None }.to_publish();
    let record = prepared();
    let client = Ask { approval: Approval::Client, confirmed: Some(terms(&[record.id], options)), ..PLAIN };
    let operator = Ask { approval: Approval::Operator, ..client };
    assert_eq!(decide(&record, client, at(1)), Ok(Decision::Confirmed(options)));
    assert_eq!(decide(&record, operator, at(1)), Ok(Decision::Wait(options)));
    assert_eq!(decide(&prepared(), client, at(1)), Ok(Decision::Wait(options)));
    assert_eq!(decide(&record, Ask { indexable: Some(true), ..client }, at(1)), Ok(Decision::Wait(indexable)));

    let approved = Record { approved: Some(options), ..record };
    assert_eq!(decide(&approved, operator, at(1)), Ok(Decision::Sign(options)));
    assert_eq!(decide(&approved, Ask { indexable: Some(true), ..operator }, at(1)), Ok(Decision::Wait(indexable)));
}

#[test]
fn what_time_has_ended_is_recorded_as_expired_and_not_as_revoked() {
    let record = published(Some(20));
    let id = record.id;
    let withdraw_at = |now| close(&record, Closing::Withdraw(None), now).unwrap();
    assert_eq!(withdraw_at(just_before(30)), Some(Change::Revoked { id, reason: None }));
    assert_eq!(withdraw_at(at(30)), Some(Change::Expired { id }));
}

#[test]
fn the_operators_ttl_fills_in_and_caps() {
    let ttl = |asked, default: Option<u64>| {
        let policy = TtlPolicy { default: default.map(Duration::from_secs), most: Some(Duration::from_secs(60)) };
        policy.apply(asked).map_err(|error| error.code)
    };
    assert_eq!(ttl(None, Some(5)), Ok(Some(5)));
    assert_eq!(ttl(None, None), Ok(Some(60)));
    assert_eq!(ttl(Some(60), Some(5)), Ok(Some(60)));
    assert_eq!(ttl(Some(61), None), Err(Code::InvalidInput));
}

#[test]
fn an_approved_publication_is_no_approved_correction() {
    let record = Record { approved: Some(Options::default().to_publish()), ..prepared() };
    let purpose = Purpose::Correct(PreparationId::random());
    let decision =
        publish(&record, Ask { approval: Approval::Operator, ..PLAIN }, purpose, TtlPolicy::default(), at(1));
    assert!(matches!(decision, Ok(Decision::Wait(_))));
}

#[test]
fn a_renewal_reopens_nothing() {
    let refusal =
        |phase, now| renew(&Record { phase, ..prepared() }, PLAIN, TtlPolicy::default(), now).err().map(|it| it.code);
    let page = || publication(Some(20));
    let correction = Some(Correction { public_id: PublicId([2; 16]), at: at(11), leaf: 1 });
    let corrected = Publication { history: History { original: None, correction }, ..page() };
    let end = End { cause: Cause::Revoked(None), at: at(11), leaf: 1 };

    assert_eq!(refusal(Phase::Published(page()), just_before(30)), None);
    assert_eq!(refusal(Phase::Published(page()), at(30)), Some(Code::Gone));
    assert_eq!(refusal(Phase::Published(corrected), at(12)), Some(Code::Gone));
    assert_eq!(refusal(Phase::Ended(page(), end), at(12)), Some(Code::Gone));
    assert_eq!(refusal(Phase::Held(page()), at(12)), Some(Code::InvalidInput));
}

#[test]
fn only_a_ttl_that_was_asked_for_brings_an_expiry_forward() {
    let policy = TtlPolicy { default: Some(Duration::from_secs(60)), most: None };
    for record in [published(None), published(Some(500))] {
        assert!(matches!(renew(&record, PLAIN, policy, at(20)), Ok(Decision::Repeat(_))));
        assert!(matches!(
            renew(&record, Ask { ttl_seconds: Some(60), ..PLAIN }, policy, at(20)),
            Ok(Decision::Sign(_))
        ));
    }
}
