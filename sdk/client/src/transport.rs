//! HTTP to one site.

use std::time::Duration;

use answerd_api::{Code, Effect, Error, Result};
use answerd_document::is_loopback;
use reqwest::header::LOCATION;
use reqwest::{RequestBuilder, Response, StatusCode};
use url::{Position, Url};

/// Plain HTTP is for loopback alone, and no redirect is followed, so a secret goes nowhere else.
#[derive(Clone)]
pub struct Transport {
    pub agent: reqwest::Client,
    /// Without a last slash.
    pub base: String,
    /// The same, as a message may have it.
    shown: String,
}

impl Transport {
    pub fn new(address: &str) -> Result<Self> {
        let unusable = |problem: &str| Error::new(Code::ServiceConfig, problem);
        let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| unusable("the address must be an http:// or https:// URL"))?;
        require_private(&url).map_err(unusable)?;
        let is_local = url.host_str().is_some_and(is_loopback);

        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(600));
        if is_local {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Without TLS there is no need to read the system's certificates, or to have any.
            builder = builder.tls_certs_only([]);
        }
        let agent = builder.build().map_err(|error| unusable(&root_cause(error)))?;
        let base = url[..Position::AfterPath].trim_end_matches('/').to_owned();
        Ok(Self { agent, base, shown: without_credentials(&url).trim_end_matches('/').to_owned() })
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.agent.get(format!("{}{path}", self.base))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.agent.post(format!("{}{path}", self.base))
    }

    /// Sends a request that changes nothing.
    pub async fn read(&self, request: RequestBuilder, limit: u64) -> Result<Vec<u8>> {
        self.send(request, limit).await.map_err(|error| error.with(|details| details.effect = Effect::None))
    }

    /// Gives the body of a reply with the status 200. Any other is an error: the daemon's own, if the body holds one.
    pub async fn send(&self, request: RequestBuilder, limit: u64) -> Result<Vec<u8>> {
        let mut response = request.send().await.map_err(|error| self.unavailable(error))?;
        if let Some(target) = redirect_of(&response) {
            return Err(bad_reply(&format!("it redirects to {target}; if you trust that site, repeat this there")));
        }

        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unavailable(error))? {
            if (body.len() + chunk.len()) as u64 > limit {
                return Err(bad_reply(&format!("it is over the limit of {limit} bytes")));
            }
            body.extend_from_slice(&chunk);
        }

        if response.status() == StatusCode::OK {
            return Ok(body);
        }
        let status = response.status().as_u16();
        Err(serde_json::from_slice(&body).unwrap_or_else(|_| bad_reply(&format!("it has the HTTP status {status}"))))
    }

    fn unavailable(&self, error: reqwest::Error) -> Error {
        let was_sent = !error.is_connect() && !error.is_builder();
        let message = format!("no answer from {}: {}", self.shown, root_cause(error));
        let error = Error::new(Code::AnswersUnavailable, message).with(|details| details.retryable = true);
        if was_sent { error.of_unknown_effect() } else { error }
    }
}

/// Where a reply redirects to, without any query.
pub fn redirect_of(response: &Response) -> Option<String> {
    if !response.status().is_redirection() {
        return None;
    }
    let location = response.headers().get(LOCATION)?.to_str().ok()?;
    let target = response.url().join(location).ok()?;
    Some(without_credentials(&target))
}

/// Up to the end of its path.
fn without_credentials(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

/// The innermost message, without the URL, which may be a capability.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause.to_string()
}

/// The error for a reply that cannot be used. Something answered, so the request may have had its effect.
pub fn bad_reply(problem: &str) -> Error {
    Error::new(Code::AnswersBadResponse, format!("the reply is not an answerd's: {problem}")).of_unknown_effect()
}

/// Refuses plain HTTP to any host but this machine.
pub fn require_private(url: &Url) -> Result<(), &'static str> {
    if url.scheme() == "http" && !url.host_str().is_some_and(is_loopback) {
        return Err("https_required: an address that is not loopback must be https://");
    }
    Ok(())
}
