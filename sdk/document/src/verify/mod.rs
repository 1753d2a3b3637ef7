//! The five checks of a bundle.

mod dating;
mod finding;
mod re_execute;
mod report;
mod site;
mod standing;

pub use dating::{TimestampCheck, Vouchers};
pub use finding::{Conclusion, Finding, Found, Outcome};
pub use re_execute::{NoReplay, PackageFiles, Replay, Replayed};
pub use report::{Findings, Report, Shown, Signed, Verified};
pub use site::{Reply, Site, Web};

use self::report::Opened;
use self::standing::Keys;
use crate::tlog::Proof;
use crate::{
    Artifacts, Bundle, Calculation, Checks, Code, Digest, Document, FormatError, Instant, KeyState, Provenance,
    Released, Response, Statement, TrustFile, key_id,
};

/// What the verifier brings to a bundle.
#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    /// The reader's own keys. Without them, the site's are trusted.
    pub trust: Option<&'a TrustFile>,
    pub vouchers: Vouchers<'a>,
    pub now: Instant,
    /// Whom to ask whether it stands.
    pub site: Option<Site<'a>>,
    /// Plugins and package files that the verifier holds already.
    pub with: &'a Artifacts,
    /// What releases of answerd have bundled: [`released`](crate::released).
    pub bundled: &'a [Released],
    pub replay: &'a dyn Replay,
}

/// Verifies a bundle that the reader holds.
pub fn verify(bundle: &Bundle, verifier: &Verifier) -> Report {
    check(bundle, verifier, None)
}

/// Downloads the bundle of the page `public_id` at `site`, and verifies it. For the limit, see [`Bundle::ANSWER_LIMIT`].
pub fn verify_page(site: Site, public_id: &str, verifier: &Verifier, answer_limit: u64) -> Report {
    let verifier = Verifier { site: Some(Site { public_id: Some(public_id), ..site }), ..*verifier };
    match site.bundle(public_id, answer_limit) {
        Ok(Some(bundle)) => check(&bundle, &verifier, Some(Digest::of(public_id))),
        Ok(None) => {
            let standing = standing::of_closed_page(Digest::of(public_id), &Keys::gather(&verifier));
            Report::new(Findings { standing, ..Findings::all(Found::NotServed) }, verifier.now, None)
        }
        Err(trouble) => Report::unopened(trouble, verifier.now),
    }
}

/// `served_at` is the hash of the public id at which the bundle was downloaded.
fn check(bundle: &Bundle, verifier: &Verifier, served_at: Option<Digest>) -> Report {
    let (statement, document) = match open(bundle) {
        Ok(opened) => opened,
        Err(finding) => return Report::unopened(finding, verifier.now),
    };

    let calculations = &document.content.calculations;
    let keyid = key_id(&bundle.key);
    let keys = Keys::gather(verifier);
    let is_misplaced = served_at.is_some_and(|hash| hash != statement.public_id_hash);
    let (re_executed, asked_as) = re_execute::check(calculations, &bundle.artifacts, verifier);
    let findings = Findings {
        intact: Found::Intact { hash: statement.document }.into(),
        signer: if is_misplaced { Found::OtherAddress.into() } else { signer(&statement, keyid, &keys) },
        logged: logged(bundle, &statement),
        re_executed,
        // Asked last, so that it is as fresh as can be.
        standing: standing::check(&statement, keyid, &keys, verifier),
    };

    let code: Vec<_> =
        calculations.iter().zip(asked_as).map(|(it, name)| Code::of(it, verifier.bundled, name.as_deref())).collect();
    let dating = match Proof::parse(&bundle.proof) {
        Ok(proof) if findings.logged.outcome == Outcome::Ok => {
            dating::check(bundle, &proof, &statement, verifier.vouchers)
        }
        _ => Vec::new(),
    };
    let opened = Opened {
        dating,
        lookalikes: code.iter().flatten().filter_map(|code| lookalike(code, verifier.bundled)).collect(),
        keys_from: verifier.site.filter(|_| verifier.trust.is_none()).map(|site| site.base.to_owned()),
        unmatched: verifier.with.unmatched(&document.content),
        signed: Signed { document, statement, keyid, code },
    };
    Report::new(findings, verifier.now, Some(opened))
}

/// The first check: the signature covers the document, which agrees with its own hashes.
fn open(bundle: &Bundle) -> Result<(Statement, Document), Finding> {
    let unreadable = |name: &str, error| match error {
        FormatError::Newer(version) => {
            Found::NewerFormat { name: name.to_owned(), version: version.to_string() }.into()
        }
        FormatError::Invalid(problem) => Found::malformed(name, problem),
    };
    let payload = bundle.envelope.open(Statement::PAYLOAD_TYPE, &bundle.key).ok_or(Found::BadSignature)?;
    let statement = Statement::parse(&payload).map_err(|error| unreadable("envelope.json", error))?;

    if Digest::of(&bundle.answer) != statement.document {
        return Err(Found::OtherDocument.into());
    }
    let document = Document::parse(&bundle.answer).map_err(|error| unreadable("answer.json", error))?;
    for calculation in &document.content.calculations {
        if let Some(checks) = differing(calculation, &calculation.response()) {
            return Err(Found::Inconsistent { id: calculation.id.clone(), checks }.into());
        }
    }
    Ok((statement, document))
}

/// Names the hashes of a calculation that its request and pins do not give with `response`.
fn differing(calculation: &Calculation, response: &Response) -> Option<String> {
    let claimed = (calculation.checks, calculation.response_hash);
    let differences = Checks::differences(claimed, calculation.hashes_with(response));
    let names: Vec<_> = differences.iter().map(|difference| difference.check).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

fn signer(statement: &Statement, keyid: Digest, keys: &Keys) -> Finding {
    let origin = statement.origin.clone();
    let key = keyid.hex()[..16].to_owned();
    let trusted = match (keys.trusted(), keys) {
        (Some(trusted), _) => trusted,
        (None, Keys::Unread { trouble, .. }) => return trouble.clone(),
        (None, _) => return Found::NoTrust { origin, key }.into(),
    };

    let found = match trusted.key(keyid) {
        None => Found::UnknownKey { origin, key },
        Some(known) if known.origin != origin => Found::OtherOrigin { origin, other: known.origin.clone() },
        Some(known) => match known.state {
            KeyState::Active => Found::Signed { origin, key },
            KeyState::Retired => Found::SignedRetired { origin, key },
            KeyState::Compromised => Found::CompromisedKey { origin, key },
        },
    };
    found.into()
}

fn logged(bundle: &Bundle, statement: &Statement) -> Finding {
    let checked = Proof::parse(&bundle.proof)
        .and_then(|proof| Ok((proof.index, proof.check(&statement.leaf(), &statement.origin, &bundle.key)?.size)));
    match checked {
        Ok((index, size)) => Found::Logged { index: index.to_string(), size: size.to_string() }.into(),
        Err(problem) => Found::NotLogged.because(problem),
    }
}

fn lookalike(code: &Code, released: &[Released]) -> Option<Finding> {
    if code.provenance != Provenance::Lookalike {
        return None;
    }
    let name = format!("{}@{}", code.name, code.version);
    let found = if code.claims_to_be_newer(released) { Found::NewerCode { name } } else { Found::Lookalike { name } };
    Some(found.into())
}
