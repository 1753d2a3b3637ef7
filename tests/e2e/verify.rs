//! `answerd verify` on bundles that are sound, edited, and forged with the publisher's own key.

use answerd_document::tlog::{Checkpoint, Proof, leaf_hash};
use answerd_document::verify::{NoReplay, Outcome, PackageFiles, Replay, Verifier};
use answerd_document::{
    Artifacts, Bundle, Calculation, Digest, Document, Envelope, Instant, Response, SigningKey, Statement, TrustFile,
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
            artifacts: self.bundle.artifacts.clone(),
        }
        .to_zip()
    }
}

#[test]
fn a_bundle_verifies_alone_as_a_zip_or_a_folder() {
    let mut case = Case::new();
    let zip = case.daemon.download(&case.publication);
    case.daemon.stop();
    let ran = case.check(&zip).ok();
    let lines: Vec<_> =
        ran.out.lines().take(5).map(|line| line.split_whitespace().take(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines, ["intact ok", "signer ok", "logged ok", "re-executed ok", "standing unknown"]);
    ran.says(0, "revocation is unknown");
    assert_eq!(ran.out.matches("bundled with this release").count(), 2);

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
    let bare =
        run(answerd().env_clear().args(["verify", path(&case.daemon.file("Downloads")), "--trust", &case.trust]), "");
    assert_eq!(bare.ok().out, ran.out);

    cli(&["verify", path(&case.daemon.file("bundle.zip"))]).says(3, "comes from the bundle itself");
    cli(&["verify", "no-such-file.zip"]).says(2, "cannot read");
    cli(&["verify", &format!("{}{}", case.daemon.url, case.publication.preview)]).says(2, "a preview is not signed");
    case.daemon.verify(&case.publication).says(3, "no answer from");
    case.check(b"not a zip").says(1, "not a sound zip");
}

/// The library makes the same checks as the command, so each byte can be tried without a process for each.
#[test]
fn changing_any_signed_byte_fails() {
    struct Echo;
    impl Replay for Echo {
        fn replay(&self, calculation: &Calculation, _: &[u8], _: Vec<PackageFiles>) -> Result<Response, NoReplay> {
            Ok(calculation.response())
        }
    }
    let case = Case::new();
    let trust = TrustFile::parse(&std::fs::read(&case.trust).unwrap()).unwrap();
    let verifier = Verifier {
        trust: Some(&trust),
        now: Instant::default(),
        site: None,
        with: &case.bundle.artifacts,
        bundled: &[],
        replay: &Echo,
    };
    let fails = |files: Files| {
        Bundle::from_files(files)
            .map_or(true, |bundle| answerd_document::verify::verify(&bundle, &verifier).exit_code() == 1)
    };
    let parts = unzip(&Bundle { artifacts: Artifacts::default(), ..case.bundle.clone() }.to_zip());
    assert_eq!(answerd_document::verify::verify(&case.bundle, &verifier).signer.outcome, Outcome::Ok);
    assert!(!fails(parts.clone()));
    for (name, bytes) in &parts {
        for position in 0..bytes.len() {
            let mut changed = parts.clone();
            changed.get_mut(name).unwrap()[position] ^= 1;
            assert!(fails(changed), "byte {position} of {name}");
        }
    }

    let whole = unzip(&case.bundle.to_zip());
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
        (|it| it.packages[0].name = "us-flsa".into(), "another name or version"),
        (|it| it.request["package"] = "us-flsa".into(), "names another package"),
    ];
    for (change, words) in forgeries {
        let ran = case.check(&case.forge(&key, change));
        ran.says(1, words);
        assert!(!ran.out.contains("Verdict"));
    }
    case.check(&case.forge(&SigningKey::from_bytes(&[7; 32]), |_| {})).says(3, "not among the trusted keys");
}

#[test]
fn a_repeated_key_or_name_is_refused_by_name() {
    let case = Case::new();
    let doubled = String::from_utf8(case.bundle.answer.clone())
        .unwrap()
        .replace("\"question\":", "\"question\":\"Another?\",\"question\":");
    case.check(&case.sign(&case.own_key(), doubled.into())).says(1, "\"question\" is repeated");
    let mut files = unzip(&case.bundle.to_zip());
    files.insert("answer.jsoX".into(), b"{}".into());
    let mut zip = zip(&files);
    while let Some(at) = zip.windows(11).position(|bytes| bytes == b"answer.jsoX") {
        zip[at + 10] = b'n';
    }
    case.check(&zip).says(1, "\"answer.json\" is repeated");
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
    daemon.verify(&publication).says(0, "kz-labour-code 1.0.0: NOT the one of this name");
    assert!(daemon.get(&publication.page).text().contains("class=\"lookalike\""));
    daemon.cli(&["corpus", "remove", "kz-labour-code"]).ok();
    assert_eq!(daemon.tool("law_ask", &question(25))["answer"]["truthStatus"], "TRUE_ONLY");
}

#[test]
fn a_bundle_past_its_signed_expiry_is_closed_without_asking_anyone() {
    let daemon = Daemon::start();
    let publication = daemon.publish_prepared(&daemon.prepare("law_ask", &question(25)), json!({"ttlSeconds": 3}));
    let (bundle, trust) = (daemon.write("bundle.zip", daemon.download(&publication)), daemon.trust_file("keys.json"));
    eventually("it expires", || daemon.get(&publication.page).status == 410);
    cli(&["verify", &bundle, "--trust", &trust]).says(4, "expired at");
}
