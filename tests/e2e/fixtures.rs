//! What earlier releases stored and published must open and verify. `tests/fixtures/README.md` says how one is made.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

#[test]
fn every_released_data_folder_and_bundle_still_works() {
    let releases: Vec<_> = std::fs::read_dir(checkout().join("tests/fixtures"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir())
        .collect();
    assert!(!releases.is_empty());
    for release in releases {
        let (expected, trust) = (read_json(release.join("expected.json")), release.join("trust.json"));
        cli(&["verify", path(&release.join("answer.zip")), "--trust", path(&trust)]).says(0, "re-executed  ok");

        let mut daemon = Daemon::stopped(&[], &[]);
        run(
            std::process::Command::new("tar").args([
                "-xzf",
                path(&release.join("data.tar.gz")),
                "-C",
                path(daemon.scratch.path()),
            ]),
            "",
        )
        .ok();
        std::fs::set_permissions(daemon.data.join("keys.json"), PermissionsExt::from_mode(0o600)).unwrap();
        assert_eq!(daemon.cli(&["log", "--json"]).ok().json()["events"], expected["events"]);
        daemon.restart();
        assert_eq!(daemon.get("/log/checkpoint").text(), text(&expected["checkpoint"]));
        let (open, page) = (&expected["open"], |id| format!("/a/{}", text(id)));
        cli(&["verify", &format!("{}{}", daemon.url, page(&open["publicId"])), "--trust", path(&trust)]).ok();
        assert!(daemon.get(&page(&open["publicId"])).text().contains("is too short"));
        assert_eq!(daemon.get(&page(&expected["revoked"])).status, 410);
        daemon.tool("law_revoke_answer", &json!({"publicId": open["publicId"], "revokeSecret": open["revokeSecret"]}));
        daemon.verify(&daemon.publish("law_ask", &question(25))).ok();
    }
}
