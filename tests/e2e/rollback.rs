//! A store that has lost its latest events is not served, and an earlier release takes nothing back.

use std::fs;

use answerd_core::marks;
use answerd_document::Instant;
use answerd_storage::embedded::{self, Disk};
use answerd_storage::{Change, Event, Guard, InstalledPlugin};
use tempfile::TempDir;

use crate::support::*;

/// A daemon whose data folder is back at the time before this page was revoked.
fn rolled_back(home: &TempDir, end: fn(&mut Daemon)) -> (Daemon, Publication) {
    let mut daemon = Daemon::with(&[], &[("MARKS_DIR", path(home.path()))]);
    let page = daemon.publish("law_ask", &question(1));
    daemon.stop();
    copy_tree(&daemon.data, &daemon.file("copy"));

    daemon.restart();
    daemon.revoke(&page).ok();
    let events = daemon.events().len() as u64;
    let keys = daemon.get("/keys").ok();
    let mark = || marks::of_log(home.path(), keys["origin"].as_str().unwrap());
    eventually("the mark follows the log", || mark().is_some_and(|mark| mark.events == events));
    end(&mut daemon);
    fs::rename(&daemon.data, daemon.file("complete")).unwrap();
    fs::rename(daemon.file("copy"), &daemon.data).unwrap();
    (daemon, page)
}

#[test]
fn an_old_copy_of_the_folder_does_not_start_and_the_complete_one_does() {
    let home = TempDir::new().unwrap();
    let (mut daemon, page) = rolled_back(&home, Daemon::kill);
    let refusal = daemon.try_restart().unwrap_err();
    assert!(refusal.contains("has been rolled back"), "{refusal}");
    assert!(refusal.contains("answerd backup"), "{refusal}");

    daemon.data = daemon.file("complete");
    daemon.restart();
    assert_eq!(daemon.get(&page.page).status, 410);
}

#[test]
fn the_advice_for_an_old_copy_leads_to_a_new_log_that_reopens_nothing() {
    let home = TempDir::new().unwrap();
    let (mut daemon, page) = rolled_back(&home, Daemon::stop);
    daemon.cli(&["backup", "backup"]).ok();
    daemon.data = daemon.file("restored");
    daemon.cli(&["restore", "backup"]).ok();

    daemon.restart();
    assert_eq!(daemon.get(&page.page).status, 503);
}

#[test]
fn the_mark_needs_no_setting_and_lies_outside_the_data_folder() {
    let home = TempDir::new().unwrap();
    let data = home.path().join("data");
    let create_token = |name| {
        let command = ["--data", path(&data), "token", "create", name, "--scope", "ask"];
        run(answerd().env("HOME", home.path()).args(command), "")
    };
    let mut daemon = Daemon::start();
    daemon.stop();
    copy_tree(&daemon.data, &data);
    create_token("first").ok();

    fs::remove_dir_all(&data).unwrap();
    copy_tree(&daemon.data, &data);
    create_token("second").says(1, "has been rolled back");
    run(answerd().env("HOME", home.path()).args(["check", "--data", path(&data)]), "").says(1, "has been rolled back");
}

#[test]
fn a_log_that_was_cut_short_does_not_start_with_an_empty_or_missing_head() {
    let mut daemon = Daemon::start();
    let page = daemon.publish("law_ask", &question(1));
    daemon.stop();
    let log = daemon.data.join("log");
    let before_the_revoke = fs::read(log.join("events")).unwrap();
    daemon.restart();
    daemon.revoke(&page).ok();
    daemon.stop();

    fs::write(log.join("events"), before_the_revoke).unwrap();
    fs::write(log.join("head"), "").unwrap();
    assert!(daemon.try_restart().unwrap_err().contains("nothing shows that the log is complete"));
    fs::remove_file(log.join("head")).unwrap();
    assert!(daemon.try_restart().unwrap_err().contains("nothing shows that the log is complete"));
}

#[test]
fn a_start_keeps_a_bundled_plugin_of_a_later_release() {
    let mut daemon = Daemon::start();
    daemon.stop();
    // An empty custom section gives the module a hash that no release has had.
    let later = [fs::read(checkout().join("plugins/dist/arxo.wasm")).unwrap(), vec![0, 2, 1, b'x']].concat();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = embedded::open(&daemon.data, &Disk::default()).unwrap();
        let hash = store.put_artifact(&later).await.unwrap();
        let plugin = InstalledPlugin { name: "arxo".into(), version: "9.0.0".into(), hash, bundled: true };
        let event = Event { at: Instant::default(), change: Change::PluginAdded { plugin, shared: true } };
        store.append(event, Guard::default()).await.unwrap();
        store.ledger().close().await;
    });

    let events = daemon.events();
    daemon.restart();
    assert_eq!(daemon.events(), events);
}
