//! Calling a daemon, and reading a site's public routes.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use answerd_document::Digest;
use answerd_storage::cluster::is_loopback;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use crate::error::{Code, Error, Result};
use crate::http::{CONFIRMED, MCP_CALL};
use crate::keys::Secret;

const URL: &str = "LAW_ANSWERS_URL";
const TOKEN: &str = "LAW_ANSWERS_TOKEN";
pub const ADDRESS_FILE: &str = "daemon.url";
pub const ADMIN_TOKEN_FILE: &str = "admin.token";
pub const LONGEST_REPLY: u64 = 32 << 20;

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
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
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(Duration::from_secs(600)))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        let agent = if is_local { config.proxy(None) } else { config }.build().into();
        Ok(Self { agent, base: url[..url::Position::AfterPath].trim_end_matches('/').to_owned(), token })
    }

    pub fn is_in_environment() -> bool {
        variable(URL).is_some()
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
        let token = variable(TOKEN).or_else(|| std::fs::read_to_string(folder.join(ADMIN_TOKEN_FILE)).ok());
        Self::new(&address, token.map(Secret)).map(Some)
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn tool<T: DeserializeOwned>(&self, name: &str, arguments: &Value) -> Result<T> {
        let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
        self.post(&format!("/v1/tools/{name}"), arguments.to_string().as_bytes(), None)
    }

    pub fn mcp_call(&self, name: &str, arguments: Value, confirmed: Option<Digest>) -> Result<Value> {
        let call = json!({"schemaVersion": MCP_CALL, "name": name, "arguments": arguments});
        let mut result: Value = self.post("/internal/mcp/call", call.to_string().as_bytes(), confirmed)?;
        match (result["isError"] == true, result.get_mut("structuredContent").map(Value::take)) {
            (false, Some(reply @ Value::Object(_))) => Ok(reply),
            (_, content) => Err(content
                .and_then(|error| serde_json::from_value(error).ok())
                .unwrap_or_else(|| bad_reply("it is no tool result"))),
        }
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &[u8], confirmed: Option<Digest>) -> Result<T> {
        let mut request = self.agent.post(format!("{}{path}", self.base)).content_type("application/json");
        let headers = [
            self.authorization().map(|value| ("authorization", value)),
            confirmed.map(|terms| (CONFIRMED, terms.to_string())),
        ];
        for (name, value) in headers.into_iter().flatten() {
            request = request.header(name, value);
        }
        let (status, bytes) = self.finish(request.send(body), LONGEST_REPLY, true)?;
        match status {
            200 => serde_json::from_slice(&bytes)
                .map_err(|_| bad_reply("it is not the JSON that was expected").of_unknown_effect()),
            _ => Err(error_in(status, &bytes).unwrap_or_else(|error| error.of_unknown_effect())),
        }
    }

    /// Gives the status and the body.
    pub fn get(&self, path: &str, limit: u64) -> Result<(u16, Vec<u8>)> {
        let request = self.agent.get(format!("{}{path}", self.base));
        let request =
            self.authorization().into_iter().fold(request, |request, value| request.header("authorization", value));
        self.finish(request.call(), limit, false)
    }

    /// Any status but 200 is an error.
    pub fn fetch(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        match self.get(path, limit)? {
            (200, bytes) => Ok(bytes),
            (status, bytes) => Err(error_in(status, &bytes).unwrap_or_else(|error| error)),
        }
    }

    fn authorization(&self) -> Option<String> {
        self.token.as_ref().map(|token| format!("Bearer {}", token.0.trim()))
    }

    fn finish(
        &self,
        sent: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
        limit: u64,
        writes: bool,
    ) -> Result<(u16, Vec<u8>)> {
        let read = sent.and_then(|mut response| {
            Ok((response.status().as_u16(), response.body_mut().with_config().limit(limit + 1).read_to_vec()?))
        });
        read.map_err(|error| {
            let never_sent = matches!(&error, ureq::Error::Io(io) if io.kind() == std::io::ErrorKind::ConnectionRefused)
                || matches!(error, ureq::Error::HostNotFound);
            let error = match error {
                ureq::Error::BodyExceedsLimit(_) => bad_reply(&format!("it is over the limit of {limit} bytes")),
                other => Error::new(Code::AnswersUnavailable, format!("no answer from {}: {other}", self.base))
                    .with(|details| details.retryable = true),
            };
            if writes && !never_sent { error.of_unknown_effect() } else { error }
        })
    }
}

/// The daemon's own error, or else one that says that the reply held none.
pub fn error_in(status: u16, body: &[u8]) -> Result<Error> {
    serde_json::from_slice(body).map_err(|_| bad_reply(&format!("it has the HTTP status {status}")))
}

pub fn bad_reply(problem: &str) -> Error {
    Error::new(Code::AnswersBadResponse, format!("the reply is not an answerd's: {problem}"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
