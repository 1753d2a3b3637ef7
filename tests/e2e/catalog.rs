//! Adding, sharing, upgrading and removing plugins and packages.

use serde_json::{Value, json};

use crate::support::probe::{Probe, does};
use crate::support::*;

fn rules(version: u32, limit: u32) -> String {
    format!(
        "package speed version {version} alias limits # private-wording\nrelation drives(-> kmh: Natural)\nrelation speeding()\n\
         rule limit if drives(kmh) then speeding() exactly when kmh > {limit}"
    )
}

fn drives(package: &str) -> Value {
    json!({"package": package, "predicate": "speeding", "facts": [{"predicate": "drives", "args": [60]}], "legalTime": "2026-01-01"})
}

fn tar(entries: &[(&str, tar::EntryType, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, kind, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, *content).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

#[test]
fn publishing_an_answer_does_not_publish_its_package() {
    let daemon = Daemon::start();
    daemon.write("speed/speed.rules", rules(1, 50));
    daemon.cli(&["corpus", "add", "speed"]).says(0, "not shared");
    Probe::default().add(&daemon, &[]).ok();
    for (publication, file) in
        [(daemon.publish("law_ask", &drives("speed")), "speed"), (daemon.publish("probe", &does('g')), "probe.wasm")]
    {
        assert!(
            !unzip(&daemon.download(&publication))
                .values()
                .any(|bytes| *bytes == rules(1, 50).as_bytes() || *bytes == Probe::default().wasm())
        );
        daemon.verify(&publication).says(3, "add it to this check");
        daemon
            .cli(&["verify", &format!("{}{}", daemon.url, publication.page), "--with", file])
            .says(0, "the publisher’s own");
    }
    assert!(!daemon.get("/openapi.json").text().contains("/v1/tools/probe"));

    let publication = daemon.publish("law_ask", &drives("speed"));
    daemon.write("speed/speed.rules", rules(1, 70));
    daemon.cli(&["corpus", "add", "speed", "--share"]).says(1, "is installed with other content");
    daemon.cli(&["corpus", "add", "speed", "--share", "--replace"]).says(0, "in the place of speed@1");
    daemon.verify(&publication).says(3, "add it to this check");
    daemon.verify(&daemon.publish("law_ask", &drives("speed"))).ok();
}

#[test]
fn sharing_stays_until_it_is_taken_back() {
    let daemon = Daemon::start();
    Probe::default().add(&daemon, &["--share"]).ok();
    let first = daemon.publish("probe", &does('g'));
    Probe::default().add(&daemon, &[]).ok();
    daemon.verify(&first).ok();

    let upgrade = Probe::default().set("", "version", json!("2"));
    upgrade.add(&daemon, &[]).ok();
    let second = daemon.publish("probe", &does('g'));
    daemon.verify(&second).ok();
    upgrade.add(&daemon, &["--no-share"]).says(0, "not shared");
    daemon.verify(&second).says(3, "add it to this check");

    daemon.cli(&["corpus", "add", "--share", &daemon.write("speed.rules", rules(1, 50))]).ok();
    daemon.cli(&["corpus", "add", &daemon.write("speed.rules", rules(2, 50))]).says(0, "speed@2 (shared");
}

#[test]
fn what_replaces_something_bundled_is_not_shared_unasked() {
    let daemon = Daemon::start();
    copy_tree(&checkout().join("corpus/kz-labour-code"), &daemon.file("changed"));
    daemon.write("changed/notes.txt", "our own notes");
    daemon.cli(&["corpus", "add", "changed", "--replace"]).says(0, "(not shared");
}

#[test]
fn a_gzipped_tar_is_read_whole_or_refused() {
    let daemon = Daemon::start();
    let file = |name: &str, text: &str| tar(&[(name, tar::EntryType::Regular, text.as_bytes())]);
    let add = |archive: Vec<u8>| daemon.cli(&["corpus", "add", &daemon.write("package.tar.gz", archive)]);

    let mut rotten = file("speed.rules", &rules(1, 50));
    let checksum = rotten.len() - 8;
    rotten[checksum] ^= 1;
    add(rotten).says(1, "checksum");

    let whole = rules(1, 50);
    let (declarations, rule) = whole.rsplit_once('\n').unwrap();
    add([file("a.rules", declarations), file("b.rules", rule), vec![0; 1000]].concat()).ok();
    assert_eq!(daemon.tool("law_ask", &drives("speed"))["answer"]["truthStatus"], "TRUE_ONLY");
}

#[test]
fn pinned_bytes_outlive_an_upgrade_and_a_removal_until_no_open_document_names_them() {
    let mut daemon = Daemon::with(&["--sweep", "* * * * * *"], &[]);
    daemon.cli(&["corpus", "add", "--share", &daemon.write("speed.rules", rules(1, 50))]).ok();
    Probe::default().add(&daemon, &["--share"]).ok();
    let publications = [daemon.publish("law_ask", &drives("limits")), daemon.publish("probe", &does('g'))];
    let stored = |daemon: &Daemon, bytes: &[u8]| {
        daemon.data.join("artifacts").join(answerd_document::Digest::of(bytes).hex()).exists()
    };
    let upgrade = Probe::default().set("", "version", json!("2"));
    upgrade.add(&daemon, &[]).ok();
    daemon.cli(&["corpus", "remove", "speed"]).ok();
    daemon.cli(&["plugin", "remove", "probe"]).ok();
    daemon.call("probe", &does('g')).refused(404, "NOT_FOUND");
    daemon.call("law_ask", &drives("speed")).refused(400, "CORPUS_EMPTY");
    eventually("what nothing names is swept", || !stored(&daemon, &upgrade.wasm()));

    daemon.restart();
    for publication in &publications {
        daemon.verify(publication).ok();
        daemon.revoke(publication).ok();
    }
    eventually("the pinned bytes are swept", || {
        !stored(&daemon, &Probe::default().wasm()) && !stored(&daemon, rules(1, 50).as_bytes())
    });
    assert_eq!([daemon.count("plugin_removed"), daemon.count("package_removed")], [1, 1]);
    daemon.cli(&["plugin", "remove", "law"]).says(1, "bundled");
}

#[test]
fn a_name_means_one_package() {
    let daemon = Daemon::start();
    let zipped = zip(&[("speed-2/speed.rules".to_owned(), rules(2, 70).into())].into());
    let tarred = tar(&[("./speed.rules", tar::EntryType::Regular, rules(1, 50).as_bytes())]);
    daemon.cli(&["corpus", "add", &daemon.write("two.zip", zipped), &daemon.write("one.tar.gz", tarred)]).ok();
    assert_eq!(
        daemon.call("law_ask", &drives("speed")).refused(400, "INVALID_INPUT")["nearest"],
        json!(["speed@1", "speed@2"])
    );
    assert_eq!(
        ["speed@1", "limits@2"].map(|it| daemon.tool("law_ask", &drives(it))["answer"]["truthStatus"].clone()),
        ["TRUE_ONLY", "FALSE_ONLY"]
    );
    daemon
        .cli(&["corpus", "add", &daemon.write("thief.rules", "package thief version 1 alias us-flsa")])
        .says(1, "belongs to us-flsa");

    let greedy = Probe { loaded: json!({"loaded": {"name": "speed", "version": "3"}}), ..Probe::default() };
    greedy.set("/producers/0", "packageAt", json!("/package")).add(&daemon, &[]).ok();
    daemon.cli(&["corpus", "add", &daemon.write("any.txt", "")]).says(1, "of the plugin law");
    daemon.cli(&["corpus", "add", &daemon.write("three.rules", rules(3, 1))]).says(1, "choose one with --plugin");
    daemon.cli(&["corpus", "add", "three.rules", "--plugin", "law"]).ok();
    daemon.call("probe", &json!({"do": "g", "package": "speed@1"})).refused(400, "INVALID_INPUT");
}

#[test]
fn an_archive_that_escapes_links_or_swells_is_refused() {
    let daemon = Daemon::with(&[], &[("LIMITS_PACKAGE", "1MiB")]);
    let zeros = vec![0; 2 << 20];
    let mut linked = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    linked.add_symlink("a.rules", "../elsewhere", zip::write::SimpleFileOptions::default()).unwrap();
    let archives = [
        (zip(&[("../a.rules".to_owned(), Vec::new())].into()), 400, "does not stay inside"),
        (tar(&[("/../a.rules", tar::EntryType::Regular, b"")]), 400, "does not stay inside"),
        (tar(&[("a.rules", tar::EntryType::Symlink, b"")]), 400, "is a link"),
        (tar(&[("a.rules", tar::EntryType::Link, b"")]), 400, "is a link"),
        (linked.finish().unwrap().into_inner(), 400, "is a link"),
        (zip(&[("a.rules".to_owned(), zeros.clone())].into()), 413, "1048576"),
        (tar(&[("a.rules", tar::EntryType::Regular, &zeros)]), 413, "1048576"),
    ];
    for (archive, status, words) in archives {
        let reply = daemon.post("/v1/admin/install?kind=package", archive);
        assert!(reply.status == status && reply.text().contains(words), "{words}: {}", reply.text());
    }
    daemon.write("folder/a.rules", rules(1, 1));
    std::os::unix::fs::symlink(daemon.data.join("admin.token"), daemon.file("folder/b.txt")).unwrap();
    daemon.cli(&["corpus", "add", "folder"]).says(1, "is a link");
}

#[test]
fn each_example_plugin_passes_its_examples_and_is_published_and_verified() {
    let daemon = Daemon::start();
    for name in ["loan", "policy", "iban"] {
        let (project, module) = (checkout().join("plugins/examples").join(name), daemon.file(&format!("{name}.wasm")));
        std::fs::copy(checkout().join(format!("plugins/dist/examples/{name}.wasm")), &module).unwrap();
        let examples = read_json(daemon.write("examples.json", std::fs::read(project.join("examples.json")).unwrap()));
        daemon.cli(&["plugin", "add", "--share", path(&module)]).ok();
        if name == "policy" {
            copy_tree(&project.join("packages"), &daemon.file("packages"));
            daemon.cli(&["corpus", "add", "--share", "packages/expenses"]).ok();
        }
        daemon.cli(&["plugin", "test", path(&module)]).says(0, " fuel, ");
        let _ = std::fs::remove_dir_all(daemon.file("packages"));
        let publication = daemon.publish(text(&examples[0]["producer"]), &examples[0]["request"]);
        daemon.verify(&publication).says(0, &format!("{name} 0.1.0 (the publisher’s own)"));
    }
}
