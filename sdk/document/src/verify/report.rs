//! What verification found, and the only way to a document that may be shown as verified.

use super::{Conclusion, Finding, Found};
use crate::{Code, Digest, Document, Instant, Statement};

/// Only verifying makes one, and nothing changes it afterwards.
#[derive(Clone, Debug)]
pub struct Report {
    findings: Findings,
    checked_at: Instant,
    opened: Option<Opened>,
}

#[derive(Clone, Debug)]
pub struct Findings {
    /// The signature covers these bytes, and their hashes agree.
    pub intact: Finding,
    /// A trusted key made the signature.
    pub signer: Finding,
    /// The statement is in the publisher's log.
    pub logged: Finding,
    /// Running each calculation again gave the same response.
    pub re_executed: Finding,
    /// It is not revoked, expired or corrected.
    pub standing: Finding,
}

/// What is known once the first check has passed.
#[derive(Clone, Debug)]
pub(super) struct Opened {
    pub signed: Signed,
    pub lookalikes: Vec<Finding>,
    pub dating: Vec<Finding>,
    pub keys_from: Option<String>,
    pub unmatched: Vec<String>,
}

/// A document whose signature holds, by whichever key.
#[derive(Clone, Debug)]
pub struct Signed {
    pub document: Document,
    pub statement: Statement,
    pub keyid: Digest,
    /// For each calculation, its plugin and then its packages.
    pub code: Vec<Vec<Code>>,
}

/// What may be shown of a document.
#[derive(Clone, Copy, Debug)]
pub enum Shown<'a> {
    Verified(Verified<'a>),
    /// It is neither verified nor false, so it is shown only as what the document says.
    Unconfirmed(&'a Signed),
}

/// A document that passed every check. Only a [`Report`] can make one, and renderers show no other as verified.
///
/// ```compile_fail
/// # use answerd_document::verify::{Signed, Verified};
/// fn forge(signed: &Signed) -> Verified<'_> {
///     Verified(signed)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Verified<'a>(&'a Signed);

impl Report {
    /// The report on a bundle that could not be fetched, read or opened.
    pub fn unopened(why: Finding, checked_at: Instant) -> Self {
        Self::new(Findings { intact: why, ..Findings::all(Found::NotChecked) }, checked_at, None)
    }

    pub(super) fn new(findings: Findings, checked_at: Instant, opened: Option<Opened>) -> Self {
        Self { findings, checked_at, opened }
    }

    pub fn conclusion(&self) -> Conclusion {
        // A check that was not made is never a pass.
        self.all_findings().map(Finding::conclusion).min().unwrap_or(Conclusion::Unchecked)
    }

    pub fn exit_code(&self) -> u8 {
        self.conclusion().exit_code()
    }

    /// The finding that decided the conclusion.
    pub fn reason(&self) -> &Finding {
        let conclusion = self.conclusion();
        if conclusion == Conclusion::Stands {
            return &self.findings.standing;
        }

        let tells = |finding: &&Finding| !matches!(finding.found, Found::NotChecked | Found::NotServed);
        let reason = self.all_findings().filter(tells).find(|finding| finding.conclusion() == conclusion);
        reason.unwrap_or(&self.findings.standing)
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn checked_at(&self) -> Instant {
        self.checked_at
    }

    /// What may be shown of the document: nothing, if it is false or could not be opened.
    pub fn shown(&self) -> Option<Shown<'_>> {
        let signed = &self.opened.as_ref()?.signed;
        match self.conclusion() {
            Conclusion::False => None,
            Conclusion::Stands | Conclusion::Genuine => Some(Shown::Verified(Verified(signed))),
            _ => Some(Shown::Unconfirmed(signed)),
        }
    }

    /// Who vouches for its date, or why nobody does.
    pub fn dating(&self) -> &[Finding] {
        self.opened.as_ref().map_or(&[], |opened| &opened.dating)
    }

    /// The site whose keys were trusted, unless the reader brought some.
    pub fn keys_from(&self) -> Option<&str> {
        self.opened.as_ref()?.keys_from.as_deref()
    }

    /// The reader's files that the document does not use.
    pub fn unmatched(&self) -> &[String] {
        self.opened.as_ref().map_or(&[], |opened| &opened.unmatched)
    }

    fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        let lookalikes = self.opened.iter().flat_map(|opened| &opened.lookalikes);
        self.findings.named().into_iter().map(|(_, finding)| finding).chain(lookalikes).chain(self.dating())
    }
}

impl Findings {
    /// Each with its name in JSON.
    pub fn named(&self) -> [(&'static str, &Finding); 5] {
        [
            ("intact", &self.intact),
            ("signer", &self.signer),
            ("logged", &self.logged),
            ("reExecuted", &self.re_executed),
            ("standing", &self.standing),
        ]
    }

    pub(super) fn all(found: Found) -> Self {
        let finding = Finding::from(found);
        Self {
            intact: finding.clone(),
            signer: finding.clone(),
            logged: finding.clone(),
            re_executed: finding.clone(),
            standing: finding,
        }
    }
}

impl<'a> Shown<'a> {
    pub fn signed(self) -> &'a Signed {
        match self {
            Self::Verified(verified) => verified.signed(),
            Self::Unconfirmed(signed) => signed,
        }
    }
}

impl<'a> Verified<'a> {
    pub fn signed(self) -> &'a Signed {
        self.0
    }
}
