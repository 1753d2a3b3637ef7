//! Posting to a service that the operator has named. No redirect is followed.

use std::time::Duration;

use answerd_api::Secret;
use answerd_document::is_loopback;
use reqwest::header::CONTENT_TYPE;
use url::Url;

use crate::transport::{require_private, root_cause};

const PATIENCE: Duration = Duration::from_secs(5);
/// As much as a bundle may carry of a cosignature or a timestamp.
const LONGEST_REPLY: usize = 64 << 10;

/// Why a service gave nothing usable. It names no address, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Trouble(pub String);

pub struct Service {
    agent: reqwest::Client,
    url: Url,
    token: Option<Secret>,
    longest_reply: usize,
}

impl Service {
    /// Allows plain HTTP, so use it only where nothing secret is sent and the reply is signed.
    pub fn new(address: &str) -> Result<Self, Trouble> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Trouble("its address must be an http:// or https:// URL".into()))?;
        let mut agent = reqwest::Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none());
        if url.host_str().is_some_and(is_loopback) {
            agent = agent.no_proxy();
        }
        if url.scheme() == "http" {
            agent = agent.tls_certs_only([]);
        }
        Ok(Self { agent: agent.build()?, url, token: None, longest_reply: LONGEST_REPLY })
    }

    /// Requires HTTPS, unless the service is on this machine.
    pub fn private(address: &str) -> Result<Self, Trouble> {
        let service = Self::new(address)?;
        require_private(&service.url).map_err(|why| Trouble(why.into()))?;
        Ok(service)
    }

    /// Makes the address end in `route`. An address with no path at all gets `base` before it.
    pub fn at(mut self, base: &str, route: &str) -> Self {
        let given = self.url.path().trim_end_matches('/');
        let start = if given.is_empty() { base } else { given.trim_end_matches(route) };
        self.url.set_path(&format!("{start}{route}"));
        self
    }

    pub fn with_token(self, token: Option<Secret>) -> Self {
        Self { token, ..self }
    }

    pub fn taking(self, longest_reply: usize) -> Self {
        Self { longest_reply, ..self }
    }

    /// Gives the reply's status and body.
    pub async fn post(&self, content_type: &str, body: Vec<u8>) -> Result<(u16, Vec<u8>), Trouble> {
        let mut request = self.agent.post(self.url.clone()).header(CONTENT_TYPE, content_type).body(body);
        if let Some(token) = &self.token {
            request = request.bearer_auth(&token.0);
        }

        let mut response = request.send().await?;
        let mut reply = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            reply.extend_from_slice(&chunk);
            if reply.len() > self.longest_reply {
                return Err(Trouble(format!("its reply is over {} bytes", self.longest_reply)));
            }
        }
        Ok((response.status().as_u16(), reply))
    }
}

impl From<reqwest::Error> for Trouble {
    fn from(error: reqwest::Error) -> Self {
        Self(root_cause(error))
    }
}
