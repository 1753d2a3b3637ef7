//! The one table of tools that HTTP, MCP, forms and the command line share, and the one way to call them.

mod asking;
mod batches;
mod editing;
mod filling;
mod forms;
mod local;
mod storing;
mod table;
mod tool;

use std::sync::Arc;

use answerd_api::tools::Arguments;
use answerd_api::{Error, Result};
use answerd_document::{Digest, json};
use bytes::Bytes;
pub use local::LocalTools;
use serde_json::Value;
pub use table::{Hints, NamedSchemas};
pub use tool::Tool;

use self::storing::Call;
use self::table::Handler;
use crate::budget::Share;
use crate::engine::{Asker, Engine};
use crate::gate::{Allowance, Caller, Gate, Identity, Permit};
use crate::installer::Catalogs;
use crate::journal::{Entry, Front, Journal};
use crate::publications::Publications;
use crate::tokens::Tokens;

pub struct Tools {
    pub gate: Arc<Gate>,
    pub journal: Arc<Journal>,
    pub catalogs: Arc<Catalogs>,
    pub engine: Arc<Engine>,
    pub publications: Arc<Publications>,
    pub tokens: Arc<Tokens>,
}

/// What a front knows of a call before it reads the arguments.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub front: Front,
    pub identity: &'a Identity,
    pub tool: &'a str,
    /// The terms that an MCP client says its user confirmed.
    pub confirmed: Option<Digest>,
}

impl Tools {
    /// Admits a call, only then has `read` get its arguments, runs it, and journals it. Gives the reply as JSON, which
    /// counts against the budget until it is dropped.
    pub async fn call<F>(&self, request: Request<'_>, read: impl FnOnce(Allowance) -> F) -> Result<Bytes>
    where
        F: Future<Output = Result<Value>>,
    {
        let is_ours =
            Tool::built_in(request.tool).is_some() || self.catalogs.last().producers.contains_key(request.tool);
        let mut entry = self.begin(request.front, is_ours.then_some(request.tool), request.identity);
        let call = async {
            let permit = self.admit(request.identity, request.tool).await?;
            let arguments = read(permit.allowance()).await?;
            entry.arguments(&arguments);
            self.run(permit, arguments, request.confirmed).await
        };

        match call.await {
            Ok(reply) => {
                entry.succeed(&reply);
                Ok(Bytes::from_owner(self.gate.budget().hold(reply)))
            }
            Err(error) => {
                entry.fail(&error);
                Err(error)
            }
        }
    }

    /// Calls a built-in tool from this process, through the same gate and with no record in the journal.
    pub async fn call_in_process<A: Arguments>(&self, identity: &Identity, arguments: A) -> Result<A::Reply> {
        let permit = self.admit(identity, A::TOOL).await?;
        let reply = self.run(permit, json::to_value(&arguments), None).await?;
        Ok(serde_json::from_slice(&reply).expect("the table ties a handler to the reply of its arguments"))
    }

    /// Journals a call that was refused before it named a tool.
    pub fn refuse(&self, front: Front, identity: &Identity, refusal: Error) -> Error {
        self.begin(front, None, identity).fail(&refusal);
        refusal
    }

    /// Those that this caller may call.
    pub async fn offered_to(&self, caller: &Caller) -> Result<Vec<Tool>> {
        let catalog = self.catalogs.as_of(&caller.registry).await?;
        Ok(Tool::all(&catalog).filter(|tool| self.gate.check(caller, tool).is_ok()).collect())
    }

    fn begin<'a>(&'a self, front: Front, tool: Option<&'a str>, identity: &'a Identity) -> Entry<'a> {
        self.journal.begin(front, tool, identity.as_ref().ok().map(|caller| &*caller.name))
    }

    async fn admit(&self, identity: &Identity, name: &str) -> Result<Permit<Tool>> {
        let tool = match Tool::built_in(name) {
            Some(tool) => tool,
            None => {
                // Which producers there are is told only to a token.
                let caller = identity.as_ref().map_err(Error::clone)?;
                Tool::find(&*self.catalogs.as_of(&caller.registry).await?, name)?
            }
        };
        self.gate.admit(identity, tool)
    }

    async fn run(&self, permit: Permit<Tool>, arguments: Value, confirmed: Option<Digest>) -> Result<Vec<u8>> {
        let share = permit.allowance().share;
        let (tool, caller) = self.gate.redeem(permit).await?;
        let work = async {
            if let Some(Handler::Withdraws(handler)) = tool.handler() {
                return handler(self.publications.clone(), arguments).await;
            }
            let caller = caller.ok_or_else(Error::unauthenticated)?;
            let asker = self.asker(&caller, share).await?;
            match tool.handler() {
                Some(Handler::Stores(handler)) => {
                    let gate = self.gate.clone();
                    let publications = self.publications.clone();
                    let tokens = self.tokens.clone();
                    handler(Call { caller, asker, gate, publications, tokens, confirmed }, arguments).await
                }
                _ => tokio::select! {
                    biased;
                    reply = asking::compute(&tool, asker, arguments) => reply,
                    () = self.gate.until_revoked(&caller) => Err(Error::unauthenticated()),
                },
            }
        };
        within_call_time(&self.engine, &tool, work).await
    }

    async fn asker(&self, caller: &Caller, share: Share) -> Result<Asker> {
        let catalog = self.catalogs.as_of(&caller.registry).await?;
        Ok(Asker { engine: self.engine.clone(), catalog, caller: caller.id, share })
    }
}

async fn within_call_time<T>(engine: &Engine, tool: &Tool, work: impl Future<Output = Result<T>>) -> Result<T> {
    let limit = engine.settings.limits.call_time;
    match tokio::time::timeout(limit, work).await {
        Ok(outcome) => outcome,
        Err(_) if tool.hints().read_only => Err(Error::timeout(limit)),
        Err(_) => Err(Error::timeout(limit).of_unknown_effect()),
    }
}
