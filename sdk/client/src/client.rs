//! Calling a daemon.

use answerd_api::console::{MakeLink, SignInLink};
use answerd_api::operator::{Command, Install, Installed, Operation};
use answerd_api::tools::{Answered, Arguments, Forwarded};
use answerd_api::{Code, Error, Result, Secret};
use answerd_document::{Address, Digest};
use reqwest::RequestBuilder;
use reqwest::header::CONTENT_TYPE;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::transport::{Transport, bad_reply};

const LONGEST_REPLY: u64 = 32 << 20;

/// Calls one daemon. Dropping a call hangs up, which cancels it in the daemon.
#[derive(Clone)]
pub struct Client {
    transport: Transport,
    token: Option<Secret>,
}

impl Client {
    pub const URL_VARIABLE: &str = "LAW_ANSWERS_URL";
    pub const TOKEN_VARIABLE: &str = "LAW_ANSWERS_TOKEN";

    /// `address` must be `https://` unless it is on this machine. Only revoking works without a token.
    pub fn new(address: &str, token: Option<Secret>) -> Result<Self> {
        Ok(Self { transport: Transport::new(address)?, token })
    }

    /// The daemon that `LAW_ANSWERS_URL` and `LAW_ANSWERS_TOKEN` name.
    pub fn from_environment() -> Result<Self> {
        let variable = |name: &str| std::env::var(name).ok();
        let is_empty = |name: &&str| variable(name).is_some_and(|value| value.trim().is_empty());
        if let Some(name) = [Self::URL_VARIABLE, Self::TOKEN_VARIABLE].into_iter().find(is_empty) {
            return Err(Error::new(
                Code::AnswersUnavailable,
                format!("this needs a daemon, but a variable is empty; set {name}"),
            ));
        }

        let missing = match (variable(Self::URL_VARIABLE), variable(Self::TOKEN_VARIABLE)) {
            (Some(address), Some(token)) => return Self::new(&address, Some(Secret(token))),
            (Some(_), None) => Self::TOKEN_VARIABLE,
            (None, Some(_)) => Self::URL_VARIABLE,
            (None, None) => &format!("{} and {}", Self::URL_VARIABLE, Self::TOKEN_VARIABLE),
        };
        Err(Error::new(Code::AnswersUnavailable, format!("this needs a daemon; set {missing}")))
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Asks a producer, such as `law_ask`. The request is in the producer's own schema.
    pub async fn ask(&self, producer: &str, request: &impl Serialize) -> Result<Answered> {
        self.call_by_name(producer, request).await
    }

    /// Calls the built-in tool that takes these arguments.
    pub async fn call<A: Arguments>(&self, arguments: &A) -> Result<A::Reply> {
        self.call_by_name(A::TOOL, arguments).await
    }

    /// Calls any tool, with types of your own.
    pub async fn call_by_name<Reply: DeserializeOwned>(&self, tool: &str, arguments: &impl Serialize) -> Result<Reply> {
        let tool: String = url::form_urlencoded::byte_serialize(tool.as_bytes()).collect();
        self.submit(self.post_json(&format!("/v1/tools/{tool}"), arguments)?).await
    }

    /// Runs one of the operator's commands. It needs the scope `admin`, or for approvals the scope `approve`.
    pub async fn operate<O: Operation>(&self, operation: O) -> Result<O::Reply> {
        let command: Command = operation.into();
        let route = if command.is_about_approval() { "/v1/approvals" } else { "/v1/admin" };
        self.submit(self.post_json(route, &command)?).await
    }

    /// Makes a link that signs one browser in to the console.
    pub async fn sign_in_link(&self, wanted: &MakeLink) -> Result<SignInLink> {
        self.submit(self.post_json("/v1/sign-in-links", wanted)?).await
    }

    /// Installs a plugin's module, or a package as a zip or tar archive. It needs the scope `admin`.
    pub async fn install(&self, install: &Install, bytes: Vec<u8>) -> Result<Installed> {
        self.submit(self.transport.post("/v1/admin/install").query(install).body(bytes)).await
    }

    /// Passes on an MCP client's call, with the terms that its user confirmed. Gives the reply's JSON.
    pub async fn forward(&self, tool: &str, arguments: Value, confirmed: Option<Digest>) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct ToolResult {
            is_error: Option<bool>,
            structured_content: Box<RawValue>,
        }

        let call = Forwarded { schema_version: Forwarded::SCHEMA.to_owned(), name: tool.to_owned(), arguments };
        let mut request = self.post_json("/internal/mcp/call", &call)?;
        if let Some(terms) = confirmed {
            request = request.header(Forwarded::CONFIRMED, terms.to_string());
        }

        let result: ToolResult = self.submit(request).await?;
        let content = result.structured_content.get();
        if result.is_error != Some(true) && content.starts_with('{') {
            return Ok(content.into());
        }
        Err(serde_json::from_str(content).unwrap_or_else(|_| bad_reply("it is no tool result")))
    }

    /// The JSON Schema of a tool's arguments. `None` if the daemon does not offer that tool to this token.
    pub async fn request_schema(&self, tool: &str) -> Result<Option<Value>> {
        let description = self.openapi().await?;
        let pointer = format!("/paths/~1v1~1tools~1{tool}/post/requestBody/content/application~1json/schema/$ref");
        let component = description.pointer(&pointer).and_then(Value::as_str).and_then(|it| it.strip_prefix('#'));
        Ok(component.and_then(|pointer| description.pointer(pointer)).cloned())
    }

    /// Refuses the address of a page that is not this daemon's, so that its revoke secret is not sent here.
    pub async fn require_own_page(&self, address: &str) -> Result<()> {
        let site_in = |text: &str| Address::read(text).ok().and_then(|address| address.site);
        let Some(site) = site_in(address).filter(|site| *site != self.transport.base) else { return Ok(()) };

        let description = self.openapi().await?;
        if description["servers"][0]["url"].as_str().and_then(site_in).is_some_and(|public| public == site) {
            return Ok(());
        }
        let message = format!("that page is not this daemon's, so the secret was not sent; revoke it at {site}/revoke");
        Err(Error::invalid(message).at("publicId"))
    }

    async fn openapi(&self) -> Result<Value> {
        let request = self.with_token(self.transport.get("/openapi.json"));
        Ok(serde_json::from_slice(&self.transport.read(request, LONGEST_REPLY).await?).unwrap_or_default())
    }

    fn post_json(&self, path: &str, body: &impl Serialize) -> Result<RequestBuilder> {
        let body = serde_json::to_vec(body).map_err(|error| Error::invalid(error.to_string()))?;
        Ok(self.transport.post(path).header(CONTENT_TYPE, "application/json").body(body))
    }

    async fn submit<Reply: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Reply> {
        let body = self.transport.send(self.with_token(request), LONGEST_REPLY).await?;
        serde_json::from_slice(&body).map_err(|_| bad_reply("it is not the JSON that was expected"))
    }

    fn with_token(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.token {
            Some(token) => request.bearer_auth(token.0.trim()),
            None => request,
        }
    }
}
