//! Feeds one input to the Rust readers, and says what came of it. `readers.js` does the same in JavaScript.
//!
//! The first byte picks the place of the rest in a sound bundle or site. What a signature covers is signed here, so
//! that the readers behind the signature are reached.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::LazyLock;

use answerd_document::archive::Archive;
use answerd_document::json::name_of;
use answerd_document::tlog::{Checkpoint, Proof, leaf_hash};
use answerd_document::verify::{self, NoReplay, PackageFiles, Replay, Replayed, Reply, Report, Site, Verifier, Web};
use answerd_document::{
    Address, Artifacts, Bundle, Calculation, Digest, Document, Envelope, Instant, SigningKey, Statement, TrustFile,
    json, released,
};
use answerd_render::{Element, Words, report, to_html, to_text};

type Files = BTreeMap<String, Vec<u8>>;

const KEYS: &[u8] = include_bytes!("../../bundles/keys.json");

static SOUND: LazyLock<Files> = LazyLock::new(|| {
    Archive::from_zip(include_bytes!("../../bundles/cases/sound/bundle.zip"), 1 << 20).unwrap().into_files()
});
static KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_bytes(&Digest::of("the publisher").0));

pub fn outcome(input: &[u8]) -> String {
    let Some((&place, bytes)) = input.split_first() else { return String::new() };
    let with = |name: &str, bytes: Vec<u8>| {
        let mut files = SOUND.clone();
        files.insert(name.to_owned(), bytes);
        files
    };
    match place {
        b'z' => check(Bundle::from_zip(bytes), None),
        b'e' => check_files(&with("envelope.json", bytes.to_vec()), None),
        b'k' => check_files(&with("key.pem", bytes.to_vec()), None),
        b'p' => check_files(&with("answer.tlog-proof", bytes.to_vec()), None),
        b's' => check_files(&with("envelope.json", envelope(Statement::PAYLOAD_TYPE, bytes)), None),
        b'd' => check_files(&signed(bytes), None),
        b'v' => with_view(bytes).map_or("no JSON".to_owned(), |answer| check_files(&signed(&answer), None)),
        b't' => check_files(&SOUND, Some(&Served { keys: bytes, status: Vec::new() })),
        b'u' => {
            let envelope = envelope("application/vnd.answerd.status.v1+json", bytes);
            let status = [b"{\"envelope\":", &envelope[..], b"}"].concat();
            check_files(&SOUND, Some(&Served { keys: KEYS, status }))
        }
        b'a' => match Address::read(&String::from_utf8_lossy(bytes)) {
            Ok(address) => String::from_utf8(json::write(&address)).unwrap(),
            Err(problem) => name_of(&problem),
        },
        _ => String::new(),
    }
}

fn check_files(files: &Files, site: Option<&Served>) -> String {
    let sizes = files.iter().map(|(name, bytes)| (name.clone(), bytes.len() as u64)).collect();
    check(Bundle::read_folder(&sizes, |name| Ok(Cursor::new(&files[name])), Bundle::ANSWER_LIMIT), site)
}

/// Gives the report as text, without the causes, which differ between verifiers.
fn check(bundle: Result<Bundle, verify::Finding>, served: Option<&Served>) -> String {
    let now = Instant::from_millis(1_780_315_200_000);
    let trust = TrustFile::parse(KEYS).unwrap();
    let site = served.map(|web| Site { base: "https://site.example", public_id: None, nonce: "0a1b2c", web });
    let with = &Artifacts::default();
    let vouchers = Default::default();
    let verifier = Verifier { trust: Some(&trust), vouchers, now, site, with, bundled: released(), replay: &Agreeing };
    let checked = bundle.map_or_else(|finding| Report::unopened(finding, now), |it| verify::verify(&it, &verifier));

    let whole = |parent: &mut Element| report::whole(parent, &checked, Words::english());
    assert!(!to_html(whole).contains("<script"));
    let text = to_text(whole);
    assert!(!text.contains(|letter| letter != '\n' && answerd_render::is_unsafe(letter)));
    assert_eq!(text.lines().filter(|line| !line.is_empty() && !line.starts_with([' ', '#'])).count(), 6);
    text.split_inclusive('\n').filter(|line| !line.starts_with(&" ".repeat(22))).collect()
}

/// The sound document, with this JSON as its view and its request.
fn with_view(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut document = Document::parse(&SOUND["answer.json"]).unwrap();
    let calculation = &mut document.content.calculations[0];
    calculation.view = json::parse(bytes, 100).ok()?;
    calculation.request = calculation.view.clone();
    (calculation.checks, calculation.response_hash) = calculation.hashes_with(&calculation.response());
    Some(document.to_bytes().0)
}

/// The sound bundle around another `answer.json`, in a log of one leaf.
fn signed(answer: &[u8]) -> Files {
    let sound: Envelope = json::read(&SOUND["envelope.json"]).unwrap();
    let sound = Statement::parse(&sound.open(Statement::PAYLOAD_TYPE, &KEY.verifying_key()).unwrap()).unwrap();
    let statement = Statement { document: Digest::of(answer), ..sound };
    let root = leaf_hash(&statement.leaf().to_bytes());
    let checkpoint = Checkpoint { origin: statement.origin.clone(), size: 1, root }.sign(&KEY);

    let mut files = SOUND.clone();
    files.insert("answer.json".into(), answer.to_vec());
    files.insert("envelope.json".into(), envelope(Statement::PAYLOAD_TYPE, &statement.to_bytes()));
    files.insert("answer.tlog-proof".into(), Proof { index: 0, path: Vec::new(), checkpoint }.to_string().into());
    files
}

fn envelope(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    json::write(&Envelope::sign(payload_type, payload, &KEY))
}

struct Served<'a> {
    keys: &'a [u8],
    status: Vec<u8>,
}

impl Web for Served<'_> {
    fn get(&self, url: &str, _: u64) -> Reply {
        Reply::Body(if url.ends_with("/keys") { self.keys.to_vec() } else { self.status.clone() })
    }
}

/// Confirms every calculation.
struct Agreeing;

impl Replay for Agreeing {
    fn replay(&self, calculation: &Calculation, _: &[u8], _: Vec<PackageFiles>) -> Result<Replayed, NoReplay> {
        Ok(Replayed { response: calculation.response(), asked_as: None })
    }
}
