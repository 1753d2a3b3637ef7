//! Each step of the workload fails in turn, and the checker judges what a power cut leaves.

use std::sync::Arc;

use answerd_document::Digest;
use answerd_storage::embedded::{Disk, Step};
use tempfile::TempDir;

use crate::checker::{Verdict, judge};
use crate::disk_model::{Fault, Model, StepFilter};
use crate::workload::{self, Promises};

const DATA: &str = "data";

#[tokio::test]
async fn promises_hold_when_the_power_goes_and_the_last_step_is_lost() {
    fail_each_step(Fault { step: 0, saved: false, cuts_power: true }).await;
}

#[tokio::test]
async fn promises_hold_when_the_power_goes_and_the_last_step_is_saved() {
    fail_each_step(Fault { step: 0, saved: true, cuts_power: true }).await;
}

#[tokio::test]
async fn work_goes_on_and_promises_hold_after_one_failed_step_that_is_lost() {
    fail_each_step(Fault { step: 0, saved: false, cuts_power: false }).await;
}

#[tokio::test]
async fn work_goes_on_and_promises_hold_after_one_failed_step_that_is_saved() {
    fail_each_step(Fault { step: 0, saved: true, cuts_power: false }).await;
}

#[tokio::test]
async fn the_checker_notices_each_kind_of_sync_being_ignored() {
    let cases: [(StepFilter, &str); 5] = [
        (|_| true, "an acknowledged event is lost"),
        (|step| matches!(step, Step::SyncFile(path) if path.ends_with("events")), "is damaged at byte"),
        (|step| matches!(step, Step::SyncFile(path) if path.parent().unwrap().ends_with("bodies")), "the body of"),
        (|step| matches!(step, Step::SyncFolder(path) if path.ends_with("bodies")), "the bodies are not"),
        (|step| matches!(step, Step::SyncFolder(path) if path.ends_with("artifacts")), "the artifact"),
    ];
    for (ignored, expected) in cases {
        let complaint = Crash::on(&Model::new(None, ignored)).await.judge().await.unwrap_err().to_string();
        assert!(complaint.contains(expected), "{complaint}");
    }
}

#[tokio::test]
async fn the_checker_notices_a_fork_returned_content_and_a_refused_event() {
    type Tampering = fn(&mut Promises);
    let cases: [(Tampering, &str); 3] = [
        (|promises| promises.checkpoints.push((2, Digest::of("fork"))), "two checkpoints conflict"),
        (|promises| promises.erased.push(workload::SAMPLES[0]), "erased content is back"),
        (|promises| promises.refused.push(promises.acknowledged[0].clone()), "a refused event is in the log"),
    ];
    for (tamper, expected) in cases {
        let mut crash = Crash::on(&Model::new(None, |_| false)).await;
        tamper(&mut crash.promises);
        assert_eq!(crash.judge().await.unwrap_err().to_string(), expected);
    }
}

async fn fail_each_step(kind: Fault) {
    let sound = Crash::on(&Model::new(None, |_| false)).await;
    assert!(sound.finished, "only {} steps ran", sound.steps);
    assert!(sound.steps > 50, "only {} steps ran", sound.steps);
    sound.judge().await.unwrap();
    for fault in (0..sound.steps).map(|step| Fault { step, ..kind }) {
        let crash = Crash::on(&Model::new(Some(fault), |_| false)).await;
        assert!(crash.steps > fault.step, "{fault:?} never happened");
        assert!(crash.finished || fault.cuts_power, "{fault:?}: a second attempt failed too");
        crash.judge().await.unwrap_or_else(|complaint| panic!("{fault:?}: {complaint}"));
    }
}

struct Crash {
    image: TempDir,
    promises: Promises,
    steps: usize,
    finished: bool,
}

impl Crash {
    /// Runs the workload, and cuts the power before the store is closed.
    async fn on(model: &Arc<Model>) -> Self {
        let disk = Disk::intercepted(model.clone());
        let mut promises = Promises::default();
        let (store, outcome) = workload::run(&model.root().join(DATA), &disk, &mut promises).await;
        let crash = Self { image: model.surviving_image(), promises, steps: model.steps(), finished: outcome.is_ok() };
        if let Some(store) = store {
            store.ledger().close().await;
        }
        crash
    }

    async fn judge(&self) -> Verdict {
        judge(&self.image.path().join(DATA), &self.promises).await
    }
}
