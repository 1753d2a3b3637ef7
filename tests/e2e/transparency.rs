//! The log, its auditor, signed status, and keys over time.

use answerd_document::tlog::Proof;
use answerd_document::{Bundle, Statement};

use crate::support::*;

fn audit(daemon: &Daemon, mirror: &str) -> Ran {
    cli(&["audit", &daemon.url, "--mirror", mirror])
}

#[test]
fn every_download_proves_its_leaf_while_others_publish() {
    let daemon = Daemon::start();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let daemon = &daemon;
            scope.spawn(move || {
                for round in 0..4 {
                    let bundle =
                        Bundle::from_zip(&daemon.download(&daemon.publish("law_ask", &question(thread * 10 + round))))
                            .unwrap();
                    let statement =
                        Statement::parse(&bundle.envelope.open(Statement::PAYLOAD_TYPE, &bundle.key).unwrap()).unwrap();
                    Proof::parse(&bundle.proof)
                        .unwrap()
                        .check(&statement.leaf(), &statement.origin, &bundle.key)
                        .unwrap();
                }
            });
        }
    });
    let last = daemon.publish("law_ask", &question(99));
    let entries = daemon.get("/log/tile/entries/000.p/17").text();
    assert!(
        entries.matches("\"kind\":\"publish\"").count() == 17
            && !entries.contains(&last.id)
            && !entries.contains("employee")
    );
    assert_eq!([daemon.get("/log/tile/0/000.p/18").status, daemon.get("/log/tile/0/000").status], [404, 404]);
}

#[test]
fn an_auditor_follows_growth_and_catches_a_rollback_and_a_fork() {
    let (mut daemon, mut twin) = (Daemon::start(), Daemon::stopped(&[], &[]));
    let mirror = path(&daemon.file("mirror")).to_owned();
    audit(&daemon, &mirror).says(0, "0 entries");
    let first = daemon.publish("law_ask", &question(1));
    daemon.stop();
    copy_tree(&daemon.data, &twin.data);
    daemon.restart();
    daemon.revoke(&first).ok();
    audit(&daemon, &mirror).says(0, "2 entries");

    twin.restart();
    audit(&twin, &mirror).says(1, "rollback");
    for minutes in [2, 3] {
        twin.publish("law_ask", &question(minutes));
        audit(&twin, &mirror).says(1, "fork");
    }
    audit(&Daemon::start(), &mirror).says(1, "replaced");
    daemon.cli(&["key", "rotate"]).ok();
    daemon.publish("law_ask", &question(4));
    audit(&daemon, &mirror).says(0, "extends the 2 seen before");
    daemon.stop();
    audit(&daemon, &mirror).says(3, "no answer");
}

#[test]
fn a_site_cannot_pass_off_an_old_status_or_another_document() {
    let daemon = Daemon::start();
    let [revoked, standing] = [25, 26].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    let (old_zip, old_status) =
        (daemon.download(&revoked), daemon.get(&format!("{}/status?nonce=00", revoked.page)).body);
    daemon.revoke(&revoked).ok();
    let through_mirror = |status: &(dyn Fn(&str) -> Vec<u8> + Sync)| {
        let answer = |path: &str| match path {
            _ if path.ends_with("/download") => site::ok(&old_zip),
            _ if path.contains("/status") => site::ok(&status(path)),
            _ => site::ok(&daemon.get(path).body),
        };
        site::serving(answer, |mirror| cli(&["verify", &format!("{mirror}{}", revoked.page)]))
    };
    let of_standing = |path: &str| daemon.get(&path.replace(&revoked.id, &standing.id)).body;
    let with_unknown_keyid = |path: &str| {
        let mut reply = daemon.get(path).json();
        reply["envelope"]["signatures"][0]["keyid"] = "0".repeat(64).into();
        reply.to_string().into_bytes()
    };

    through_mirror(&|path| daemon.get(path).body).says(4, "revoked at");
    through_mirror(&|_| old_status.clone()).says(3, "an old reply");
    through_mirror(&of_standing).says(3, "another publication");
    through_mirror(&with_unknown_keyid).says(3, "No trusted key signed the site’s status");
    site::serving(|path| site::ok(&of_standing(path)), |mirror| cli(&["verify", &format!("{mirror}{}", revoked.page)]))
        .says(1, "signed for another address");
}

#[test]
fn rotation_keeps_old_documents_and_secrets_working_until_the_key_is_marked_compromised() {
    let mut daemon = Daemon::start();
    let [kept, withdrawn] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    let (old_trust, old_bundle) = (daemon.trust_file("old.json"), daemon.write("old.zip", daemon.download(&kept)));
    let old_seed = read_json(daemon.data.join("keys.json"))["signingKeys"][0].clone();
    let retired = daemon.cli(&["key", "rotate", "--json"]).ok().json()["retired"].clone();
    assert!(!folder_holds(&daemon.data, text(&old_seed)));
    daemon.restart();

    let new = daemon.publish("law_ask", &question(3));
    cli(&["verify", &old_bundle, "--trust", &daemon.trust_file("new.json")]).says(0, "retired key");
    cli(&["verify", &daemon.write("again.zip", daemon.download(&kept)), "--trust", &old_trust]).ok();
    cli(&["verify", &format!("{}{}", daemon.url, new.page), "--trust", &old_trust]).ok();
    daemon.revoke(&withdrawn).ok();
    daemon.verify(&withdrawn).says(4, "as the log proves");

    assert!(daemon.get(&kept.page).text().contains("It stands until it is revoked"));
    daemon.cli(&["key", "compromised", text(&retired)]).says(0, "no longer verify");
    let page = daemon.get(&kept.page).text();
    assert!(page.contains("The key that signed this answer is compromised"));
    assert!(!page.contains("It stands until"));
    daemon.verify(&kept).says(3, "marked compromised");
    daemon.verify(&new).ok();
}

#[test]
fn a_missing_or_foreign_key_stops_the_start() {
    let (mut daemon, other) = (Daemon::start(), Daemon::start());
    let keys = daemon.data.join("keys.json");
    daemon.stop();
    std::fs::remove_file(&keys).unwrap();
    assert!(daemon.try_restart().unwrap_err().contains("is missing beside an existing log") && !keys.exists());
    std::fs::copy(other.data.join("keys.json"), &keys).unwrap();
    assert!(daemon.try_restart().unwrap_err().contains("not the ones that the log names"));
}
