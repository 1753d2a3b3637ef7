//! Reading a site's public routes for a verifier.

use answerd_document::verify::{Reply, Site, Web};
use reqwest::StatusCode;
use tokio::time::{Instant, timeout_at};

use super::{Client, redirect_of, wait};

impl Web for Client {
    fn get(&self, url: &str, limit: u64) -> Reply {
        wait(read(self.agent.get(url), limit)).unwrap_or_else(|trouble| trouble)
    }
}

async fn read(request: reqwest::RequestBuilder, limit: u64) -> Result<Reply, Reply> {
    let mut deadline = Instant::now() + Site::PATIENCE;
    let mut response = by(deadline, request.send()).await?;
    if response.status() != StatusCode::OK {
        return Ok(redirect_of(&response).map_or(Reply::Status(response.status().as_u16()), Reply::Redirect));
    }

    let mut bytes = Vec::new();
    while let Some(chunk) = by(deadline, response.chunk()).await? {
        if (bytes.len() + chunk.len()) as u64 > limit {
            return Ok(Reply::OverLimit);
        }
        if bytes.len() % Site::PROGRESS + chunk.len() >= Site::PROGRESS {
            deadline = Instant::now() + Site::PATIENCE;
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Reply::Body(bytes))
}

async fn by<T>(deadline: Instant, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Reply> {
    let outcome = timeout_at(deadline, step).await.map_err(|_| Reply::Silent)?;
    outcome.map_err(|error| Reply::Unreachable(anyhow::Error::from(error.without_url()).root_cause().to_string()))
}
