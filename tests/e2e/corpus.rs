//! The Rust verifier and renderer on the corpus that the JavaScript ones must pass too. See `tests/bundles/README.md`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::Path;

use answerd_document::json::name_of;
use answerd_document::tlog::Policy;
use answerd_document::verify::{self, Reply, Report, Shown, Site, Verified, Verifier, Vouchers, Web};
use answerd_document::{Address, Artifacts, Bundle, TrustFile, released};
use answerd_render::{Element, Outline, Words, document, report, to_html, to_text};
use answerd_sandbox::{Limits, Sandbox};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

const NOW: &str = "2026-06-01T12:00:00.000Z";
const NONCE: &str = "0a1b2c";

#[test]
fn every_case_gives_its_report_and_its_text() {
    let sandbox = Sandbox::new(Limits::default(), 1, Some(cache())).unwrap();
    let folders: Vec<_> =
        fs::read_dir(checkout().join("tests/bundles/cases")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(folders.len() > 100);

    for folder in folders {
        let name = folder.display();
        let case = read_json(folder.join("case.json"));
        let given = Given::deserialize(&case["given"]).unwrap();
        let checked = given.verify(&folder, &sandbox);
        let words = Words::among(&given.language);
        let json = json!(report::to_json(&checked, words));
        let whole = |parent: &mut Element| report::whole(parent, &checked, words);

        assert_eq!(summary_of(&json), case["report"], "{name}: {}", json["reason"]);
        assert_eq!(without_causes(&to_text(whole)), fs::read_to_string(folder.join("report.txt")).unwrap(), "{name}");
        if let Ok(html) = fs::read_to_string(folder.join("report.html")) {
            assert_eq!(to_html(whole) + "\n", html, "{name}");
            assert_eq!(json, read_json(folder.join("report.json")), "{name}");
        }
        if let Some(Shown::Verified(verified)) = checked.shown() {
            assert_served_as_verified(verified, words);
        }
    }
}

/// A public page reads the bytes in its own way, and must show what a verifier shows of them.
fn assert_served_as_verified(verified: Verified, words: &Words) {
    let outline = Outline::of_own(&verified.signed().document.to_bytes().0).unwrap();
    let served = to_html(|parent| document::served(parent, &outline, words));
    let expected = to_html(|parent| document::verified(parent, verified, words));
    assert_eq!(served.replacen(r#"data-basis="served""#, r#"data-basis="verified""#, 1), expected);
}

#[test]
fn addresses_are_read_as_people_paste_them() {
    const ID: &str = "0123456789abcdef0123456789abcdef";
    for (pasted, expected) in read_json(checkout().join("tests/bundles/addresses.json")).as_object().unwrap() {
        let read = match Address::read(&pasted.replace("ID", ID)) {
            Ok(Address { site, public_id }) => [site, public_id].map(|part| part.unwrap_or("-".into())).join(" "),
            Err(problem) => name_of(&problem),
        };
        assert_eq!(read, text(expected).replace("ID", ID), "{pasted}");
    }
}

#[test]
fn a_faulty_policy_is_refused_with_its_line() {
    for fault in read_json(checkout().join("tests/bundles/policies.json")).as_array().unwrap() {
        let problem = Policy::parse(text(&fault["policy"]).as_bytes()).unwrap_err().to_string();
        assert!(problem.contains(text(&fault["problem"])), "{fault}: {problem}");
    }
}

/// Paths are relative to the case's folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Given {
    bundle: Option<String>,
    trust: Option<String>,
    policy: Option<String>,
    files: Vec<String>,
    address: Option<String>,
    site: BTreeMap<String, Value>,
    language: String,
}

struct RecordedSite<'a> {
    folder: &'a Path,
    replies: &'a BTreeMap<String, Value>,
}

impl Given {
    fn verify(&self, folder: &Path, sandbox: &Sandbox) -> Report {
        let read = |name: &String| fs::read(folder.join(name)).unwrap();
        let trust = self.trust.as_ref().map(|name| TrustFile::parse(&read(name)).unwrap());
        let policy = self.policy.as_ref().map(|name| Policy::parse(&read(name)).unwrap());
        let vouchers = Vouchers { policy: policy.as_ref(), timestamps: None };
        let mut with = Artifacts::default();
        for name in &self.files {
            with.add_given(name.clone(), read(name), Files::new());
        }

        let address = self.address.as_ref().map(|text| Address::read(text).unwrap());
        let web = RecordedSite { folder, replies: &self.site };
        let site = address.as_ref().map(|address| Site {
            base: address.site.as_ref().unwrap(),
            public_id: address.public_id.as_deref(),
            nonce: NONCE,
            web: &web,
        });
        let now = serde_json::from_value(NOW.into()).unwrap();
        let verifier =
            Verifier { trust: trust.as_ref(), vouchers, now, site, with: &with, bundled: released(), replay: sandbox };

        let Some(bundle) = &self.bundle else {
            let site = site.unwrap();
            return verify::verify_page(site, site.public_id.unwrap(), &verifier, Bundle::ANSWER_LIMIT);
        };
        let opened = if folder.join(bundle).is_dir() {
            let files = read_tree(&folder.join(bundle));
            let sizes = files.iter().map(|(name, bytes)| (name.clone(), bytes.len() as u64)).collect();
            Bundle::read_folder(&sizes, |name| Ok(Cursor::new(&files[name])), Bundle::ANSWER_LIMIT)
        } else {
            Bundle::from_zip(&read(bundle))
        };
        opened.map_or_else(|finding| Report::unopened(finding, now), |bundle| verify::verify(&bundle, &verifier))
    }
}

impl Web for RecordedSite<'_> {
    fn get(&self, url: &str, _: u64) -> Reply {
        let url = url.strip_suffix(&format!("?nonce={NONCE}")).unwrap_or(url);
        let reply = self.replies.get(url).unwrap_or_else(|| panic!("{url} should not be asked"));
        match reply.as_object().unwrap().iter().map(|(kind, value)| (kind.as_str(), value)).next().unwrap() {
            ("file", name) => Reply::Body(fs::read(self.folder.join(text(name))).unwrap()),
            ("text", body) => Reply::Body(text(body).into()),
            ("status", status) => Reply::Status(status.as_u64().unwrap() as u16),
            ("redirect", target) => Reply::Redirect(text(target).to_owned()),
            (_, trouble) if trouble == "silent" => Reply::Silent,
            _ => Reply::Unreachable("connection refused".to_owned()),
        }
    }
}

/// What both verifiers must agree on, apart from the words, which the text covers.
fn summary_of(json: &Value) -> Value {
    let shown = match (json["document"].is_object(), json["unconfirmedDocument"].is_object()) {
        (true, _) => "verified",
        (_, true) => "unconfirmed",
        _ => "nothing",
    };
    let code = json["code"].as_array().unwrap().iter();
    let code: Vec<_> = code.map(|it| format!("{} {}", text(&it["name"]), text(&it["provenance"]))).collect();
    let dating: Vec<_> = json["dating"].as_array().unwrap().iter().map(summary_of_finding).collect();
    let mut summary = json!({
        "conclusion": json["conclusion"], "exitCode": json["exitCode"], "reason": json["reason"]["key"],
        "dating": dating, "code": code, "shown": shown,
    });
    for check in ["intact", "signer", "logged", "reExecuted", "standing"] {
        summary[check] = summary_of_finding(&json[check]).into();
    }
    summary
}

fn summary_of_finding(finding: &Value) -> String {
    let mut values: Vec<_> = finding["values"].as_object().into_iter().flatten().map(|(_, it)| text(it)).collect();
    values.sort_unstable();
    [vec![text(&finding["outcome"]), text(&finding["key"])], values].concat().join(" ")
}

/// A cause is a library's or an engine's own message. It stands on a line of its own, below its finding.
fn without_causes(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.starts_with(&" ".repeat(22))).collect()
}
