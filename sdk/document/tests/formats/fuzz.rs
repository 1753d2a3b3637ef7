//! No reader panics on damaged input, or takes it for other content than was signed.

use std::io::Cursor;

use answerd_document::archive::{Archive, write_zip};
use answerd_document::tlog::{Checkpoint, Proof, ProofPlan};
use answerd_document::verify::{Finding, NoReplay, PackageFiles, Replay, Replayed, Verifier, verify};
use answerd_document::{
    Artifacts, Assistant, Bundle, Calculation, Checks, Content, Digest, Document, Envelope, Instant, KeyState,
    PinnedPlugin, Response, SigningKey, Statement, TrustFile, TrustedKey, json,
};
use serde_json::Value;

use crate::log::{Log, numbered};
use crate::mutation::fuzz;

const ORIGIN: &str = "example.org/log";
const PLUGIN: &[u8] = b"the bytes of a plugin";

#[test]
fn a_mutated_envelope_never_opens_to_another_payload() {
    let Published { bundle, statement, .. } = Published::new();
    fuzz(&json::write(&bundle.envelope), |bytes| {
        let Ok(envelope) = json::read::<Envelope>(bytes) else { return false };
        let Some(payload) = envelope.open(Statement::PAYLOAD_TYPE, &bundle.key) else { return false };
        assert_eq!(payload, statement.to_bytes());
        true
    });
}

#[test]
fn a_mutated_checkpoint_never_opens_to_another_tree() {
    let Published { bundle, checkpoint, proof, .. } = Published::new();
    fuzz(proof.checkpoint.as_bytes(), |bytes| {
        let Ok(opened) = Checkpoint::open(&String::from_utf8_lossy(bytes), ORIGIN, &bundle.key) else { return false };
        assert_eq!(opened, checkpoint);
        true
    });
}

#[test]
fn a_mutated_proof_never_proves_another_position_or_tree() {
    let Published { bundle, statement, checkpoint, proof, .. } = Published::new();
    fuzz(bundle.proof.as_bytes(), |bytes| {
        let Ok(read) = Proof::parse(&String::from_utf8_lossy(bytes)) else { return false };
        let Ok(proven) = read.check(&statement.leaf(), ORIGIN, &bundle.key) else { return false };
        assert_eq!(read.index, proof.index);
        assert_eq!(read.path, proof.path);
        assert_eq!(proven, checkpoint);
        true
    });
}

#[test]
fn a_mutated_archive_stays_inside_its_root_and_its_limit() {
    const LIMIT: u64 = 4096;
    let files: [(&str, &[u8]); 3] = [("a.law", b"rules"), ("data/b.json", &[b' '; 4000]), ("data/empty", b"")];
    fuzz(&write_zip(files), |bytes| {
        let Ok(archive) = Archive::from_zip(bytes, LIMIT) else { return false };
        let files = archive.into_files();
        assert!(files.values().map(|bytes| bytes.len() as u64).sum::<u64>() <= LIMIT);
        assert!(!files.keys().flat_map(|path| path.split(['/', '\\'])).any(|part| matches!(part, "" | "." | "..")));
        true
    });
}

#[test]
fn a_mutated_bundle_never_verifies_as_another_document() {
    let published = Published::new();
    fuzz(&published.bundle.to_zip(""), |bytes| published.verifies(Bundle::from_zip(bytes)));
}

/// Zip's checksums stop most damage to a whole bundle, so this goes behind them.
#[test]
fn a_bundle_with_one_mutated_file_never_verifies_as_another_document() {
    let published = Published::new();
    let mut files = Archive::from_zip(&published.bundle.to_zip(""), Bundle::MAX_BYTES).unwrap().into_files();
    files.remove("README.txt");
    assert_eq!(files.len(), 5);
    for (name, original) in &files {
        fuzz(original, |bytes| {
            let mut files = files.clone();
            files.insert(name.clone(), bytes.to_vec());
            let sizes = files.iter().map(|(name, bytes)| (name.clone(), bytes.len() as u64)).collect();
            published.verifies(Bundle::read_folder(&sizes, |name| Ok(Cursor::new(&files[name])), Bundle::ANSWER_LIMIT))
        });
    }
}

struct Published {
    document: Document,
    statement: Statement,
    checkpoint: Checkpoint,
    proof: Proof,
    bundle: Bundle,
    trust: TrustFile,
}

impl Published {
    fn new() -> Self {
        let signer = SigningKey::from_bytes(&[1; 32]);
        let document = document();
        let key = signer.verifying_key();
        let (answer, _) = document.to_bytes();
        let statement = Statement {
            document: Digest::of(&answer),
            origin: ORIGIN.into(),
            public_id_hash: Digest::of("address"),
            published_at: document.prepared_at,
            expires_at: None,
        };

        let mut entries = numbered(11);
        entries[5] = statement.leaf().to_bytes();
        let log = Log::of(&entries);
        let checkpoint = Checkpoint { origin: ORIGIN.into(), size: 11, root: log.frontier.root() };
        let path = log.prove(ProofPlan::inclusion(5, 11));
        let proof = Proof { index: 5, path, checkpoint: checkpoint.sign(&signer) };

        let envelope = Envelope::sign(Statement::PAYLOAD_TYPE, &statement.to_bytes(), &signer);
        let mut bundle = Bundle {
            answer,
            envelope,
            key,
            proof: proof.to_string(),
            timestamp: None,
            artifacts: Artifacts::default(),
        };
        bundle.artifacts.add(PLUGIN);
        let keys = vec![TrustedKey::new(ORIGIN, &key, KeyState::Active, Instant::default(), None)];
        Self { document, statement, checkpoint, proof, bundle, trust: TrustFile { origin: ORIGIN.into(), keys } }
    }

    /// Panics if the verifier would show anything but the published document.
    fn verifies(&self, read: Result<Bundle, Finding>) -> bool {
        let Ok(bundle) = read else { return false };
        let trust = Some(&self.trust);
        let now = self.statement.published_at;
        let with = &Artifacts::default();
        let report = verify(
            &bundle,
            &Verifier { trust, vouchers: Default::default(), now, site: None, with, bundled: &[], replay: &Agreeing },
        );
        assert!(report.shown().is_none_or(|shown| shown.signed().document == self.document));
        report.exit_code() == 0
    }
}

/// Confirms every calculation, so that only hashes and signatures can refuse a bundle.
struct Agreeing;

impl Replay for Agreeing {
    fn replay(&self, calculation: &Calculation, plugin: &[u8], _: Vec<PackageFiles>) -> Result<Replayed, NoReplay> {
        assert_eq!(plugin, PLUGIN);
        Ok(Replayed { response: calculation.response(), asked_as: None })
    }
}

fn document() -> Document {
    let request = Value::from_iter([("income", 100)]);
    let hash = Digest::of(PLUGIN);
    let response = Response { result: 25.into(), answer: "25".into(), view: Value::Array(Vec::new()) };
    let (checks, response_hash) = Checks::of(&request, hash, hash, &response);
    let mut calculation = Calculation {
        id: "tax".into(),
        label: "Tax".into(),
        producer: "law".into(),
        request,
        result: response.result.clone(),
        answer: response.answer.clone(),
        view: response.view.clone(),
        checks,
        response_hash,
        plugin: PinnedPlugin { name: "law".into(), version: "1".into(), hash, credits: None },
        packages: Vec::new(),
    };
    (calculation.checks, calculation.response_hash) = calculation.hashes_with(&response);
    let content = Content {
        format_version: 1,
        publisher: None,
        language: "en".into(),
        question: "How much is due?".into(),
        assistant: Assistant::default(),
        calculations: vec![calculation],
    };
    Document { nonce: "00".repeat(16), prepared_at: Instant::from_millis(1_800_000_000_000), content }
}
