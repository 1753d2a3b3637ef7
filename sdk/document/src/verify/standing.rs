//! Whose keys are trusted, and whether a publication still stands.

use super::{Finding, Found, Outcome, Site, Verifier};
use crate::{Digest, State, Statement, Status, TrustFile};

pub enum Keys<'a> {
    /// No site is asked, so there are only the reader's own, if any.
    Offline(Option<&'a TrustFile>),
    /// The site's keys could not be read.
    Unread { own: Option<&'a TrustFile>, trouble: Finding },
    /// `trusted` are the reader's with what the site adds to them, or else the site's.
    Served { site: Site<'a>, served: TrustFile, trusted: TrustFile },
}

impl<'a> Keys<'a> {
    pub fn gather(verifier: &Verifier<'a>) -> Self {
        let Some(site) = verifier.site else { return Self::Offline(verifier.trust) };
        match site.keys() {
            Err(trouble) => Self::Unread { own: verifier.trust, trouble },
            Ok(served) => {
                let mut trusted = verifier.trust.unwrap_or(&served).clone();
                trusted.follow(&served);
                Self::Served { site, served, trusted }
            }
        }
    }

    pub fn trusted(&self) -> Option<&TrustFile> {
        match self {
            Self::Offline(own) | Self::Unread { own, .. } => *own,
            Self::Served { trusted, .. } => Some(trusted),
        }
    }
}

/// The last check. When a site is asked, only its trusted "published" passes.
pub fn check(statement: &Statement, keyid: Digest, keys: &Keys, verifier: &Verifier) -> Finding {
    let finding = ask(statement, keyid, keys).unwrap_or_else(|trouble| trouble);
    match statement.expires_at {
        Some(closed_at) if closed_at <= verifier.now && finding.outcome != Outcome::Closed => {
            Found::Expired { closed_at }.into()
        }
        _ => finding,
    }
}

/// The standing of an address whose site no longer serves the bundle.
pub fn of_closed_page(public_id_hash: Digest, keys: &Keys) -> Finding {
    let status = match keys {
        Keys::Offline(_) => Err(Found::NotChecked.into()),
        Keys::Unread { trouble, .. } => Err(trouble.clone()),
        Keys::Served { site, trusted, .. } => site.status(public_id_hash, trusted),
    };
    status.map_or_else(|trouble| trouble, |status| closure(&status).unwrap_or(Found::Withheld).into())
}

fn ask(statement: &Statement, keyid: Digest, keys: &Keys) -> Result<Finding, Finding> {
    let expires_at = statement.expires_at;
    let (site, served, trusted) = match keys {
        Keys::Offline(_) => {
            return Ok(expires_at.map_or(Found::NotAsked, |expires_at| Found::NotAskedUntil { expires_at }).into());
        }
        Keys::Unread { trouble, .. } => return Err(trouble.clone()),
        Keys::Served { site, served, trusted } => (site, served, trusted),
    };
    match site.public_id {
        Some(id) if Digest::of(id) != statement.public_id_hash => return Err(Found::OtherPage.into()),
        // A site that did not sign it is not told which answer the reader holds.
        None if served.key(keyid).is_none() => return Err(Found::OtherSite { site: site.base.to_owned() }.into()),
        _ => {}
    }

    let status = site.status(statement.public_id_hash, trusted)?;
    if status.statement != statement.digest() {
        return Err(Found::StatusWrong.because("it is about another statement"));
    }
    let checked_at = status.checked_at;
    let stands =
        expires_at.map_or(Found::Stands { checked_at }, |expires_at| Found::StandsUntil { checked_at, expires_at });
    Ok(closure(&status).unwrap_or(stands).into())
}

/// `None` while it is published.
fn closure(status: &Status) -> Option<Found> {
    let closed_at = status.closed_at.unwrap_or(status.checked_at);
    match (status.state, status.reason.clone()) {
        (State::Published, _) => None,
        (State::Expired, _) => Some(Found::Expired { closed_at: status.expires_at.unwrap_or(closed_at) }),
        (State::Revoked, None) => Some(Found::Revoked { closed_at }),
        (State::Revoked, Some(reason)) => Some(Found::TakenDown { closed_at, reason }),
    }
}
