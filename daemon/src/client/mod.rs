//! Calling a daemon.

mod web;

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use answerd_document::{Address, Digest};
use answerd_storage::cluster::is_loopback;
use reqwest::header::LOCATION;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::error::{Code, Effect, Error, Result};
use crate::http::{CONFIRMED, MCP_CALL};
use crate::keys::Secret;

const URL: &str = "LAW_ANSWERS_URL";
const TOKEN: &str = "LAW_ANSWERS_TOKEN";
pub const ADDRESS_FILE: &str = "daemon.url";
pub const ADMIN_TOKEN_FILE: &str = "admin.token";
pub const LONGEST_REPLY: u64 = 32 << 20;

#[derive(Clone)]
pub struct Client {
    agent: reqwest::Client,
    /// Without a last slash.
    pub base: String,
    token: Option<Secret>,
}

impl Client {
    /// Plain HTTP is for loopback alone, and no redirect is followed, so a token goes nowhere else.
    pub fn new(address: &str, token: Option<Secret>) -> Result<Self> {
        let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| Error::new(Code::ServiceConfig, "the address must be an http:// or https:// URL"))?;
        let is_local = url.host_str().is_some_and(is_loopback);
        if url.scheme() == "http" && !is_local {
            return Err(Error::new(
                Code::ServiceConfig,
                "https_required: an address that is not loopback must be https://",
            ));
        }
        let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let builder = builder.connect_timeout(Duration::from_secs(10)).timeout(Duration::from_secs(600));
        let builder = if is_local { builder.no_proxy() } else { builder };
        // Without TLS there is no need to read the system's certificates, or to have any.
        let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        let agent = builder
            .build()
            .map_err(|error| Error::new(Code::ServiceConfig, format!("{:#}", anyhow::Error::from(error))))?;
        Ok(Self { agent, base: url[..url::Position::AfterPath].trim_end_matches('/').to_owned(), token })
    }

    /// An empty address counts, so that it is an error and does not lead to another daemon.
    pub fn is_in_environment() -> bool {
        std::env::var_os(URL).is_some()
    }

    pub fn from_environment(needs_token: bool) -> Result<Self> {
        match (variable(URL), variable(TOKEN).map(Secret)) {
            (Some(address), token) if token.is_some() || !needs_token => Self::new(&address, token),
            (address, token) => {
                let missing: Vec<_> = [address.is_none().then_some(URL), token.is_none().then_some(TOKEN)]
                    .into_iter()
                    .flatten()
                    .collect();
                Err(Error::new(Code::AnswersUnavailable, format!("this needs a daemon; set {}", missing.join(" and "))))
            }
        }
    }

    /// The daemon that is running on a data folder. It holds a lock on its address, so a stale one is never used.
    pub fn from_data(folder: &Path) -> Result<Option<Self>> {
        let Ok(mut file) = std::fs::File::open(folder.join(ADDRESS_FILE)) else { return Ok(None) };
        let mut address = String::new();
        if file.try_lock_shared().is_ok() || file.read_to_string(&mut address).is_err() {
            return Ok(None);
        }
        // A token in the environment is the one that its owner meant to use.
        let token = match std::env::var_os(TOKEN) {
            Some(_) => Some(variable(TOKEN).ok_or_else(empty_token)?),
            None => std::fs::read_to_string(folder.join(ADMIN_TOKEN_FILE)).ok(),
        };
        Self::new(&address, token.map(Secret)).map(Some)
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn tool<T: DeserializeOwned>(&self, name: &str, arguments: &Value) -> Result<T> {
        let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
        self.post(&format!("/v1/tools/{name}"), arguments.to_string().into())
    }

    /// Dropping it hangs up, which cancels the call in the daemon.
    pub async fn mcp_call(&self, name: &str, arguments: Value, confirmed: Option<Digest>) -> Result<Value> {
        let call = json!({"schemaVersion": MCP_CALL, "name": name, "arguments": arguments});
        let mut result: Value = self.submit("/internal/mcp/call", call.to_string().into(), confirmed).await?;
        let unfit = || bad_reply("it is no tool result").of_unknown_effect();
        match (result["isError"] == true, result.get_mut("structuredContent").map(Value::take)) {
            (false, Some(reply @ Value::Object(_))) => Ok(reply),
            (_, content) => Err(content.and_then(|error| serde_json::from_value(error).ok()).unwrap_or_else(unfit)),
        }
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: Vec<u8>) -> Result<T> {
        wait(self.submit(path, body, None))
    }

    /// Any status but 200 is an error.
    pub fn fetch(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let reply = wait(self.exchange(self.agent.get(format!("{}{path}", self.base)), limit));
        match reply.map_err(|error| error.with(|details| details.effect = Effect::None))? {
            (200, bytes) => Ok(bytes),
            (status, bytes) => Err(error_in(status, &bytes).unwrap_or_else(|error| error)),
        }
    }

    /// Refuses the address of a page that is not this daemon's, so that its revoke secret is not sent here.
    pub fn require_own_page(&self, address: &str) -> Result<()> {
        let site_in = |text: &str| Address::read(text).ok().and_then(|address| address.site);
        let Some(site) = site_in(address).filter(|site| *site != self.base) else { return Ok(()) };

        let api: Value = serde_json::from_slice(&self.fetch("/openapi.json", LONGEST_REPLY)?).unwrap_or_default();
        if api["servers"][0]["url"].as_str().and_then(site_in).is_some_and(|public| public == site) {
            return Ok(());
        }
        let message = format!("that page is not this daemon's, so the secret was not sent; revoke it at {site}/revoke");
        Err(Error::invalid(message).at("publicId"))
    }

    async fn submit<T: DeserializeOwned>(&self, path: &str, body: Vec<u8>, confirmed: Option<Digest>) -> Result<T> {
        let request =
            self.agent.post(format!("{}{path}", self.base)).header("content-type", "application/json").body(body);
        let request =
            confirmed.into_iter().fold(request, |request, terms| request.header(CONFIRMED, terms.to_string()));
        match self.exchange(request, LONGEST_REPLY).await? {
            (200, bytes) => serde_json::from_slice(&bytes)
                .map_err(|_| bad_reply("it is not the JSON that was expected").of_unknown_effect()),
            (status, bytes) => Err(error_in(status, &bytes).unwrap_or_else(Error::of_unknown_effect)),
        }
    }

    async fn exchange(&self, request: reqwest::RequestBuilder, limit: u64) -> Result<(u16, Vec<u8>)> {
        let unavailable = |error: reqwest::Error| {
            let (was_sent, cause) =
                (!error.is_connect() && !error.is_builder(), anyhow::Error::from(error.without_url()));
            let error =
                Error::new(Code::AnswersUnavailable, format!("no answer from {}: {}", self.base, cause.root_cause()))
                    .with(|details| details.retryable = true);
            if was_sent { error.of_unknown_effect() } else { error }
        };
        let request = self.token.iter().fold(request, |request, token| request.bearer_auth(token.0.trim()));
        let (mut response, mut bytes) = (request.send().await.map_err(unavailable)?, Vec::new());
        if let Some(target) = redirect_of(&response) {
            let problem = format!("it redirects to {target}; if you trust that site, repeat this there");
            return Err(bad_reply(&problem).of_unknown_effect());
        }
        while let Some(chunk) = response.chunk().await.map_err(unavailable)? {
            if (bytes.len() + chunk.len()) as u64 > limit {
                return Err(bad_reply(&format!("it is over the limit of {limit} bytes")).of_unknown_effect());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok((response.status().as_u16(), bytes))
    }
}

/// Where it redirects to, without any query.
fn redirect_of(response: &reqwest::Response) -> Option<String> {
    let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    let target = response.url().join(location.to_str().ok()?).ok()?;
    Some(target[..url::Position::AfterPath].to_owned())
}

/// Commands do one thing at a time, so they simply wait.
fn wait<T>(work: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(work))
}

/// The daemon's own error, or else one that says that the reply held none.
fn error_in(status: u16, body: &[u8]) -> Result<Error> {
    serde_json::from_slice(body).map_err(|_| bad_reply(&format!("it has the HTTP status {status}")))
}

fn bad_reply(problem: &str) -> Error {
    Error::new(Code::AnswersBadResponse, format!("the reply is not an answerd's: {problem}"))
}

fn empty_token() -> Error {
    Error::new(Code::AnswersUnavailable, format!("{TOKEN} is empty; give it a token, or unset it to act as admin"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
