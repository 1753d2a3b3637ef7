//! Passing code on: its credits, and adding it from a URL or from a published bundle.

use answerd_document::Digest;
use serde_json::json;

use crate::support::probe::{Probe, does};
use crate::support::site::{ok, serving};
use crate::support::workbook::fees;
use crate::support::*;

fn credited() -> Probe {
    let credits = json!({"author": "<b>A clinic</b>", "license": "MIT", "source": "https://example.org/probe"});
    Probe::default().set("", "credits", credits)
}

#[test]
fn credits_are_signed_and_shown_as_the_codes_own_claims() {
    let daemon = Daemon::start();
    credited().add(&daemon, &["--share"]).ok();
    let publication = daemon.publish("probe", &does('g'));
    let claim = "probe says of itself: author <b>A clinic</b>; licence MIT; source https://example.org/probe";
    daemon.verify(&publication).says(0, claim);
    assert!(daemon.get(&publication.page).text().contains("&lt;b&gt;A clinic"));
    assert_eq!(daemon.get(&format!("{}/answer.json", publication.page)).json()["formatVersion"], 2);
}

#[test]
fn a_url_is_taken_only_with_the_hash_of_what_it_holds() {
    let daemon = Daemon::start();
    let wasm = Probe::default().wasm();
    let answer = |path: &str| match path {
        "/probe.wasm" => ok(&wasm),
        "/Court%20fees.xlsx" => ok(&fees()),
        _ => b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n".to_vec(),
    };
    serving(answer, |site| {
        let hash = Digest::of(&wasm).hex();
        let url = format!("{site}/probe.wasm");
        let before = daemon.events();
        daemon.cli(&["plugin", "add", &url]).says(2, "needs --sha256");
        daemon.cli(&["plugin", "add", &url, "--sha256", &"0".repeat(64)]).says(1, &format!("its SHA-256 is {hash}"));
        daemon.cli(&["plugin", "add", &url, "--sha256", "abc"]).says(2, "64 hexadecimal digits");
        daemon.cli(&["plugin", "add", &format!("{site}/absent.wasm"), "--sha256", &hash]).says(1, "404");
        assert_eq!(daemon.events(), before);

        daemon.cli(&["plugin", "add", &url, "--sha256", &hash.to_uppercase()]).says(0, "Added probe@1");
        let workbook = format!("{site}/Court%20fees.xlsx#sha256={}", Digest::of(fees()).hex());
        daemon.cli(&["corpus", "add", &workbook]).says(0, "Added court-fees@1.0.0");
    });
}

#[test]
fn a_page_or_its_bundle_passes_on_what_its_publisher_shared() {
    let first = Daemon::start();
    first.cli(&["corpus", "add", &first.write("fees.xlsx", fees()), "--share", "--set", "author=A court"]).ok();
    credited().add(&first, &[]).ok();
    let request = json!({"package": "fees", "outputs": ["total"]});
    let workbook = first.publish("sheet_calculate", &request);
    let probe = first.publish("probe", &does('g'));
    let address = |publication: &Publication| format!("{}{}", first.url, publication.page);

    let second = Daemon::start();
    second.cli(&["plugin", "add", &address(&workbook)]).says(1, "try `answerd corpus add`");
    second.cli(&["corpus", "add", &address(&workbook)]).says(0, "Added fees@1.0.0");
    let control = |daemon: &Daemon| daemon.tool("sheet_calculate", &request)["replayControl"].clone();
    assert_eq!(control(&second), control(&first));

    second.cli(&["plugin", "add", &address(&probe)]).says(1, "has not shared probe");
    credited().add(&first, &["--share"]).ok();
    second.cli(&["plugin", "add", &second.write("answer.zip", first.download(&probe))]).says(0, "Added probe@1");
}

#[test]
fn a_bundle_of_opa_is_a_package_whose_data_counts() {
    let daemon = Daemon::start();
    daemon.cli(&["plugin", "add", path(&checkout().join("plugins/dist/examples/policy.wasm"))]).ok();
    let policy = "package door\nallow if not input.name in data.lists.blocked\n";
    // `opa build` starts each name with a slash.
    let files = [("/.manifest", "{}"), ("/door.rego", policy), ("/lists/data.json", r#"{"blocked": ["mallory"]}"#)];
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, text) in files {
        let mut header = tar::Header::new_ustar();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(text.len() as u64);
        header.set_cksum();
        tar.append(&header, text.as_bytes()).unwrap();
    }
    daemon.cli(&["corpus", "add", &daemon.write("bundle.tar.gz", tar.into_inner().unwrap().finish().unwrap())]).ok();

    for (name, allowed) in [("mallory", false), ("alice", true)] {
        let reply = daemon.tool("policy_decide", &json!({"package": "door", "input": {"name": name}, "proof": true}));
        assert_eq!(reply["evaluation"]["allowed"], allowed, "{name}");
    }
    daemon.write("yaml/door.rego", policy);
    daemon.write("yaml/data.yaml", "lists: {blocked: [mallory]}");
    daemon.cli(&["corpus", "add", "yaml", "--replace"]).says(1, "data.yaml");
}
