//! What holds on every back end.

use std::time::SystemTime;

use answerd_api::{PreparationId, PublicId};
use answerd_document::Digest;
use answerd_document::tlog::{LeafKind, ProofPlan, Tree, leaf_hash};
use answerd_storage::maintenance::{self, Source};
use answerd_storage::{Cause, Change, End, Error, Guard, Phase, Store, Usage, Voucher};

use crate::backend::Backend;
use crate::fixtures::{
    CALLER, PLUGIN, PREVIEW_SECONDS, Sample, all_settled, append, assert_sound, captured, check, event, install, log,
    names_of, package, pins, removal, rows, second, stored_names, vouched,
};

macro_rules! on_both_back_ends {
    ($($case:ident,)*) => {
        mod embedded {
            $(
                #[tokio::test(flavor = "multi_thread")]
                async fn $case() {
                    super::$case(super::Backend::Embedded).await;
                }
            )*
        }

        mod cluster {
            $(
                #[tokio::test(flavor = "multi_thread")]
                #[ignore = "needs PostgreSQL and S3"]
                async fn $case() {
                    super::$case(super::Backend::Cluster).await;
                }
            )*
        }
    };
}

on_both_back_ends! {
    prepare_publish_and_revoke_survive_reopening,
    concurrent_publishes_of_one_preparation_give_one_leaf,
    a_refused_event_leaves_no_trace,
    erasing_removes_one_body_and_its_pointer,
    erasing_an_old_body_keeps_the_pointer_to_a_newer_one,
    tidying_drops_closed_bodies_at_once_and_unnamed_ones_when_settled,
    records_are_due_from_their_deadline_until_they_are_closed,
    artifacts_are_kept_while_installed_or_pinned,
    a_copy_holds_the_same_log_and_only_open_bodies,
    a_damaged_body_or_artifact_is_never_returned,
    a_leaf_leads_to_the_earliest_checkpoint_that_covers_it,
    a_mark_is_reached_only_by_the_same_log,
    a_log_too_long_for_memory_is_checked_all_the_same,
}

async fn prepare_publish_and_revoke_survive_reopening(backend: Backend) {
    let (place, store) = backend.create().await;
    let sample = Sample(1);
    install(&store).await;
    sample.prepare(&store).await;

    let store = place.reopen(store).await;
    let record = store.previewed_by(sample.preview()).await.unwrap().unwrap();
    assert_eq!(store.body(&record).await.unwrap(), sample.content());
    assert_eq!(store.repeat_of(sample.repeat()).await.unwrap(), Some(sample.id()));
    assert_eq!(store.published_at(sample.public_id()).await.unwrap(), None);
    append(&store, sample.published(None)).await.unwrap();

    let store = place.reopen(store).await;
    let record = store.published_at(sample.public_id()).await.unwrap().unwrap();
    assert_eq!((record.id, record.is_closed()), (sample.id(), false));
    assert_eq!(store.published_at_hash(sample.public_id().signed_hash()).await.unwrap().as_ref(), Some(&record));
    assert_eq!(store.publications(CALLER, 0, 10).await.unwrap(), (vec![record], 1));
    sample.revoke(&store).await;

    let store = place.reopen(store).await;
    assert!(matches!(sample.record(&store).await.phase, Phase::Ended(_, End { cause: Cause::Revoked(None), .. })));
    assert_eq!(stored_names(&store).await, names_of(&[]));
    assert_eq!(store.usage(CALLER).await.unwrap(), Usage { bytes: 0, publications: 1 });
    assert_eq!(proven_leaves(&store).await, [LeafKind::Publish, LeafKind::Revoke]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and S3"]
async fn a_database_with_version_1_of_the_index_gains_the_rows_that_it_lacks() {
    let (place, store) = Backend::Cluster.create().await;
    install(&store).await;
    for sample in [Sample(1), Sample(2), Sample(3)] {
        sample.prepare(&store).await;
    }
    for sample in [Sample(1), Sample(3)] {
        append(&store, sample.published(None)).await.unwrap();
    }
    place.execute("DELETE FROM answerd_rows WHERE key >= 's' AND key < 't'").await;
    let hash = Sample(3).public_id().signed_hash();
    assert_eq!(store.published_at_hash(hash).await.unwrap(), None);

    let store = place.reopen(store).await;
    assert_eq!(store.published_at_hash(hash).await.unwrap().unwrap().id, Sample(3).id());
    assert_sound(&store).await;
}

async fn concurrent_publishes_of_one_preparation_give_one_leaf(backend: Backend) {
    let (place, store) = backend.create().await;
    let sample = Sample(1);
    let writers = [store.clone(), place.peer(&store).await];
    install(&store).await;
    sample.prepare(&store).await;

    let mut racers = Vec::new();
    for number in 0..32u8 {
        let writer = writers[usize::from(number % 2)].clone();
        let address = PublicId([number; 16]);
        let change = sample.published_at(address, None);
        racers.push((address, tokio::spawn(async move { append(&writer, change).await })));
    }

    let mut winners = 0;
    for (address, racer) in racers {
        let outcome = racer.await.unwrap();
        assert!(matches!(outcome, Ok(()) | Err(Error::Conflict)), "{outcome:?}");
        for writer in &writers {
            assert_eq!(writer.published_at(address).await.unwrap().is_some(), outcome.is_ok());
        }
        winners += usize::from(outcome.is_ok());
    }
    assert_eq!(winners, 1);
    assert_eq!(proven_leaves(&store).await, [LeafKind::Publish]);
    assert_sound(&store).await;
}

async fn a_refused_event_leaves_no_trace(backend: Backend) {
    let (_place, store) = backend.create().await;
    let (revoked, preview, new) = (Sample(1), Sample(2), Sample(3));
    install(&store).await;
    revoked.publish(&store, None).await;
    revoked.revoke(&store).await;
    preview.prepare(&store).await;
    let before = (log(&store).await, rows(&store).await);

    for change in [revoked.prepared(), revoked.published(None), revoked.revoked(), preview.revoked(), new.revoked()] {
        assert!(matches!(append(&store, change.clone()).await, Err(Error::Conflict)), "{change:?}");
    }
    let both = 2 * new.content().len() as u64;
    let guarded = |token, quota| store.append(event(new.prepared()), Guard { token, quota });
    assert!(matches!(guarded(Some(Digest::of("no token")), None).await, Err(Error::TokenGone)));
    assert!(matches!(guarded(None, Some(both - 1)).await, Err(Error::OverQuota)));
    assert_eq!((log(&store).await, rows(&store).await), before);
    guarded(None, Some(both)).await.unwrap();
}

async fn erasing_removes_one_body_and_its_pointer(backend: Backend) {
    let (_place, store) = backend.create().await;
    let (erased, kept) = (Sample(1), Sample(2));
    install(&store).await;
    erased.publish(&store, None).await;
    kept.publish(&store, None).await;
    erased.revoke(&store).await;
    assert_eq!(stored_names(&store).await, names_of(&[kept]));
    assert_eq!(store.repeat_of(erased.repeat()).await.unwrap(), None);
    assert!(matches!(erased.body(&store).await, Err(Error::Damaged(_))));

    store.erase(&[erased.id()]).await.expect("erasing can be repeated");
    assert_eq!(kept.body(&store).await.unwrap(), kept.content());
}

async fn erasing_an_old_body_keeps_the_pointer_to_a_newer_one(backend: Backend) {
    let (_place, store) = backend.create().await;
    let (old, new) = (Sample(1), Sample(2));
    old.put(&store).await.unwrap();
    store.put_body(new.id(), &new.content(), None, old.repeat()).await.unwrap();
    store.erase(&[old.id()]).await.unwrap();
    assert_eq!(store.repeat_of(old.repeat()).await.unwrap(), Some(new.id()));
    store.erase(&[new.id()]).await.unwrap();
    assert_eq!(stored_names(&store).await, names_of(&[]));
}

async fn tidying_drops_closed_bodies_at_once_and_unnamed_ones_when_settled(backend: Backend) {
    let (_place, store) = backend.create().await;
    let (open, closed, unnamed) = (Sample(1), Sample(2), Sample(3));
    install(&store).await;
    open.prepare(&store).await;
    closed.publish(&store, None).await;
    append(&store, closed.revoked()).await.unwrap();
    unnamed.put(&store).await.unwrap();
    assert!(check(&store).await.problems.concat().contains("not yet erased"));

    assert_eq!(store.tidy(SystemTime::UNIX_EPOCH).await.unwrap(), 2);
    assert_eq!((stored_names(&store).await, store.is_untidy()), (names_of(&[open, unnamed]), true));
    assert_eq!(store.tidy(all_settled()).await.unwrap(), 2);
    assert_eq!((stored_names(&store).await, store.is_untidy()), (names_of(&[open]), false));
    assert_sound(&store).await;
}

async fn records_are_due_from_their_deadline_until_they_are_closed(backend: Backend) {
    let (_place, store) = backend.create().await;
    let (preview, brief, lasting, endless) = (Sample(1), Sample(2), Sample(3), Sample(4));
    install(&store).await;
    preview.prepare(&store).await;
    brief.publish(&store, Some(10)).await;
    lasting.publish(&store, Some(1000)).await;
    endless.publish(&store, None).await;
    assert!(due(&store, 9, 10).await.is_empty());
    assert_eq!(due(&store, 10, 10).await, [brief.id()]);
    assert_eq!(due(&store, PREVIEW_SECONDS, 10).await, [brief.id(), preview.id()]);
    assert_eq!(due(&store, PREVIEW_SECONDS, 1).await, [brief.id()]);

    let ends = [Change::Expired { id: brief.id() }, Change::Lapsed { id: preview.id() }];
    assert_eq!(store.append_all(ends.clone().map(event)).await.unwrap(), [true, true]);
    assert_eq!(store.append_all(ends.map(event)).await.unwrap(), [false, false]);
    store.erase(&[brief.id(), preview.id()]).await.unwrap();
    assert_eq!(due(&store, 1_000_000, 10).await, [lasting.id()]);
    assert_eq!(stored_names(&store).await, names_of(&[lasting, endless]));
    assert_eq!(proven_leaves(&store).await[3..], [LeafKind::Expire]);
}

async fn artifacts_are_kept_while_installed_or_pinned(backend: Backend) {
    let (_place, store) = backend.create().await;
    let samples = [Sample(1), Sample(2)];
    let pins = pins();
    install(&store).await;
    let unused = store.put_artifact(b"never installed").await.unwrap();
    assert_eq!(store.drop_unused_artifacts().await.unwrap(), 1);
    assert!(store.artifact(unused).await.is_err());

    for sample in samples {
        sample.publish(&store, None).await;
    }
    assert_eq!(store.append_all(removal().map(event)).await.unwrap(), [true, true]);
    assert!(matches!(append(&store, Sample(3).prepared()).await, Err(Error::Conflict)));
    for sample in samples {
        assert_eq!(store.drop_unused_artifacts().await.unwrap(), 0);
        assert_eq!(store.artifact(pins.plugins[0]).await.unwrap(), PLUGIN);
        assert_eq!(store.package(pins.packages[0]).await.unwrap(), package());
        sample.revoke(&store).await;
    }
    assert_eq!(store.drop_unused_artifacts().await.unwrap(), 3);
    assert!(store.artifact(pins.plugins[0]).await.is_err());
}

async fn a_copy_holds_the_same_log_and_only_open_bodies(backend: Backend) {
    let (_place, original) = backend.create().await;
    let (preview, published, revoked) = (Sample(1), Sample(2), Sample(3));
    install(&original).await;
    preview.prepare(&original).await;
    published.publish(&original, None).await;
    revoked.publish(&original, None).await;
    append(&original, revoked.revoked()).await.unwrap();

    let (_backup_place, backup) = Backend::Embedded.create().await;
    let (_restored_place, restored) = backend.create().await;
    for (source, target) in [(&original, &backup), (&backup, &restored)] {
        let source = Source::from(&**source);
        let findings = maintenance::copy(&source, target).await.unwrap();
        assert_eq!((findings.bodies, findings.artifacts, findings.problems.len()), (2, 3, 0));
        assert_eq!(log(target).await, log(&original).await);
        assert_eq!(rows(target).await, rows(&original).await);
        assert_eq!(stored_names(target).await, names_of(&[preview, published]));
        assert!(target.is_copy().await.unwrap());
        assert_sound(target).await;
        assert_eq!(maintenance::copy(&source, target).await.unwrap().copied, 0);
    }
    assert!(!original.is_copy().await.unwrap());
    assert!(matches!(maintenance::copy(&Source::from(&*backup), &original).await, Err(Error::Unfit(_))));
}

async fn a_damaged_body_or_artifact_is_never_returned(backend: Backend) {
    let (_place, store) = backend.create().await;
    let sample = Sample(1);
    let blobs = Source::from(&*store).blobs;
    install(&store).await;
    sample.publish(&store, None).await;

    let stored = |sample: Sample| [&sample.repeat().0[..], &sample.content()].concat();
    let whole = stored(sample);
    let length = whole.len();
    let damaged =
        [vec![], whole[..31].into(), whole[..length - 1].into(), [&whole[..], b" "].concat(), stored(Sample(2))];
    for bytes in damaged {
        store.erase(&[sample.id()]).await.unwrap();
        blobs.put_body(sample.id(), bytes, sample.repeat()).await.unwrap();
        assert!(matches!(sample.body(&store).await, Err(Error::Damaged(_))));
        assert!(check(&store).await.problems.concat().contains(&sample.id().to_string()));
    }

    let plugin = Digest::of(PLUGIN);
    blobs.put_artifact(plugin, b"another plugin".to_vec()).await.unwrap();
    assert!(matches!(store.artifact(plugin).await, Err(Error::Damaged(_))));
    assert!(check(&store).await.problems.concat().contains(&plugin.hex()));
    store.put_artifact(PLUGIN).await.unwrap();
    assert_eq!(store.artifact(plugin).await.unwrap(), PLUGIN);
}

async fn a_leaf_leads_to_the_earliest_checkpoint_that_covers_it(backend: Backend) {
    let (_place, store) = backend.create().await;
    install(&store).await;
    for number in 1..=4 {
        Sample(number).publish(&store, None).await;
    }
    let offered = [1, 3, 2, 5].map(|size| event(vouched(Voucher::Witnesses, size)));
    assert_eq!(store.append_all(offered).await.unwrap(), [true, true, false, false]);

    for (leaf, size) in [(0, Some(1)), (1, Some(3)), (2, Some(3)), (3, None)] {
        assert_eq!(store.first_vouched(Voucher::Witnesses, leaf).await.unwrap().map(|it| it.size), size);
    }
    assert_eq!(store.last_vouched(Voucher::Witnesses).await.unwrap().unwrap().size, 3);
    assert_eq!(store.first_vouched(Voucher::TimestampService, 0).await.unwrap(), None);
}

async fn a_mark_is_reached_only_by_the_same_log(backend: Backend) {
    let (_place, store) = backend.create().await;
    let (_other_place, other) = backend.create().await;
    install(&store).await;
    install(&other).await;
    Sample(1).prepare(&store).await;
    let mark = store.mark().await.unwrap().unwrap();

    assert!(!mark.is_reached_by(other.ledger()).await.unwrap(), "it is shorter");
    Sample(2).publish(&other, None).await;
    assert!(!mark.is_reached_by(other.ledger()).await.unwrap(), "it has forked");
    Sample(2).publish(&store, None).await;
    assert!(mark.is_reached_by(store.ledger()).await.unwrap());
}

async fn a_log_too_long_for_memory_is_checked_all_the_same(backend: Backend) {
    let (_place, store) = backend.create().await;
    install(&store).await;
    Sample(1).publish(&store, None).await;
    for _ in 0..13 {
        store.append_all(vec![event(captured("law")); 1000]).await.unwrap();
    }
    Sample(1).revoke(&store).await;
    Sample(2).publish(&store, None).await;
    assert_sound(&store).await;

    store.erase(&[Sample(2).id()]).await.unwrap();
    assert!(check(&store).await.problems.concat().contains(&Sample(2).id().to_string()));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and S3"]
async fn a_cluster_searches_only_what_is_in_flight_except_after_an_upgrade() {
    let (place, store) = Backend::Cluster.create().await;
    let (open, unlisted) = (Sample(1), Sample(2));
    install(&store).await;
    open.publish(&store, None).await;
    assert_eq!(store.ledger().in_flight().unwrap().list().await.unwrap(), []);

    // As a release that kept no list would have left it.
    Source::from(&*store).blobs.put_body(unlisted.id(), vec![0; 40], unlisted.repeat()).await.unwrap();
    assert_eq!(store.tidy(all_settled()).await.unwrap(), 0);

    place.execute("DROP TABLE answerd_in_flight; DELETE FROM answerd_migrations WHERE version = 2").await;
    let store = place.reopen(store).await;
    assert_eq!(store.tidy(all_settled()).await.unwrap(), 2);
    assert_eq!(stored_names(&store).await, names_of(&[open]));
}

async fn due(store: &Store, now: u64, limit: usize) -> Vec<PreparationId> {
    store.due(second(now), limit).await.unwrap().iter().map(|record| record.id).collect()
}

/// The kind of each leaf, once the stored nodes have proven it against the root.
pub async fn proven_leaves(store: &Store) -> Vec<LeafKind> {
    let tree = store.head().await.unwrap().tree;
    let leaves = store.leaves(0..tree.size()).await.unwrap();
    for (index, leaf) in (0..).zip(&leaves) {
        let path = store.prove(ProofPlan::inclusion(index, tree.size())).await.unwrap();
        let stated = Tree { size: tree.size(), root: tree.root() };
        assert_eq!(stated.check_inclusion(leaf_hash(&leaf.to_bytes()), index, &path), Ok(()));
    }
    leaves.iter().map(|leaf| leaf.kind).collect()
}
