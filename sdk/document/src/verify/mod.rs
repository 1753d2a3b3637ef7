//! The five checks of a bundle.

mod report;

use std::sync::Arc;

pub use report::{Code, Finding, Outcome, Provenance, Report};

use crate::tlog::Proof;
use crate::{
    Artifacts, Bundle, Calculation, Checks, Digest, Document, Instant, Invalid, KeyState, Response, State, Statement,
    Status, TrustFile, key_id,
};

/// What the verifier brings to a bundle.
pub struct Verifier<'a> {
    pub trust: Option<&'a TrustFile>,
    pub now: Instant,
    /// What the publisher's site said, when the bundle came from there.
    pub site: Option<SiteReply<'a>>,
    /// Plugins and package files that the verifier holds already.
    pub with: &'a Artifacts,
    /// The name and hash of each plugin and package that the verifier's release bundles.
    pub bundled: &'a [(String, Digest)],
    pub replay: &'a dyn Replay,
}

/// A reply of `/a/{public_id}/status?nonce={nonce}`.
#[derive(Clone, Copy)]
pub struct SiteReply<'a> {
    pub public_id: &'a str,
    pub nonce: &'a str,
    pub status: &'a [u8],
}

/// Runs a calculation again, in a sandbox.
pub trait Replay {
    /// `packages` holds the files of each of the calculation's packages. The names and versions that plugin and
    /// packages give themselves must be the pinned ones.
    fn replay(
        &self,
        calculation: &Calculation,
        plugin: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Response, NoReplay>;
}

/// The files of one package, by path.
pub type PackageFiles = std::collections::BTreeMap<String, Arc<[u8]>>;

pub enum NoReplay {
    /// The run reached one of this verifier's limits, which says nothing about the document.
    Limit(String),
    /// The pinned code does not answer this request, so the document cannot have come from it.
    Contradiction(String),
}

pub fn verify(bundle: &Bundle, verifier: &Verifier) -> Report {
    let (statement, document) = match open(bundle) {
        Ok(opened) => opened,
        Err(problem) => return Report::broken(problem),
    };
    let mut report = Report {
        intact: Finding::new(Outcome::Ok, format!("the signature covers answer.json ({})", statement.document)),
        signer: signer(bundle, &statement, verifier),
        logged: logged(bundle, &statement),
        re_executed: re_executed(bundle, &document, verifier),
        standing: standing(&statement, verifier),
        code: code(&document, verifier.bundled),
        document: None,
    };
    report.document = (report.exit_code() != 1).then_some(document);
    report
}

/// The report on an address whose site no longer serves the bundle.
pub fn verify_closed(site: SiteReply, trust: &TrustFile) -> Report {
    let standing = match site.open(trust) {
        Ok(status) if status.state == State::Published => {
            Finding::new(Outcome::Failed, "the site says that it stands, and withholds it")
        }
        Ok(status) => closed(&status),
        Err(finding) => finding,
    };
    Report { standing, ..Report::unchecked("not checked: the site no longer serves the document") }
}

fn open(bundle: &Bundle) -> Result<(Statement, Document), Invalid> {
    let payload = bundle.envelope.open(Statement::PAYLOAD_TYPE, &bundle.key);
    let statement = payload.and_then(|bytes| Statement::parse(&bytes));
    let statement = statement.map_err(|problem| Invalid::in_part("envelope.json", problem))?;
    if Digest::of(&bundle.answer) != statement.document {
        return Err(Invalid::new("answer.json is not the document that was signed"));
    }
    let document = Document::parse(&bundle.answer)?;
    for calculation in &document.content.calculations {
        if let Some(checks) = differing(calculation, &calculation.response()) {
            return Err(Invalid::new(format!("calculation {:?} does not match its own {checks}", calculation.id)));
        }
    }
    Ok((statement, document))
}

fn differing(calculation: &Calculation, response: &Response) -> Option<String> {
    let claimed = (calculation.checks, calculation.response_hash);
    let differences = Checks::differences(claimed, calculation.hashes_with(response));
    let names: Vec<_> = differences.iter().map(|difference| difference.check).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

fn signer(bundle: &Bundle, statement: &Statement, verifier: &Verifier) -> Finding {
    if verifier.site.is_some_and(|site| Digest::of(site.public_id) != statement.public_id_hash) {
        return Finding::new(Outcome::Failed, "the statement was signed for another address");
    }
    let id = key_id(&bundle.key);
    let (key, origin) = (&id.hex()[..16], &statement.origin);
    let untrusted = |why: &str| Finding::new(Outcome::Unknown, format!("not trusted: key {key} of {origin:?} {why}"));
    let Some(trust) = verifier.trust else {
        return untrusted("comes from the bundle itself, and no trust file was given");
    };
    match trust.key(id) {
        None => untrusted("is not among the trusted keys"),
        Some(known) if known.origin != *origin => Finding::new(
            Outcome::Failed,
            format!("the statement names {origin:?}, and its key signs for {:?}", known.origin),
        ),
        Some(known) => match known.state {
            KeyState::Compromised => untrusted("is marked compromised, so anyone may have made this signature"),
            KeyState::Retired => Finding::new(Outcome::Ok, format!("{origin}, with the retired key {key}")),
            KeyState::Active => Finding::new(Outcome::Ok, format!("{origin}, with key {key}")),
        },
    }
}

fn logged(bundle: &Bundle, statement: &Statement) -> Finding {
    let checked = Proof::parse(&bundle.proof)
        .and_then(|proof| Ok((proof.index, proof.check(&statement.leaf(), &statement.origin, &bundle.key)?.size)));
    match checked {
        Ok((index, size)) => Finding::new(Outcome::Ok, format!("entry {index} of the signer's log, at size {size}")),
        Err(problem) => Finding::new(Outcome::Failed, problem.0),
    }
}

fn re_executed(bundle: &Bundle, document: &Document, verifier: &Verifier) -> Finding {
    let find = |digest| bundle.artifacts.get(digest).or_else(|| verifier.with.get(digest));
    let mut unknown = None;
    for calculation in &document.content.calculations {
        let id = &calculation.id;
        let replayed = gather(calculation, find).map_err(NoReplay::Limit);
        match replayed.and_then(|(plugin, packages)| verifier.replay.replay(calculation, &plugin, packages)) {
            Ok(response) => {
                if let Some(checks) = differing(calculation, &response) {
                    return Finding::new(Outcome::Failed, format!("calculation {id:?} gives another {checks}"));
                }
            }
            Err(NoReplay::Contradiction(why)) => {
                return Finding::new(Outcome::Failed, format!("calculation {id:?}: {why}"));
            }
            Err(NoReplay::Limit(why)) => {
                unknown = unknown.or(Some(format!("calculation {id:?} could not be run: {why}")))
            }
        }
    }
    match (unknown, document.content.calculations.len()) {
        (Some(why), _) => Finding::new(Outcome::Unknown, why),
        (None, 1) => Finding::new(Outcome::Ok, "the calculation gave the same result, answer and view"),
        (None, count) => {
            Finding::new(Outcome::Ok, format!("all {count} calculations gave the same result, answer and view"))
        }
    }
}

fn gather(
    calculation: &Calculation,
    find: impl Fn(Digest) -> Option<Arc<[u8]>>,
) -> Result<(Arc<[u8]>, Vec<PackageFiles>), String> {
    let missing =
        |kind, name, version| format!("the bundle does not carry the {kind} {name}@{version}; give it with --with");
    let plugin = &calculation.plugin;
    let wasm = find(plugin.hash).ok_or_else(|| missing("plugin", &plugin.name, &plugin.version))?;
    let packages = calculation.packages.iter().map(|package| {
        let files = package.files.0.iter().map(|(path, &digest)| Some((path.clone(), find(digest)?)));
        files.collect::<Option<_>>().ok_or_else(|| missing("package", &package.name, &package.version))
    });
    Ok((wasm, packages.collect::<Result<_, _>>()?))
}

fn standing(statement: &Statement, verifier: &Verifier) -> Finding {
    let status = verifier.site.zip(verifier.trust).map(|(site, trust)| site.open(trust));
    let expiry = statement.expires_at.map_or("it has no expiry".to_owned(), |time| format!("it expires at {time}"));
    match (status, statement.expires_at) {
        (Some(Err(finding)), _) if finding.outcome == Outcome::Failed => finding,
        (Some(Ok(status)), _) if status.statement != statement.digest() => {
            Finding::new(Outcome::Failed, "the site's status is about another statement")
        }
        (Some(Ok(status)), _) if status.state != State::Published => closed(&status),
        (_, Some(time)) if time <= verifier.now => Finding::new(Outcome::Closed, format!("expired at {time}")),
        (Some(Ok(status)), _) => {
            Finding::new(Outcome::Ok, format!("not revoked as of {}; {expiry}", status.checked_at))
        }
        (Some(Err(finding)), _) => finding,
        (None, _) => Finding::new(Outcome::Unknown, format!("revocation is unknown without asking the site; {expiry}")),
    }
}

impl SiteReply<'_> {
    fn open(self, trust: &TrustFile) -> Result<Status, Finding> {
        match Status::open(self.status, self.public_id, self.nonce, trust) {
            Ok(Some(status)) => Ok(status),
            Ok(None) => {
                Err(Finding::new(Outcome::Unknown, "revocation is unknown: no trusted key signed the site's status"))
            }
            Err(problem) => Err(Finding::new(Outcome::Failed, format!("the site's status: {problem}"))),
        }
    }
}

fn closed(status: &Status) -> Finding {
    let word = if status.state == State::Revoked { "revoked" } else { "expired" };
    let time = status.closed_at.or(status.expires_at).unwrap_or(status.checked_at);
    let reason = status.reason.as_ref().map(|reason| format!(" by the operator ({reason})")).unwrap_or_default();
    let proven = if status.proof.is_some() { ", as the log proves" } else { "" };
    Finding::new(Outcome::Closed, format!("{word} at {time}{reason}{proven}"))
}

fn code(document: &Document, bundled: &[(String, Digest)]) -> Vec<Code> {
    let mut found = Vec::new();
    for calculation in &document.content.calculations {
        let plugin = &calculation.plugin;
        let packages = calculation.packages.iter().map(|it| ("package", &it.name, &it.version, it.files.digest()));
        for (kind, name, version, hash) in
            [("plugin", &plugin.name, &plugin.version, plugin.hash)].into_iter().chain(packages)
        {
            let provenance = Provenance::of(name, hash, bundled);
            let code = Code { kind, name: name.clone(), version: version.clone(), hash, provenance };
            if !found.contains(&code) {
                found.push(code);
            }
        }
    }
    found
}
