//! Fetching code that somebody else has published.

use std::time::Duration;

use answerd_api::{Code, Error, Result};
use answerd_document::{Bundle, Digest, is_loopback};
use url::Url;

use crate::transport::{Transport, root_cause};

/// Gives only the bytes with this hash, so it may follow redirects, and use plain HTTP.
pub async fn download_file(url: &Url, hash: Digest, limit: u64) -> Result<Vec<u8>> {
    let failed = |cause: String| Error::new(Code::AnswersUnavailable, format!("it could not be downloaded: {cause}"));
    let unreachable = |error| failed(root_cause(error));
    let mut agent = reqwest::Client::builder().read_timeout(Duration::from_secs(30));
    if url.host_str().is_some_and(is_loopback) {
        agent = agent.no_proxy();
    }

    let mut response = agent.build().map_err(unreachable)?.get(url.clone()).send().await.map_err(unreachable)?;
    if !response.status().is_success() {
        return Err(failed(format!("the site answers {}", response.status())));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        if (bytes.len() + chunk.len()) as u64 > limit {
            return Err(Error::too_large("the download", limit));
        }
        bytes.extend_from_slice(&chunk);
    }

    match Digest::of(&bytes) {
        found if found == hash => Ok(bytes),
        found => Err(Error::invalid(format!("its SHA-256 is {}, and not the one that you gave", found.hex()))),
    }
}

/// The zip of a page's bundle, unchecked.
pub async fn download_bundle(site: &str, public_id: &str) -> Result<Vec<u8>> {
    let transport = Transport::new(site)?;
    transport.read(transport.get(&format!("/a/{public_id}/download")), Bundle::MAX_BYTES).await
}
