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
    // The site's status has the expiry of any renewal.
    let expires_at = match finding.found {
        Found::Stands { .. } => None,
        Found::StandsUntil { expires_at, .. } => Some(expires_at),
        _ => statement.expires_at,
    };
    match expires_at {
        Some(closed_at) if closed_at <= verifier.now && finding.outcome != Outcome::Closed => {
            Found::Expired { closed_at }.into()
        }
        _ => finding,
    }
}

/// The standing of an address whose site no longer serves the bundle.
pub fn of_closed_page(public_id_hash: Digest, keys: &Keys) -> Finding {
    match keys {
        Keys::Offline(_) => Found::NotChecked.into(),
        Keys::Unread { trouble, .. } => trouble.clone(),
        Keys::Served { site, trusted, .. } => match site.status(public_id_hash, trusted) {
            Ok(status) => closure(&status, site).unwrap_or(Found::Withheld).into(),
            Err(trouble) => trouble,
        },
    }
}

fn ask(statement: &Statement, keyid: Digest, keys: &Keys) -> Result<Finding, Finding> {
    let (site, served, trusted) = match keys {
        Keys::Offline(_) => {
            let until = |expires_at| Found::NotAskedUntil { expires_at };
            return Ok(statement.expires_at.map_or(Found::NotAsked, until).into());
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
    if !status.is_about(statement) {
        return Err(Found::StatusWrong.because("it is about another statement"));
    }
    let checked_at = status.checked_at;
    let expires_at = if status.statement == statement.digest() { statement.expires_at } else { status.expires_at };
    let stands =
        expires_at.map_or(Found::Stands { checked_at }, |expires_at| Found::StandsUntil { checked_at, expires_at });
    Ok(closure(&status, site).unwrap_or(stands).into())
}

/// `None` while it stands.
fn closure(status: &Status, site: &Site) -> Option<Found> {
    let closed_at = status.closed_at.unwrap_or(status.checked_at);
    Some(match status.state {
        State::Published => return None,
        State::Expired => Found::Expired { closed_at: status.expires_at.unwrap_or(closed_at) },
        State::Revoked => match status.reason.clone() {
            None => Found::Revoked { closed_at },
            Some(reason) => Found::TakenDown { closed_at, reason },
        },
        State::Superseded => match &status.superseded_by {
            None => Found::Superseded { closed_at },
            Some(id) => Found::SupersededBy { closed_at, url: format!("{}/a/{id}", site.base) },
        },
    })
}
