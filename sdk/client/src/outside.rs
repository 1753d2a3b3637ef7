//! Posting to a service that vouches for checkpoints. Nothing sent is secret and each reply is signed, so HTTP will do.

use std::time::Duration;

use answerd_document::is_loopback;
use reqwest::header::CONTENT_TYPE;
use url::Url;

use crate::transport::root_cause;

const PATIENCE: Duration = Duration::from_secs(5);
/// As much as a bundle may carry of it.
const LONGEST_REPLY: usize = 64 << 10;

/// Why a service gave nothing usable. It names no address, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Trouble(pub String);

pub struct Service {
    agent: reqwest::Client,
    url: Url,
}

impl Service {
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
        Ok(Self { agent: agent.build()?, url })
    }

    /// Gives the reply's status and body.
    pub async fn post(&self, content_type: &str, body: Vec<u8>) -> Result<(u16, Vec<u8>), Trouble> {
        let mut response =
            self.agent.post(self.url.clone()).header(CONTENT_TYPE, content_type).body(body).send().await?;
        let mut reply = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            reply.extend_from_slice(&chunk);
            if reply.len() > LONGEST_REPLY {
                return Err(Trouble(format!("its reply is over {LONGEST_REPLY} bytes")));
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
