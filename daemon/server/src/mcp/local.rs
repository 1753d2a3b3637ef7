//! The tools of `answerd mcp`: it computes in its own process, and goes to the daemon only to store something.

use answerd_api::Result;
use answerd_api::tools::{Arguments, Revoke};
use answerd_client::Client;
use answerd_core::clock::Clock;
use answerd_core::file_arguments::Root;
use answerd_core::gate::Action;
use answerd_core::tools::{LocalTools, Tool};
use answerd_document::Digest;
use serde_json::Value;
use tokio::sync::SetOnce;

pub struct Local {
    /// Set once the plugins are loaded, which `initialize` does not wait for.
    pub tools: SetOnce<LocalTools>,
    pub root: Root,
    /// The error says why there is none.
    pub daemon: Result<Client>,
    pub clock: Clock,
}

impl Local {
    pub(super) async fn offered(&self) -> Vec<Tool> {
        let tools = self.tools.wait().await;
        tools.all().filter(|tool| tool.check_offered(tools.settings()).is_ok()).collect()
    }

    /// Gives the reply as JSON. That the arguments are unsound is reported only once the tool could have run.
    pub(super) async fn call(
        &self,
        name: &str,
        arguments: Result<Value>,
        confirmed: Option<Digest>,
    ) -> Result<Vec<u8>> {
        let tools = self.tools.wait().await;
        let tool = tools.find(name)?;
        tool.check_offered(tools.settings())?;
        if tool.only_computes() {
            let mut arguments = arguments?;
            self.inline_files(tools, name, &mut arguments)?;
            return tools.call(&tool, arguments).await;
        }

        let daemon = self.daemon.clone()?;
        let mut arguments = arguments?;
        if name == Revoke::TOOL {
            daemon.require_own_page(arguments["publicId"].as_str().unwrap_or_default()).await?;
        }
        self.inline_in_requests(tools, &mut arguments)?;
        daemon.forward(name, arguments, confirmed).await
    }

    /// Reads the file arguments of the requests inside a capture or a prepare. It is for the daemon to refuse arguments
    /// of any other shape, so they are left as they are.
    fn inline_in_requests(&self, tools: &LocalTools, arguments: &mut Value) -> Result<()> {
        let producer = arguments["producer"].as_str().or(arguments["replayControl"]["producer"].as_str());
        if let Some(producer) = producer.map(str::to_owned)
            && let Some(request) = arguments.get_mut("request")
        {
            tools.settings().withhold.check_name(&producer)?;
            self.inline_files(tools, &producer, request).map_err(|error| error.within("request"))?;
        }

        for list in ["calculations", "producerRuns"] {
            if let Some(Value::Array(items)) = arguments.get_mut(list) {
                for item in items {
                    self.inline_in_requests(tools, item)?;
                }
            }
        }
        Ok(())
    }

    fn inline_files(&self, tools: &LocalTools, producer: &str, request: &mut Value) -> Result<()> {
        match tools.catalog.producers.get(producer) {
            Some(known) => self.root.inline(producer, &known.schema.json, request),
            None => Ok(()),
        }
    }
}
