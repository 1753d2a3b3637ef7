//! A report as elements and as JSON.

use std::collections::BTreeMap;

use answerd_document::verify::{Conclusion, Finding, Found, Outcome, Report, Shown};
use answerd_document::{Code, Digest, Document, Instant, json};
use serde::{Deserialize, Serialize};

use crate::{Element, Words, document, name_of};

/// A longer list of the reader's files ends in a count.
const MOST_NAMED: usize = 10;

/// The conclusion, the five checks, and the document unless it is false.
pub fn whole(parent: &mut Element, report: &Report, words: &Words) {
    let whole = &mut parent.child("div.report");
    conclusion(whole, report, words);
    whole.child("p.kicker").text(words.text("report.checks"));
    checks(whole, report, words);
    if let Some(shown) = report.shown() {
        shown_document(whole, shown, report, words);
    }
}

/// What `answerd verify --json` prints.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportJson<'a> {
    conclusion: Conclusion,
    exit_code: u8,
    headline: &'a str,
    reason: Worded<'a>,
    next_step: &'a str,
    intact: Worded<'a>,
    signer: Worded<'a>,
    logged: Worded<'a>,
    re_executed: Worded<'a>,
    standing: Worded<'a>,
    dating: Vec<Worded<'a>>,
    checked_at: Instant,
    keys_from: Option<&'a str>,
    unmatched: &'a [String],
    /// Here a disclaimer is its words, and not its key.
    code: Vec<Code>,
    publication: Option<Publication<'a>>,
    question: Option<&'a str>,
    document: Option<&'a Document>,
    unconfirmed_document: Option<&'a Document>,
    not_proved: &'a str,
}

#[derive(Serialize)]
struct Worded<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    detail: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Publication<'a> {
    origin: &'a str,
    keyid: String,
    published_at: Instant,
    expires_at: Option<Instant>,
    document_hash: Digest,
}

pub fn to_json<'a>(report: &'a Report, words: &'a Words) -> ReportJson<'a> {
    let worded = |finding| Worded { finding, detail: detail(finding, words) };
    let findings = report.findings();
    let signed = report.shown().map(Shown::signed);
    let (document, unconfirmed_document) = match report.shown() {
        Some(Shown::Verified(verified)) => (Some(&verified.signed().document), None),
        Some(Shown::Unconfirmed(signed)) => (None, Some(&signed.document)),
        None => (None, None),
    };

    let mut code = Vec::new();
    for it in signed.iter().flat_map(|signed| signed.code.iter().flatten()) {
        let disclaimer = it.disclaimer.as_ref().and_then(|key| words.find(&format!("disclaimer.{key}")));
        let it = Code { disclaimer: disclaimer.map(str::to_owned), ..it.clone() };
        if !code.contains(&it) {
            code.push(it);
        }
    }

    ReportJson {
        conclusion: report.conclusion(),
        exit_code: report.exit_code(),
        headline: headline(report, words),
        reason: worded(report.reason()),
        next_step: next_step(report, words),
        intact: worded(&findings.intact),
        signer: worded(&findings.signer),
        logged: worded(&findings.logged),
        re_executed: worded(&findings.re_executed),
        standing: worded(&findings.standing),
        dating: report.dating().iter().map(worded).collect(),
        checked_at: report.checked_at(),
        keys_from: report.keys_from(),
        unmatched: report.unmatched(),
        code,
        publication: signed.map(|signed| Publication {
            origin: &signed.statement.origin,
            keyid: signed.keyid.hex(),
            published_at: signed.statement.published_at,
            expires_at: signed.statement.expires_at,
            document_hash: signed.statement.document,
        }),
        question: signed.map(|signed| &*signed.document.content.question),
        document,
        unconfirmed_document,
        not_proved: words.text("report.notProved"),
    }
}

pub fn headline<'a>(report: &Report, words: &'a Words) -> &'a str {
    words.text(&format!("headline.{}", name_of(&report.conclusion())))
}

/// A finding in words.
pub fn detail(finding: &Finding, words: &Words) -> String {
    Keyed::from(finding).with(|key, values| words.say(key, values))
}

/// What verifying does not prove.
pub fn not_proved(parent: &mut Element, words: &Words) {
    let mut limits = parent.child("div.not-proved");
    limits.child("p.kicker").text(words.text("report.notProvedTitle"));
    limits.child("p").text(words.text("report.notProved"));
}

/// The headline, its reason, and what to do next.
fn conclusion(parent: &mut Element, report: &Report, words: &Words) {
    let conclusion = &mut parent.child("div.conclusion").attribute("data-conclusion", &name_of(&report.conclusion()));
    conclusion.child("p.headline").text(headline(report, words));
    Keyed::from(report.reason()).phrase(conclusion.child("p"), words);
    for finding in report.dating().iter().filter(|it| is_warning(it)) {
        dated(conclusion, finding, words);
    }

    let unmatched = report.unmatched();
    if !unmatched.is_empty() {
        let (named, more) = unmatched.split_at(unmatched.len().min(MOST_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" (+{})", more.len()) };
        words.phrase(&mut conclusion.child("p"), "report.unmatched", &[("names", &(named.join(", ") + &more))]);
    }

    conclusion.child("p.next").text(next_step(report, words));
    if let Some(Shown::Verified(_)) = report.shown() {
        let trusts = &mut conclusion.child("p");
        match report.keys_from() {
            Some(site) => words.phrase(trusts, "report.trustsSite", &[("site", site)]),
            None => words.phrase(trusts, "report.trustsFile", &[]),
        }
    }
}

fn checks(parent: &mut Element, report: &Report, words: &Words) {
    let mut checks = parent.child("div.checks");
    let mut list = checks.child("dl.findings");
    for (name, finding) in report.findings().named() {
        check(&mut list, name, finding, words);
    }
    drop(list);
    words.phrase(&mut checks.child("p.note"), "report.checkedAt", &[("checkedAt", &report.checked_at().to_string())]);
}

fn check(list: &mut Element, name: &str, finding: &Finding, words: &Words) {
    let keyed = Keyed::from(finding);
    let outcome = name_of(&finding.outcome);
    let mut row = list
        .child("div.finding")
        .attribute("data-check", name)
        .attribute("data-outcome", &outcome)
        .attribute("data-key", &keyed.key);
    row.child("dt").text(words.text(&format!("check.{name}")));
    row.child("dd.outcome").text(words.text(&format!("outcome.{outcome}")));
    keyed.phrase(row.child("dd"), words);
    cause(&mut row, "dd.cause", finding);
}

/// The document from the bytes that were checked, between who signed it and what that does not prove.
fn shown_document(parent: &mut Element, shown: Shown, report: &Report, words: &Words) {
    let whole = &mut parent.child("div.shown");
    signature(whole, shown, report, words);
    match shown {
        Shown::Verified(verified) => document::verified(whole, verified, words),
        Shown::Unconfirmed(signed) => document::unconfirmed(whole, signed, words),
    }
    not_proved(whole, words);
}

fn signature(parent: &mut Element, shown: Shown, report: &Report, words: &Words) {
    let title = match shown {
        Shown::Verified(_) => "report.verified",
        Shown::Unconfirmed(_) if report.conclusion() == Conclusion::Closed => "report.closed",
        Shown::Unconfirmed(_) => "report.unconfirmed",
    };
    let signature = &mut parent.child("div.signature");
    signature.child("p.kicker").text(words.text(title));

    let signed = shown.signed();
    let is_trusted = report.findings().signer.outcome == Outcome::Ok;
    words.phrase(
        &mut signature.child("p"),
        if is_trusted { "report.signedBy" } else { "report.claimsSigner" },
        &[
            ("origin", &signed.statement.origin),
            ("publishedAt", &signed.statement.published_at.to_string()),
            ("key", &signed.keyid.hex()[..16]),
        ],
    );
    for finding in report.dating().iter().filter(|it| !is_warning(it)) {
        dated(signature, finding, words);
        cause(signature, "p.cause", finding);
    }
}

fn dated(parent: &mut Element, finding: &Finding, words: &Words) {
    let keyed = Keyed::from(finding);
    keyed.phrase(parent.child("p").attribute("data-dating", &keyed.key), words);
}

/// Any technical cause, which is always in English.
fn cause(parent: &mut Element, name: &'static str, finding: &Finding) {
    if let Some(cause) = &finding.cause {
        parent.child(name).attribute("lang", "en").text(cause);
    }
}

/// Whether a finding about the date is shown by the headline, where nobody misses it.
fn is_warning(finding: &Finding) -> bool {
    matches!(finding.found, Found::DatedEarlier { .. } | Found::DatedLater { .. })
}

fn next_step<'a>(report: &Report, words: &'a Words) -> &'a str {
    let own = words.find(&format!("next.{}", Keyed::from(report.reason()).key));
    own.unwrap_or_else(|| words.text(&format!("next.{}", name_of(&report.conclusion()))))
}

/// A finding as its key and values.
#[derive(Deserialize)]
struct Keyed {
    key: String,
    #[serde(default)]
    values: BTreeMap<String, String>,
}

impl From<&Finding> for Keyed {
    fn from(finding: &Finding) -> Self {
        serde_json::from_value(json::to_value(&finding.found)).expect("a finding's values are texts")
    }
}

impl Keyed {
    fn phrase(&self, mut element: Element, words: &Words) {
        self.with(|key, values| words.phrase(&mut element, key, values));
    }

    /// Words it, given the key of its text and its values.
    fn with<T>(&self, word: impl FnOnce(&str, &[(&str, &str)]) -> T) -> T {
        let values: Vec<_> = self.values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        word(&format!("finding.{}", self.key), &values)
    }
}
