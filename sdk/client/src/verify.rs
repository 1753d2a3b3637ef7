//! Verifying a page at its address, or a bundle with the help of its publisher's site.

use std::time::SystemTime;

use answerd_api::{Code, Error, Result, random};
use answerd_document::tlog::Policy;
use answerd_document::verify::{self, Replay, Reply, Report, Site, Vouchers, Web};
use answerd_document::{Address, Artifacts, Bundle, Instant, TrustFile, released};
use reqwest::StatusCode;
use tokio::runtime::Runtime;
use tokio::time::{Instant as Deadline, timeout_at};

use crate::timestamp::Roots;
use crate::transport::{Transport, redirect_of, root_cause};

/// What a reader brings to a check. Checking blocks, so async code calls it through `spawn_blocking`.
///
/// An error means that the address is unusable. All else, trouble with the site too, is in the report.
pub struct Verifier<'a> {
    /// The reader's own keys. Without them, the site's are trusted.
    pub trust: Option<TrustFile>,
    /// The witnesses that must have cosigned it.
    pub policy: Option<Policy>,
    /// With them, it must have a timestamp that one of them vouches for.
    pub timestamp_roots: Option<Roots>,
    /// Plugins and package files that a bundle may not carry.
    pub with: Artifacts,
    /// The largest `answer.json` to read, in bytes.
    pub answer_limit: u64,
    /// The reader's clock.
    pub clock: fn() -> Instant,
    pub sandbox: &'a dyn Replay,
}

impl<'a> Verifier<'a> {
    pub fn new(sandbox: &'a dyn Replay) -> Self {
        let clock = || SystemTime::now().into();
        Self {
            trust: None,
            policy: None,
            timestamp_roots: None,
            with: Artifacts::default(),
            answer_limit: Bundle::ANSWER_LIMIT,
            clock,
            sandbox,
        }
    }

    /// Downloads a page's bundle, and verifies it. The address may be as people paste it.
    pub fn verify_url(&self, address: &str) -> Result<Report> {
        let Ok(Address { site: Some(site), public_id: Some(public_id) }) = Address::read(address) else {
            return Err(Error::invalid("give a page's whole address, with the name of its site"));
        };
        let visit = Visit::new(&site)?;
        Ok(verify::verify_page(visit.site(None), &public_id, &self.checks(None), self.answer_limit))
    }

    /// Verifies a bundle with no connection, so the report cannot say whether it still stands.
    pub fn verify_bundle(&self, bundle: &Bundle) -> Report {
        verify::verify(bundle, &self.checks(None))
    }

    /// Verifies a bundle, and asks whether it stands at the address of its page or of its publisher's site.
    pub fn verify_bundle_at(&self, bundle: &Bundle, address: &str) -> Result<Report> {
        let Ok(Address { site: Some(site), public_id }) = Address::read(address) else {
            return Err(Error::invalid("give the whole address, with the name of its site"));
        };
        let visit = Visit::new(&site)?;
        Ok(verify::verify(bundle, &self.checks(Some(visit.site(public_id.as_deref())))))
    }

    fn checks<'b>(&'b self, site: Option<Site<'b>>) -> verify::Verifier<'b> {
        verify::Verifier {
            trust: self.trust.as_ref(),
            vouchers: Vouchers {
                policy: self.policy.as_ref(),
                timestamps: self.timestamp_roots.as_ref().map(|roots| roots as _),
            },
            now: (self.clock)(),
            site,
            with: &self.with,
            bundled: released(),
            replay: self.sandbox,
        }
    }
}

/// The requests of one check.
struct Visit {
    transport: Transport,
    nonce: String,
    /// It is `None` only while the visit is dropped.
    runtime: Option<Runtime>,
}

impl Visit {
    fn new(site: &str) -> Result<Self> {
        let transport = Transport::new(site)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::new(Code::AnswersUnavailable, error.to_string()))?;
        Ok(Self { transport, nonce: hex::encode(random::<16>()), runtime: Some(runtime) })
    }

    fn site<'a>(&'a self, public_id: Option<&'a str>) -> Site<'a> {
        Site { base: &self.transport.base, public_id, nonce: &self.nonce, web: self }
    }

    /// Reads a body. The error is the reply that ended the reading early.
    async fn read(&self, url: &str, limit: u64) -> Result<Reply, Reply> {
        let mut deadline = Deadline::now() + Site::PATIENCE;
        let mut response = by(deadline, self.transport.agent.get(url).send()).await?;
        if let Some(target) = redirect_of(&response) {
            return Err(Reply::Redirect(target));
        }
        if response.status() != StatusCode::OK {
            return Err(Reply::Status(response.status().as_u16()));
        }

        let mut body = Vec::new();
        while let Some(chunk) = by(deadline, response.chunk()).await? {
            if (body.len() + chunk.len()) as u64 > limit {
                return Err(Reply::OverLimit);
            }
            if body.len() % Site::PROGRESS + chunk.len() >= Site::PROGRESS {
                deadline = Deadline::now() + Site::PATIENCE;
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply::Body(body))
    }
}

impl Web for Visit {
    fn get(&self, url: &str, limit: u64) -> Reply {
        let runtime = self.runtime.as_ref().expect("it is not dropped");
        runtime.block_on(self.read(url, limit)).unwrap_or_else(|trouble| trouble)
    }
}

/// A name lookup that hangs must not hold back the report.
impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

async fn by<T>(deadline: Deadline, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Reply> {
    let outcome = timeout_at(deadline, step).await.map_err(|_| Reply::Silent)?;
    outcome.map_err(|error| Reply::Unreachable(root_cause(error)))
}
