//! Corrections, renewals and references, on the embedded store. Histories hold the cluster to the same.

use answerd_document::tlog::LeafKind;
use answerd_storage::{Change, Error, Event, Guard, Result, Store};

use crate::backend::Backend;
use crate::both::proven_leaves;
use crate::fixtures::{Sample, assert_sound, install, second, stored_names};

async fn append_at(store: &Store, seconds: u64, change: Change) -> Result<()> {
    store.append(Event { at: second(seconds), change }, Guard::default()).await
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_corrections_one_is_published_and_the_other_leaves_no_trace() {
    let (_place, store) = Backend::Embedded.create().await;
    install(&store).await;
    let [old, first, second] = [1, 2, 3].map(Sample);
    old.publish(&store, None).await;
    first.prepare(&store).await;
    second.prepare(&store).await;

    append_at(&store, 5, first.correcting(old)).await.unwrap();
    assert!(matches!(append_at(&store, 6, second.correcting(old)).await, Err(Error::Conflict)));
    assert!(second.record(&store).await.publication().is_none());
    assert_eq!(proven_leaves(&store).await, [LeafKind::Publish, LeafKind::Supersede, LeafKind::Publish]);
    assert_sound(&store).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sweep_that_a_renewal_overtook_closes_nothing() {
    let (_place, store) = Backend::Embedded.create().await;
    install(&store).await;
    let page = Sample(1);
    page.prepare(&store).await;
    append_at(&store, 10, page.published(Some(10))).await.unwrap();
    append_at(&store, 19, page.renewed(Some(100))).await.unwrap();

    let expired = Change::Expired { id: page.id() };
    assert!(matches!(append_at(&store, 20, expired.clone()).await, Err(Error::Conflict)));
    assert!(store.due(second(118), 10).await.unwrap().is_empty());
    assert!(matches!(append_at(&store, 119, page.renewed(None)).await, Err(Error::Conflict)));
    append_at(&store, 119, expired).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn an_erasure_that_was_cut_short_is_finished_and_nothing_open_is_touched() {
    let (_place, store) = Backend::Embedded.create().await;
    install(&store).await;
    let [closed, open] = [1, 2].map(Sample);
    closed.publish(&store, None).await;
    open.publish(&store, None).await;
    append_at(&store, 5, closed.revoked()).await.unwrap();

    store.finish_erasures().await.unwrap();
    assert_eq!(stored_names(&store).await, open.names().into());
    let read = store.body_and_reference(&open.record(&store).await).await.unwrap();
    assert_eq!(read, (open.content(), Some("the file number 002".to_owned())));
}
