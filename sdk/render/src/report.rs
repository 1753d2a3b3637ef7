//! A report as elements and as JSON.

use std::collections::BTreeMap;

use answerd_document::verify::{Conclusion, Finding, Found, Outcome, Report, Shown};
use answerd_document::{Code, Digest, Document, Instant, json};
use serde::{Deserialize, Serialize};

use crate::{Element, Words, document, element, name_of};

/// A longer list of the reader's files ends in a count.
const MOST_NAMED: usize = 10;

/// The conclusion, the five checks, and the document unless it is false.
pub fn whole(report: &Report, words: &Words) -> Element {
    element("div.report")
        .child(conclusion(report, words))
        .child(element("p.kicker").child(words.text("report.checks")))
        .child(checks(report, words))
        .children(report.shown().map(|shown| shown_document(shown, report, words)))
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
pub fn not_proved(words: &Words) -> Element {
    element("div.not-proved")
        .child(element("p.kicker").child(words.text("report.notProvedTitle")))
        .child(element("p").child(words.text("report.notProved")))
}

/// The headline, its reason, and what to do next.
fn conclusion(report: &Report, words: &Words) -> Element {
    let reason = Keyed::from(report.reason()).with(|key, values| words.phrase(key, values));
    let trusts = matches!(report.shown(), Some(Shown::Verified(_))).then(|| match report.keys_from() {
        Some(site) => words.phrase("report.trustsSite", &[("site", site)]),
        None => words.phrase("report.trustsFile", &[]),
    });
    let unmatched = report.unmatched();
    let unmatched = (!unmatched.is_empty()).then(|| {
        let (named, more) = unmatched.split_at(unmatched.len().min(MOST_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" (+{})", more.len()) };
        words.phrase("report.unmatched", &[("names", &(named.join(", ") + &more))])
    });

    element("div.conclusion")
        .attribute("data-conclusion", name_of(&report.conclusion()))
        .child(element("p.headline").child(headline(report, words)))
        .child(element("p").children(reason))
        .children(report.dating().iter().filter(|it| is_warning(it)).map(|it| dated(it, words)))
        .children(unmatched.map(|parts| element("p").children(parts)))
        .child(element("p.next").child(next_step(report, words)))
        .children(trusts.map(|parts| element("p").children(parts)))
}

fn checks(report: &Report, words: &Words) -> Element {
    let row = |(check, finding): (&str, &Finding)| {
        let keyed = Keyed::from(finding);
        let outcome = name_of(&finding.outcome);
        let cause = finding.cause.as_deref().map(|cause| element("dd.cause").attribute("lang", "en").child(cause));
        element("div.finding")
            .attribute("data-check", check)
            .attribute("data-outcome", &outcome)
            .attribute("data-key", &keyed.key)
            .child(element("dt").child(words.text(&format!("check.{check}"))))
            .child(element("dd.outcome").child(words.text(&format!("outcome.{outcome}"))))
            .child(element("dd").children(keyed.with(|key, values| words.phrase(key, values))))
            .children(cause)
    };
    let when = words.phrase("report.checkedAt", &[("checkedAt", &report.checked_at().to_string())]);
    element("div.checks")
        .child(element("dl.findings").children(report.findings().named().map(row)))
        .child(element("p.note").children(when))
}

/// The document from the bytes that were checked, between who signed it and what that does not prove.
fn shown_document(shown: Shown, report: &Report, words: &Words) -> Element {
    let (title, document) = match shown {
        Shown::Verified(verified) => ("report.verified", document::verified(verified, words)),
        Shown::Unconfirmed(signed) => {
            let is_closed = report.conclusion() == Conclusion::Closed;
            (if is_closed { "report.closed" } else { "report.unconfirmed" }, document::unconfirmed(signed, words))
        }
    };

    let signed = shown.signed();
    let is_trusted = report.findings().signer.outcome == Outcome::Ok;
    let signer = words.phrase(
        if is_trusted { "report.signedBy" } else { "report.claimsSigner" },
        &[
            ("origin", &signed.statement.origin),
            ("publishedAt", &signed.statement.published_at.to_string()),
            ("key", &signed.keyid.hex()[..16]),
        ],
    );
    let title = element("p.kicker").child(words.text(title));
    let dating = report.dating().iter().filter(|it| !is_warning(it));
    let cause = |it: &Finding| it.cause.as_deref().map(|cause| element("p.cause").attribute("lang", "en").child(cause));
    let dating = dating.flat_map(|it| [dated(it, words)].into_iter().chain(cause(it)));
    element("div.shown")
        .child(element("div.signature").child(title).child(element("p").children(signer)).children(dating))
        .child(document)
        .child(not_proved(words))
}

fn dated(finding: &Finding, words: &Words) -> Element {
    let keyed = Keyed::from(finding);
    element("p").attribute("data-dating", &keyed.key).children(keyed.with(|key, values| words.phrase(key, values)))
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
    /// Words it, given the key of its text and its values.
    fn with<T>(&self, word: impl FnOnce(&str, &[(&str, &str)]) -> T) -> T {
        let values: Vec<_> = self.values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        word(&format!("finding.{}", self.key), &values)
    }
}
