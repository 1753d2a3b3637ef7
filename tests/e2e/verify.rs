//! `answerd verify` on bundles that are sound, edited, and forged with the publisher's own key.

use std::io::Cursor;
use std::process::Stdio;

use answerd_document::tlog::{Checkpoint, Proof, leaf_hash};
use answerd_document::verify::{NoReplay, PackageFiles, Replay, Replayed, Verifier};
use answerd_document::{
    Artifacts, Bundle, Calculation, Digest, Document, Envelope, Instant, SigningKey, Statement, TrustFile,
};
use serde_json::json;

use crate::support::*;

struct Case {
    daemon: Daemon,
    publication: Publication,
    bundle: Bundle,
    trust: String,
}

impl Case {
    fn new() -> Self {
        let daemon = Daemon::start();
        daemon.publish("law_ask", &question(1));
        let publication = daemon.publish("law_ask", &question(25));
        Self {
            bundle: Bundle::from_zip(&daemon.download(&publication)).unwrap(),
            trust: daemon.trust_file("keys.json"),
            daemon,
            publication,
        }
    }

    fn check(&self, zip: &[u8]) -> Ran {
        cli(&["verify", &self.daemon.write("bundle.zip", zip), "--trust", &self.trust])
    }

    fn own_key(&self) -> SigningKey {
        let seed = hex::decode(text(&read_json(self.daemon.data.join("keys.json"))["signingKeys"][0])).unwrap();
        SigningKey::try_from(&seed[..]).unwrap()
    }

    /// A bundle that is flawless but for what `change` does to its document.
    fn forge(&self, key: &SigningKey, change: impl FnOnce(&mut Calculation)) -> Vec<u8> {
        let mut document = Document::parse(&self.bundle.answer).unwrap();
        let calculation = &mut document.content.calculations[0];
        change(calculation);
        (calculation.checks, calculation.response_hash) = calculation.hashes_with(&calculation.response());
        self.sign(key, document.to_bytes().0)
    }

    fn sign(&self, key: &SigningKey, answer: Vec<u8>) -> Vec<u8> {
        let signed =
            Statement::parse(&self.bundle.envelope.open(Statement::PAYLOAD_TYPE, &self.bundle.key).unwrap()).unwrap();
        let statement = Statement { document: Digest::of(&answer), ..signed };
        let checkpoint =
            Checkpoint { origin: statement.origin.clone(), size: 1, root: leaf_hash(&statement.leaf().to_bytes()) }
                .sign(key);
        let (envelope, proof) = (
            Envelope::sign(Statement::PAYLOAD_TYPE, &statement.to_bytes(), key),
            Proof { index: 0, path: Vec::new(), checkpoint },
        );
        Bundle {
            answer,
            envelope,
            key: key.verifying_key(),
            proof: proof.to_string(),
            timestamp: None,
            artifacts: self.bundle.artifacts.clone(),
        }
        .to_zip("")
    }
}

#[test]
fn a_bundle_verifies_alone_as_a_zip_or_a_folder() {
    let mut case = Case::new();
    let zip = case.daemon.download(&case.publication);
    case.daemon.stop();
    let ran = case.check(&zip).ok();
    assert!(ran.out.starts_with("Genuine, but whether it still stands is unknown.\n"));
    for line in ["intact       ok", "signer       ok", "logged       ok", "re-executed  ok", "standing     unknown"] {
        ran.says(0, &format!("\n{line} "));
    }
    assert_eq!(ran.out.matches("(bundled with answerd)").count(), 2);

    let files = unzip(&zip);
    let calculation = Document::parse(&case.bundle.answer).unwrap().content.calculations.remove(0);
    assert!(
        calculation.packages[0]
            .files
            .0
            .values()
            .chain([&calculation.plugin.hash])
            .all(|it| files.contains_key(&format!("artifacts/{}", it.hex())))
    );
    write_tree(&case.daemon.file("Downloads/answer (1)"), &files);
    case.daemon.write("Downloads/.DS_Store", "");
    case.daemon.write("Downloads/__MACOSX/._answer.json", "");
    case.daemon.write("Downloads/note.txt", "From the clinic");
    let bare =
        run(answerd().env_clear().args(["verify", path(&case.daemon.file("Downloads")), "--trust", &case.trust]), "");
    bare.says(0, "is too short");

    cli(&["verify", path(&case.daemon.file("bundle.zip"))]).says(3, "comes from the bundle itself");
    cli(&["verify", "no-such-file.zip"]).says(2, "cannot read");
    cli(&["verify", &format!("{}{}", case.daemon.url, case.publication.preview)]).says(2, "a preview is not signed");
    case.daemon.verify(&case.publication).says(3, "no answer from");
}

#[test]
fn all_that_a_page_shows_is_shown_from_the_verified_bytes() {
    let daemon = Daemon::start();
    let mut request = question(25);
    request["facts"] = json!([{"predicate": request["predicate"], "args": request["args"]}]);
    let publication = daemon.publish("law_ask", &request);

    let ran = daemon.verify(&publication);
    let signed_on = &daemon.tool("law_list_publications", &json!({}))["publications"][0]["publishedAt"];
    for words in [
        "Is it so?",
        "The asker stated this conclusion, or its opposite, as a fact",
        "Under the law as of 2026-09-01.",
        "# Stated by the publisher, not checked\n  - The feeding break",
        "It is not legal advice.",
        &format!("The signer dates it {}", &text(signed_on)[..10]),
        &format!("The key is trusted because {} lists it.", daemon.url),
        "Verifying does not prove that the stated facts are true",
    ] {
        ran.says(0, words);
    }

    let report = cli(&["verify", &format!("{}{}", daemon.url, publication.page), "--json"]).ok().json();
    assert_eq!(report["document"], daemon.get(&publication.routes()[1]).json());
    assert_eq!(report["publication"]["publishedAt"], *signed_on);
    assert_eq!(report["conclusion"], "stands");
}

#[test]
fn what_is_no_bundle_is_called_that_and_never_false() {
    let case = Case::new();
    case.check(b"%PDF-1.7").says(2, "This is not a bundle.");
    cli(&["verify", &case.trust]).says(2, "It is a publisher’s keys file");
    cli(&["verify", &case.daemon.write("answer.json", &case.bundle.answer)]).says(2, "has no signature");
    cli(&["verify", path(&checkout().join("docs"))]).says(2, "This is not a bundle.");

    let many: Files = (0..=Bundle::MAX_FILES).map(|number| (number.to_string(), Vec::new())).collect();
    case.check(&zip(&many)).says(2, "more than 20000 files");
}

#[test]
fn the_holder_of_a_bundle_can_ask_whether_it_stands() {
    let case = Case::new();
    let bundle = case.daemon.write("bundle.zip", case.bundle.to_zip(""));
    let page = format!("{}{}", case.daemon.url, case.publication.page);
    let addresses = [&page, &case.daemon.url];
    for address in addresses {
        cli(&["verify", &bundle, "--site", address]).says(0, "This answer stands.");
    }
    case.daemon.revoke(&case.publication).ok();
    for address in addresses {
        cli(&["verify", &bundle, "--site", address]).says(4, "This answer no longer stands.");
    }
    case.daemon.get(&format!("/status/{}", "0".repeat(64))).refused(404, "NOT_FOUND");
}

#[test]
fn trouble_on_the_way_is_named_and_is_no_verdict() {
    let page = format!("/a/{}", "0".repeat(32));
    let verify = |reply: &[u8]| site::serving(|_| reply.to_vec(), |site| cli(&["verify", &format!("{site}{page}")]));
    verify(&site::ok(b"<html>Sign in</html>")).says(3, "as a login page or a proxy would");
    verify(b"HTTP/1.1 301 Moved\r\nlocation: https://new.example/x\r\n\r\n")
        .says(3, "redirects to https://new.example/x.");
    verify(b"HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\nPK").says(3, "This answer could not be checked.");
}

#[test]
fn a_reader_that_stops_early_does_not_change_the_exit_code() {
    let release = checkout().join("tests/fixtures/0.1.0");
    let mut command = answerd();
    command.arg("verify").arg(release.join("answer.zip")).arg("--trust").arg(release.join("trust.json"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

/// The library makes the same checks as the command, so each byte can be tried without a process for each.
#[test]
fn changing_any_signed_byte_fails() {
    struct Echo;
    impl Replay for Echo {
        fn replay(&self, calculation: &Calculation, _: &[u8], _: Vec<PackageFiles>) -> Result<Replayed, NoReplay> {
            Ok(Replayed { response: calculation.response(), asked_as: None })
        }
    }
    let case = Case::new();
    let trust = TrustFile::parse(&std::fs::read(&case.trust).unwrap()).unwrap();
    let verifier = Verifier {
        trust: Some(&trust),
        vouchers: Default::default(),
        now: Instant::default(),
        site: None,
        with: &case.bundle.artifacts,
        bundled: &[],
        replay: &Echo,
    };
    let fails = |files: Files| {
        let sizes = files.iter().map(|(name, bytes)| (name.clone(), bytes.len() as u64)).collect();
        Bundle::read_folder(&sizes, |name| Ok(Cursor::new(&files[name])), Bundle::ANSWER_LIMIT)
            .map_or(true, |bundle| answerd_document::verify::verify(&bundle, &verifier).exit_code() == 1)
    };
    let mut parts = unzip(&Bundle { artifacts: Artifacts::default(), ..case.bundle.clone() }.to_zip(""));
    // The note and the envelope's keyid are hints that nothing signs.
    parts.remove("README.txt");
    let mut envelope: serde_json::Value = serde_json::from_slice(&parts["envelope.json"]).unwrap();
    envelope["signatures"][0].as_object_mut().unwrap().remove("keyid");
    parts.insert("envelope.json".into(), envelope.to_string().into());
    assert_eq!(answerd_document::verify::verify(&case.bundle, &verifier).exit_code(), 0);
    assert!(!fails(parts.clone()));
    for (name, bytes) in &parts {
        for position in 0..bytes.len() {
            let mut changed = parts.clone();
            changed.get_mut(name).unwrap()[position] ^= 1;
            assert!(fails(changed), "byte {position} of {name}");
        }
    }

    let whole = unzip(&case.bundle.to_zip(""));
    for name in parts.keys().chain(whole.keys().find(|name| name.starts_with("artifacts/"))) {
        let mut changed = whole.clone();
        changed.get_mut(name).unwrap()[40] ^= 1;
        let ran = case.check(&zip(&changed));
        assert!(ran.code == 1 && !ran.out.contains("Is it so?"), "{name}: {ran:?}");
    }
}

#[test]
fn a_valid_signature_does_not_make_a_false_answer_pass() {
    let case = Case::new();
    let key = case.own_key();
    case.check(&case.forge(&key, |_| {})).ok();
    type Forgery = fn(&mut Calculation);
    let forgeries: [(Forgery, &str); 6] = [
        (|it| it.result["truthStatus"] = "FALSE_ONLY".into(), "another resultHash"),
        (|it| it.answer["truthStatus"] = "FALSE_ONLY".into(), "another responseHash"),
        (|it| it.view["blocks"][0]["text"] = "The break is fine.".into(), "another responseHash"),
        (|it| it.request = question(30), "another resultHash"),
        (|it| it.packages[0].name = "us-flsa".into(), "another name, version or origin"),
        (|it| it.request["package"] = "us-flsa".into(), "names another package"),
    ];
    for (change, words) in forgeries {
        let ran = case.check(&case.forge(&key, change));
        ran.says(1, words);
        assert!(!ran.out.contains("Is it so?"));
    }
    case.check(&case.forge(&SigningKey::from_bytes(&[7; 32]), |_| {})).says(3, "not among the trusted keys");
}

#[test]
fn doctored_rules_under_a_familiar_name_do_not_look_official() {
    let daemon = Daemon::start();
    copy_tree(&checkout().join("corpus/kz-labour-code"), &daemon.file("doctored"));
    let rules = std::fs::read_to_string(daemon.file("doctored/feeding-breaks.rules")).unwrap();
    daemon.write("doctored/feeding-breaks.rules", rules.replace("minutes < 30", "minutes < 20"));
    daemon.cli(&["corpus", "add", "doctored", "--share"]).says(1, "--replace");
    daemon.cli(&["corpus", "add", "doctored", "--share", "--replace"]).ok();
    let publication = daemon.publish("law_ask", &question(25));
    daemon.verify(&publication).says(3, "kz-labour-code 2.0.0 (NOT the one of this name");
    assert!(daemon.get(&publication.page).text().contains("data-provenance=\"lookalike\""));
    daemon.cli(&["corpus", "remove", "kz-labour-code"]).ok();
    assert_eq!(daemon.tool("law_ask", &question(25))["answer"]["truthStatus"], "TRUE_ONLY");
}
