//! `answerd plugin new`, `build` and `test`, outside the checkout.

use std::path::Path;

use crate::support::*;

/// With the toolchain that ANSWERD_GUEST_RUST names in front, as in `plugins/build.sh`.
pub fn guest_path() -> String {
    std::env::var("ANSWERD_GUEST_RUST").map(|folder| format!("{folder}/bin:")).unwrap_or_default()
        + &std::env::var("PATH").unwrap()
}

/// Projects share their compiled dependencies.
pub fn guest_settings() -> [(&'static str, String); 1] {
    [("CARGO_TARGET_DIR", format!("{}/guest", env!("CARGO_TARGET_TMPDIR")))]
}

fn author(folder: &Path, arguments: &[&str]) -> Ran {
    run(
        answerd()
            .envs(std::env::vars())
            .env("PATH", guest_path())
            .envs(guest_settings())
            .current_dir(folder)
            .arg("plugin")
            .args(arguments),
        "",
    )
}

#[test]
fn a_new_project_is_short_and_says_what_to_install() {
    let daemon = Daemon::stopped(&[], &[]);
    daemon.cli(&["plugin", "new", "word-count"]).says(0, "word_count");
    let source = std::fs::read_to_string(daemon.file("word-count/src/lib.rs")).unwrap();
    assert!(
        source.lines().count() <= 15
            && !source.contains("unsafe")
            && !folder_holds(&daemon.file("word-count"), path(&checkout()))
    );
    daemon.cli(&["plugin", "new", "word-count"]).says(1, "cannot create");
    for name in ["../up", "law_packages", "9lives"] {
        daemon.cli(&["plugin", "new", name]).says(2, "a plugin's name");
    }

    daemon.cli(&["plugin", "new", "match"]).says(2, "keyword");

    // A compiler whose wasm target is not installed names a folder that is not there.
    let rustc = daemon.write("bin/rustc", "#!/bin/sh\necho /nonexistent/lib/rustlib/wasm32-unknown-unknown/lib\n");
    std::fs::set_permissions(rustc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let ran =
        run(answerd().env("PATH", daemon.file("bin")).args(["plugin", "build", path(&daemon.file("word-count"))]), "");
    ran.says(1, "rustup target add wasm32-unknown-unknown");
}

#[test]
#[ignore = "needs the wasm target"]
fn a_project_builds_to_the_same_bytes_anywhere_and_a_panic_names_its_line() {
    let folders = [(), ()].map(|()| tempfile::tempdir().unwrap());
    let hashes = folders.each_ref().map(|folder| {
        author(folder.path(), &["new", "twin"]).ok();
        author(folder.path(), &["build", "twin", "--json"]).ok().json()["hash"].clone()
    });
    assert_eq!(hashes[0], hashes[1]);
    let source = folders[0].path().join("twin/src/lib.rs");
    let panicking = std::fs::read_to_string(&source)
        .unwrap()
        .replace("Ok(Count {", "assert!(request.text.is_empty(), \"no words today\"); Ok(Count {");
    std::fs::write(source, panicking).unwrap();
    let ran = author(folders[0].path(), &["test", "twin"]);
    ran.says(1, "panicked at src/lib.rs:11:5");
    ran.says(1, "no words today");
}
