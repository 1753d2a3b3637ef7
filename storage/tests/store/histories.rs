//! The index equals a replay of the log, whatever was appended.

use std::cell::Cell;

use answerd_api::{Options, Proposal, Purpose};
use answerd_storage::{Change, Event};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::backend::Backend;
use crate::both::proven_leaves;
use crate::fixtures::{CALLER, Sample, all_settled, assert_sound, captured, install, log, second};

const SAMPLES: u8 = 20;

#[test]
fn on_the_embedded_store() {
    check_histories(Backend::Embedded);
}

#[test]
#[ignore = "needs PostgreSQL and S3"]
fn on_the_cluster_store() {
    check_histories(Backend::Cluster);
}

fn check_histories(backend: Backend) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let most_leaves = Cell::new(0);
    proptest!(ProptestConfig::with_cases(4), |(batches in vec(vec(any_change(), 1..20), 1..60))| {
        let leaves = runtime.block_on(check_history(backend, batches));
        most_leaves.set(most_leaves.get().max(leaves));
    });
    assert!(most_leaves.get() > 8, "the histories are too thin to show anything");
}

/// Gives the number of leaves that the history left.
async fn check_history(backend: Backend, batches: Vec<Vec<Change>>) -> usize {
    let (place, store) = backend.create().await;
    install(&store).await;
    for sample in (0..SAMPLES).map(Sample) {
        sample.put(&store).await.unwrap();
    }

    let mut accepted = log(&store).await;
    for (number, batch) in (1..).zip(batches) {
        let batch: Vec<_> = batch.into_iter().map(|change| Event { at: second(number), change }).collect();
        let verdicts = store.append_all(batch.clone()).await.unwrap();
        accepted.extend(batch.into_iter().zip(verdicts).filter_map(|(event, follows)| follows.then_some(event)));
    }
    store.tidy(all_settled()).await.unwrap();
    assert_sound(&store).await;

    let store = place.reopen(store).await;
    assert_eq!(log(&store).await, accepted);
    assert_sound(&store).await;
    proven_leaves(&store).await.len()
}

/// Often one that the document's state does not allow.
fn any_change() -> impl Strategy<Value = Change> {
    (0..SAMPLES, 0..SAMPLES).prop_flat_map(|(sample, other)| {
        let (sample, other) = (Sample(sample), Sample(other));
        let correction = Proposal { options: Options::default(), purpose: Purpose::Correct(other.id()) };
        let id = sample.id();
        let options = Options::default();
        prop_oneof![
            1 => Just(captured("law")),
            4 => Just(sample.prepared()),
            3 => Just(sample.published(None)),
            3 => Just(sample.published(Some(60))),
            1 => Just(sample.revoked()),
            1 => Just(Change::Expired { id }),
            1 => Just(Change::Discarded { id }),
            1 => Just(Change::Lapsed { id }),
            1 => Just(Change::ApprovalRequested { id, options }),
            1 => Just(Change::Approved { id, options, by: CALLER }),
            2 => Just(sample.correcting(other)),
            2 => Just(sample.renewed(Some(600))),
            1 => Just(Change::Proposed { id, proposal: correction }),
            1 => Just(Change::ProposalApproved { id, proposal: correction, by: CALLER }),
            1 => Just(Change::RenewalDenied { id, by: CALLER }),
            1 => Just(Change::Held { id }),
            2 => Just(Change::Released { id }),
        ]
    })
}
