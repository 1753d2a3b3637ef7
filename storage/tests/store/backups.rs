//! A backup that is repeated into its folder, and one that is cut short.

use std::path::Path;
use std::sync::Arc;

use answerd_storage::embedded::Disk;
use answerd_storage::maintenance::{self, Findings, Source, backup};
use answerd_storage::{Error, Result, Store};
use tempfile::TempDir;

use crate::backend::{Backend, Place};
use crate::disk_model::{Fault, Model, quick_disk};
use crate::fixtures::{Sample, install, log, names_in, names_of};

const FOLDER: &str = "backup";
const KEPT: Sample = Sample(1);
const REVOKED_LATER: Sample = Sample(2);
const ADDED_LATER: Sample = Sample(3);

#[tokio::test]
async fn a_second_run_copies_what_is_new_and_erases_what_has_closed() {
    let history = History::new().await;
    let folder = TempDir::new().unwrap();
    assert_eq!(back_up(&history.earlier, folder.path(), &quick_disk()).await.unwrap().copied, 5);
    assert_eq!(back_up(&history.later, folder.path(), &quick_disk()).await.unwrap().copied, 1);
    history.assert_is_current(folder.path()).await;
}

#[tokio::test]
async fn a_backup_is_never_overwritten_from_a_store_that_knows_less() {
    let history = History::new().await;
    let folder = TempDir::new().unwrap();
    back_up(&history.later, folder.path(), &quick_disk()).await.unwrap();
    assert!(matches!(back_up(&history.earlier, folder.path(), &quick_disk()).await, Err(Error::Unfit(_))));
    history.assert_is_current(folder.path()).await;
}

#[tokio::test]
async fn a_backup_stays_usable_when_the_power_goes_and_the_last_step_is_lost() {
    cut_at_each_step(false).await;
}

#[tokio::test]
async fn a_backup_stays_usable_when_the_power_goes_and_the_last_step_is_saved() {
    cut_at_each_step(true).await;
}

async fn cut_at_each_step(saved: bool) {
    let history = History::new().await;
    let sound = Model::new(None, |_| false);
    assert_eq!(history.back_up_twice(&sound).await, 2);
    assert!(sound.steps() > 40, "only {} steps ran", sound.steps());

    for step in 0..=sound.steps() {
        let model = Model::new(Some(Fault { step, saved, cuts_power: true }), |_| false);
        let finished = history.back_up_twice(&model).await;
        let image = model.surviving_image();
        let folder = image.path().join(FOLDER);
        match finished {
            0 if !backup::is_finished(&folder) => {}
            2 => history.assert_is_current(&folder).await,
            _ => history.assert_is_usable(&folder).await,
        }

        back_up(&history.later, &folder, &quick_disk()).await.unwrap_or_else(|error| panic!("step {step}: {error}"));
        history.assert_is_current(&folder).await;
    }
}

/// One store at two times.
struct History {
    earlier: Arc<Store>,
    later: Arc<Store>,
    _places: [Place; 2],
}

impl History {
    async fn new() -> Self {
        let (earlier_place, earlier) = Backend::Embedded.create().await;
        let (later_place, later) = Backend::Embedded.create().await;
        for store in [&earlier, &later] {
            install(store).await;
            KEPT.publish(store, None).await;
            REVOKED_LATER.publish(store, None).await;
        }
        ADDED_LATER.publish(&later, None).await;
        REVOKED_LATER.revoke(&later).await;
        Self { earlier, later, _places: [earlier_place, later_place] }
    }

    /// Gives how many of the two runs finished.
    async fn back_up_twice(&self, model: &Arc<Model>) -> usize {
        let folder = model.root().join(FOLDER);
        let disk = Disk::intercepted(model.clone());
        if back_up(&self.earlier, &folder, &disk).await.is_err() {
            return 0;
        }
        if back_up(&self.later, &folder, &disk).await.is_err() { 1 } else { 2 }
    }

    /// It is whole as of one of the two runs, and has the checkpoint of that one.
    async fn assert_is_usable(&self, folder: &Path) {
        let (source, manifest) = backup::read(folder).unwrap();
        let events = source.events.events(0, usize::MAX).await.unwrap();
        assert!([log(&self.earlier).await, log(&self.later).await].contains(&events));
        assert_eq!(manifest.checkpoint, events.len().to_string());

        let problems = maintenance::check(&source).await.unwrap().problems;
        assert!(problems.iter().all(|problem| problem.contains("not yet erased")), "{problems:?}");
    }

    async fn assert_is_current(&self, folder: &Path) {
        self.assert_is_usable(folder).await;
        let (source, _) = backup::read(folder).unwrap();
        assert_eq!(source.events.events(0, usize::MAX).await.unwrap(), log(&self.later).await);
        assert_eq!(names_in(&source).await, names_of(&[KEPT, ADDED_LATER]));
    }
}

async fn back_up(store: &Store, folder: &Path, disk: &Disk) -> Result<Findings> {
    let run = backup::Run::begin(&Source::from(store), folder, disk).await?;
    let checkpoint = run.findings.events.to_string();
    run.finish(checkpoint, Vec::new()).await
}
