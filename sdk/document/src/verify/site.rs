//! Asking a publisher's site. Each request is a GET, and no trouble with one is ever held against the document.

use std::io::Cursor;
use std::time::Duration;

use super::{Conclusion, Finding, Found};
use crate::{Bundle, Digest, Status, StatusError, TrustFile};

const MAX_STATUS_BYTES: u64 = 64 << 10;

/// The site that is asked whether an answer stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// Without a last slash.
    pub base: &'a str,
    /// The page's id, if the reader knows it.
    pub public_id: Option<&'a str>,
    /// Fresh and random: up to 64 letters and digits.
    pub nonce: &'a str,
    pub web: &'a dyn Web,
}

/// Makes the requests.
pub trait Web {
    /// Follows no redirect, and gives up once the site takes [`Site::PATIENCE`] over [`Site::PROGRESS`] bytes.
    fn get(&self, url: &str, limit: u64) -> Reply;
}

pub enum Reply {
    /// With the status 200.
    Body(Vec<u8>),
    /// To this address.
    Redirect(String),
    /// Any other status.
    Status(u16),
    OverLimit,
    Silent,
    Unreachable(String),
}

impl Site<'_> {
    pub const PATIENCE: Duration = Duration::from_secs(20);
    pub const PROGRESS: usize = 64 << 10;

    /// The page's bundle, or `None` when the site says that it is closed.
    pub(super) fn bundle(self, public_id: &str, answer_limit: u64) -> Result<Option<Bundle>, Finding> {
        let url = format!("{}/a/{public_id}/download", self.base);
        let zip = match self.web.get(&url, Bundle::MAX_BYTES) {
            Reply::Status(410) => return Ok(None),
            Reply::Status(404) => return Err(self.unknown_address()),
            reply => body_of(reply, &url, Bundle::MAX_BYTES)?,
        };
        match Bundle::read_zip(Cursor::new(zip), answer_limit) {
            Err(finding) if finding.conclusion() == Conclusion::NotBundle => Err(Found::NotAnswerd { url }.into()),
            read => read.map(Some),
        }
    }

    pub(super) fn keys(self) -> Result<TrustFile, Finding> {
        let url = format!("{}/keys", self.base);
        let body = body_of(self.web.get(&url, TrustFile::MAX_BYTES), &url, TrustFile::MAX_BYTES)?;
        TrustFile::parse(&body).map_err(|problem| Found::NotAnswerd { url }.because(problem))
    }

    /// A fresh status that a trusted key signed.
    pub(super) fn status(self, public_id_hash: Digest, trust: &TrustFile) -> Result<Status, Finding> {
        let url = match self.public_id {
            Some(id) => format!("{}/a/{id}/status", self.base),
            None => format!("{}/status/{}", self.base, public_id_hash.hex()),
        };
        let body = match self.web.get(&format!("{url}?nonce={}", self.nonce), MAX_STATUS_BYTES) {
            Reply::Status(404) => return Err(self.unknown_address()),
            reply => body_of(reply, &url, MAX_STATUS_BYTES)?,
        };

        let envelope = Status::envelope_in(&body).map_err(|problem| Found::NotAnswerd { url }.because(problem))?;
        Status::open(&envelope, public_id_hash, self.nonce, trust).map_err(|error| match error {
            StatusError::Untrusted => Found::StatusUntrusted.into(),
            StatusError::Newer(state) => Found::NewerStatus { state }.into(),
            StatusError::Wrong(problem) => Found::StatusWrong.because(problem),
        })
    }

    fn unknown_address(self) -> Finding {
        Found::UnknownAddress { site: self.base.to_owned() }.into()
    }
}

fn body_of(reply: Reply, url: &str, limit: u64) -> Result<Vec<u8>, Finding> {
    let url = url.to_owned();
    Err(match reply {
        Reply::Body(bytes) => return Ok(bytes),
        Reply::Redirect(target) => {
            let target = target.split_once('?').map_or(&*target, |(path, _)| path).to_owned();
            Found::Redirected { url, target }.into()
        }
        Reply::Status(status) => Found::HttpStatus { url, status: status.to_string() }.into(),
        Reply::OverLimit => Found::TooLarge { name: url, limit: limit.to_string() }.into(),
        Reply::Silent => Found::Silent { url, seconds: Site::PATIENCE.as_secs().to_string() }.into(),
        Reply::Unreachable(cause) => Found::Unreachable { url }.because(cause),
    })
}
