//! Damage, backup and restore on the embedded store.

use std::fs;

use serde_json::json;

use crate::support::timed::{HOUR, Timed};
use crate::support::*;

fn flip(path: &std::path::Path, position: usize) {
    let mut bytes = fs::read(path).unwrap();
    bytes[position] ^= 1;
    fs::write(path, bytes).unwrap();
}

fn restore(from: &Daemon, flags: &[&str]) -> (Daemon, Ran) {
    let target = Daemon::stopped(&[], &[]);
    let ran = target
        .cli(&[&["restore", path(&from.file("backup")), "--keys", path(&from.data.join("keys.json"))], flags].concat());
    (target, ran)
}

/// Backs it up, and serves every open page from that alone.
fn restore_without_keys(from: &Daemon) -> Daemon {
    from.cli(&["backup", "backup"]).ok();
    let mirror = path(&from.file("mirror")).to_owned();
    cli(&["audit", &from.url, "--mirror", &mirror]).ok();

    let mut target = Daemon::stopped(&[], &[]);
    target.cli(&["restore", path(&from.file("backup"))]).ok();
    target.restart();
    target.cli(&["release", "--all", "--mirror", &mirror, "--yes"]).ok();
    target
}

#[test]
fn damage_is_found_and_never_served() {
    let mut daemon = Daemon::start();
    let [damaged, sound] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.cli(&["check"]).says(0, "0 problems");
    daemon.stop();
    flip(&daemon.data.join("bodies").join(&damaged.preparation), 500);
    flip(
        &daemon
            .data
            .join("artifacts")
            .join(answerd_document::Digest::of(fs::read(checkout().join("plugins/dist/law.wasm")).unwrap()).hex()),
        9,
    );
    for layer in fs::read_dir(daemon.data.join("index")).unwrap() {
        flip(&layer.unwrap().path(), 20);
    }
    let checked = daemon.cli(&["check"]);
    checked.says(1, &format!("the body of {} is missing or damaged", damaged.preparation));
    checked.says(1, "with 2 problems");

    daemon.restart();
    assert!(damaged.routes().iter().all(|route| daemon.get(route).status == 500));
    daemon.verify(&sound).ok();
    daemon.revoke(&damaged).ok();
    daemon.stop();
    let log = daemon.data.join("log/events");
    flip(&log, 300);
    let before = fs::read(&log).unwrap();
    assert!(daemon.try_restart().unwrap_err().contains("is damaged at byte") && fs::read(&log).unwrap() == before);
    fs::remove_dir_all(daemon.data.join("log")).unwrap();
    assert!(daemon.try_restart().unwrap_err().contains("has lost its event log"));
}

#[test]
fn a_backup_is_whole_while_the_daemon_publishes_and_revokes() {
    let daemon = Daemon::start();
    let busy = std::sync::atomic::AtomicBool::new(true);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for minutes in (0..2000).take_while(|_| busy.load(std::sync::atomic::Ordering::Relaxed)) {
                daemon.revoke(&daemon.publish("law_ask", &question(minutes))).ok();
            }
        });
        let backups = ["one", "two", "three"]
            .map(|name| (daemon.cli(&["backup", name]), cli(&["check", "--data", path(&daemon.file(name))])));
        busy.store(false, std::sync::atomic::Ordering::Relaxed);
        backups.iter().flat_map(|(backup, check)| [backup, check]).for_each(|ran| ran.says(0, "0 problems"));
    });
    assert!(!daemon.file("one/keys.json").exists() && !daemon.file("one/admin.token").exists());
    daemon.cli(&["backup", "."]).says(1, "not empty");
    fs::copy(daemon.data.join("keys.json"), daemon.file("one/keys.json")).unwrap();
    cli(&["serve", "--listen", "127.0.0.1:0", "--data", path(&daemon.file("one"))]).says(1, "is a backup");
}

#[test]
fn a_restore_alone_starts_a_new_log_and_reopens_nothing_by_itself() {
    let daemon = Daemon::start();
    let [standing, revoked_later] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    let (draft, old_trust) = (daemon.prepare("law_ask", &question(3)), daemon.trust_file("old.json"));
    daemon.cli(&["token", "create", "agent", "--scope", "ask"]).ok();
    daemon.cli(&["backup", "backup"]).ok();
    daemon.revoke(&revoked_later).ok();
    daemon.cli(&["key", "rotate"]).ok();
    let mirror = path(&daemon.file("mirror")).to_owned();
    cli(&["audit", &daemon.url, "--mirror", &mirror]).ok();

    let (mut restored, ran) = restore(&daemon, &[]);
    ran.says(0, "2 pages stay closed");
    restored.restart();
    assert_ne!(restored.get("/keys").ok()["origin"], daemon.get("/keys").ok()["origin"]);
    assert!(restored.token != daemon.token && !restored.cli(&["token", "list"]).ok().out.contains("agent"));
    for publication in [&standing, &revoked_later] {
        assert!(
            publication
                .routes()
                .iter()
                .chain([&format!("{}/status", publication.page)])
                .all(|route| restored.get(route).status != 200)
        );
    }
    restored.call("law_publish_answer", &json!({"preparationId": draft["preparationId"]})).refused(410, "GONE");

    restored.get("/readyz").refused(503, "STORAGE_UNAVAILABLE");
    restored.cli(&["release", "--all"]).says(2, "--mirror");
    restored.cli(&["release", "--all", "--mirror", &mirror]).says(2, "The mirror was last audited at 20");
    assert!(has(
        &restored.cli(&["release", "--all", "--mirror", &mirror, "--yes", "--json"]).ok().json(),
        &json!({"released": 1, "revoked": 1})
    ));
    restored.verify(&standing).ok();
    restored.verify(&revoked_later).says(4, "revoked before the site was restored");
    cli(&["verify", &restored.write("bundle.zip", restored.download(&standing)), "--trust", &old_trust]).ok();
    restored.revoke(&standing).ok();
    restored
        .cli(&["restore", path(&daemon.file("backup")), "--keys", path(&daemon.data.join("keys.json"))])
        .says(1, "holds the lock");
}

#[test]
fn a_backup_restores_without_the_key_file_and_so_does_the_next() {
    let daemon = Daemon::start();
    let first = daemon.publish("law_ask", &question(1));
    daemon.cli(&["key", "rotate"]).ok();
    let [second, third] = [2, 3].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    let old_trust = daemon.trust_file("old.json");

    let restored = restore_without_keys(&daemon);
    for page in [&first, &second] {
        restored.verify(page).ok();
        cli(&["verify", &restored.write("bundle.zip", restored.download(page)), "--trust", &old_trust]).ok();
    }
    restored.revoke(&Publication { secret: second.secret.clone(), ..first.clone() }).refused(404, "NOT_FOUND");
    restored.revoke(&first).ok();
    restored.revoke(&second).ok();
    let fourth = restored.publish("law_ask", &question(4));

    let again = restore_without_keys(&restored);
    for page in [&third, &fourth] {
        again.verify(page).ok();
        again.revoke(page).ok();
    }
    again.cli(&["check"]).says(0, "0 problems");
}

#[test]
fn a_backup_holds_nothing_that_signs_or_withdraws() {
    let daemon = Daemon::start();
    daemon.cli(&["key", "rotate"]).ok();
    let page = daemon.publish("law_ask", &question(1));
    daemon.cli(&["backup", "backup"]).ok();

    let keys = read_json(daemon.data.join("keys.json"));
    let key_secrets = keys["keySecrets"].as_object().unwrap().values();
    let secrets = key_secrets.chain([&keys["secret"], &keys["signingKeys"][0]]).map(text);
    let mut files = read_tree(&daemon.file("backup"));
    files.retain(|name, _| !name.starts_with("artifacts"));
    for secret in secrets.chain([&page.secret["revoke_".len()..]]) {
        for form in [secret.as_bytes().to_vec(), hex::decode(secret).unwrap()] {
            assert!(!files.values().any(|file| file.windows(form.len()).any(|part| part == form)));
        }
    }
}

#[test]
fn a_revoke_reaches_a_backup_that_is_repeated() {
    let daemon = Daemon::start();
    let [kept, revoked] = ["Ann Kept", "Bo Revoked"].map(|name| daemon.publish("law_ask", &question_about(name)));
    daemon.cli(&["backup", "backup"]).ok();
    assert!(folder_holds(&daemon.file("backup"), "Bo Revoked"));
    daemon.revoke(&revoked).ok();
    let added = daemon.publish("law_ask", &question(3));

    assert_eq!(daemon.cli(&["backup", "backup", "--json"]).ok().json()["copied"], 1);
    assert!(!folder_holds(&daemon.file("backup"), "Bo Revoked"));
    let restored = restore_without_keys(&daemon);
    assert_eq!([kept, revoked, added].map(|it| restored.get(&it.page).status), [200, 410, 200]);
}

#[test]
fn a_key_that_was_stolen_after_the_backup_stays_compromised_by_any_record_at_hand() {
    let marks = tempfile::tempdir().unwrap();
    let mut daemon = Daemon::with(&[], &[("MARKS_DIR", path(marks.path()))]);
    daemon.publish("law_ask", &question(1));
    daemon.cli(&["backup", "backup"]).ok();
    daemon.cli(&["key", "rotate", "--compromised"]).ok();
    let mirror = path(&daemon.file("mirror")).to_owned();
    cli(&["audit", &daemon.url, "--mirror", &mirror]);
    daemon.stop();
    let backup = daemon.file("backup");
    let first_key = |restored: &mut Daemon| {
        restored.restart();
        restored.get("/keys").ok()["keys"][0]["state"].clone()
    };

    assert_eq!(first_key(&mut restore(&daemon, &[]).0), "compromised", "by the key file");

    let mut by_mark = Daemon::stopped(&[], &[]);
    let restore = ["restore", path(&backup), "--data", path(&by_mark.data)];
    run(answerd().env("ANSWERD_MARKS_DIR", marks.path()).args(restore), "").ok();
    assert_eq!(first_key(&mut by_mark), "compromised");

    let mut by_mirror = Daemon::stopped(&[], &[]);
    by_mirror.cli(&["restore", path(&backup)]).ok();
    assert_eq!(first_key(&mut by_mirror), "retired");
    by_mirror.cli(&["release", "--all", "--mirror", &mirror, "--yes"]).ok();
    assert_eq!(first_key(&mut by_mirror), "compromised");
}

#[test]
fn a_start_removes_the_private_keys_that_a_killed_rotation_left() {
    let mut daemon = Daemon::start();
    let file = daemon.data.join("keys.json");
    let retired = read_json(&file)["signingKeys"][0].clone();
    daemon.cli(&["key", "rotate"]).ok();
    daemon.stop();
    let mut keys = read_json(&file);
    keys["signingKeys"].as_array_mut().unwrap().insert(0, retired.clone());

    for left_in in [daemon.data.join("keys.0123456789abcdef.tmp"), file] {
        fs::write(left_in, keys.to_string()).unwrap();
        daemon.restart();
        daemon.stop();
        assert!(!folder_holds(&daemon.data, text(&retired)));
    }
}

#[test]
fn a_restore_with_the_newer_log_goes_on_as_the_same_log() {
    let (mut daemon, mut stranger) = (Daemon::start(), Daemon::start());
    let [standing, revoked_later] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.cli(&["backup", "backup"]).ok();
    daemon.revoke(&revoked_later).ok();
    let published_later = daemon.publish("law_ask", &question(3));
    let checkpoint = daemon.get("/log/checkpoint").body;
    restore(&daemon, &["--log", path(&daemon.data)]).1.says(1, "still writing");
    daemon.stop();
    stranger.stop();
    restore(&daemon, &["--log", path(&daemon.file("backup"))]).1.says(1, "a backup's log");
    restore(&daemon, &["--log", path(&stranger.data)]).1.says(1, "does not continue");

    let (mut restored, ran) = restore(&daemon, &["--log", path(&daemon.data.join("log"))]);
    ran.says(1, &format!("the body of {} is missing", published_later.preparation));
    restored.restart();
    assert_eq!(restored.get("/log/checkpoint").body, checkpoint);
    assert_eq!([&standing, &revoked_later, &published_later].map(|it| restored.get(&it.page).status), [200, 410, 500]);
    assert!(!restored.data.join("bodies").join(&revoked_later.preparation).exists());
}

#[test]
fn a_release_follows_renewals_and_corrections_that_came_after_the_backup() {
    let daemon = Timed::start("off");
    let [renewed, renewed_and_revoked, corrected, shortened] =
        [1, 2, 3, 5].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.cli(&["backup", "backup"]).ok();
    for (page, ttl) in [(&renewed, "30d"), (&renewed_and_revoked, "30d"), (&renewed_and_revoked, "60d")] {
        daemon.cli(&["renew", &page.id, "--ttl", ttl]).ok();
    }
    daemon.revoke(&renewed_and_revoked).ok();
    daemon.cli(&["renew", &shortened.id, "--ttl", "1min"]).ok();
    daemon.advance(HOUR);
    assert_eq!(daemon.get(&shortened.page).status, 410);
    daemon.publish_prepared(&daemon.prepare("law_ask", &question(4)), json!({"supersedes": corrected.id}));
    let mirror = path(&daemon.file("mirror")).to_owned();
    cli(&["audit", &daemon.url, "--mirror", &mirror]).ok();

    let (mut restored, _) = restore(&daemon, &[]);
    restored.restart();
    restored.cli(&["release", "--all", "--mirror", &mirror, "--yes"]).ok();
    let pages = [renewed, renewed_and_revoked, corrected, shortened];
    assert_eq!(pages.map(|it| restored.get(&it.page).status), [200, 410, 410, 410]);
}
