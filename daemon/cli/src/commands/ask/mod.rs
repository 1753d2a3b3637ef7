mod what_if;

use std::path::{Path, PathBuf};

use answerd_api::tools::Answered;
use answerd_api::{Code, Error};
use answerd_core::bundled::DEFAULT_PRODUCER;
use answerd_core::file_arguments::Root;
use answerd_core::files;
use answerd_core::tools::{LocalTools, Tool};
use answerd_plugin::view::View;
use answerd_storage::embedded::Disk;
use anyhow::{Context as _, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::Value;

use self::what_if::{Asking, WhatIf};
use crate::arguments::Extras;
use crate::context::Context;
use crate::output::{Lines, Reported, show_aside, usage};

/// Ask a question from a JSON file, and print the answer
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  answerd ask question.json --save saved.json
  answerd ask changes.json --producer law_editions
  answerd ask question.json --corpus ./my-rules
  answerd ask --bundle answer.zip --set hours_worked=45")]
pub struct Ask {
    /// The request; - reads standard input
    #[arg(required_unless_present = "bundle")]
    file: Option<PathBuf>,
    /// The tool that answers it [default: law_ask, or that of the bundle's calculation]
    #[arg(long, value_name = "ID")]
    producer: Option<String>,
    /// Keep the answer with its control, for `answerd prepare`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// With --json, also give the full result
    #[arg(long)]
    proof: bool,
    /// Answer in this process, with no daemon. --plugin and --corpus imply it
    #[arg(long)]
    local: bool,
    #[command(flatten)]
    extras: Extras,
    /// The folder from which file arguments are read [default: the request's folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(flatten)]
    what_if: WhatIf,
}

impl Ask {
    pub async fn run(self, context: &Context) -> Result<()> {
        let request = self.file.as_deref().map(|file| self.read_request(file)).transpose()?;
        if let Some(bundle) = &self.what_if.bundle {
            let asking = Asking { request, producer: self.producer.as_deref(), wants_proof: self.proof };
            return tokio::task::block_in_place(|| self.what_if.run(bundle, asking, context));
        }
        self.ask(request.expect("without a bundle, a file is required"), context).await
    }

    async fn ask(&self, request: Value, context: &Context) -> Result<()> {
        let built_in = Tool::built_in(self.producer());
        if built_in.as_ref().is_some_and(|tool| !tool.only_computes() || self.save.is_some()) {
            bail!("{} is not a producer", self.producer());
        }

        let is_local = self.local || !self.extras.is_empty();
        let reply =
            if is_local { self.ask_here(context, request).await } else { self.ask_daemon(context, request).await };
        let reply = reply.map_err(|error| self.with_hint(error))?;
        if built_in.is_some() {
            // A list, such as that of the packages, has no view.
            return context.out.print(&reply, |out| format!("{reply:#}").lines().for_each(|line| out.line(line)));
        }

        let answered: Answered = serde_json::from_value(reply)?;
        // A run that the sandbox stopped has no answer to keep.
        let has_finished = answered.replay_control.is_some();
        if has_finished && let Some(path) = &self.save {
            let bytes = serde_json::to_vec_pretty(&answered)?;
            Disk::default().replace(path, &bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let view = View::deserialize(&answered.view)?;
        context.out.print(&answered, |out| describe(out, &answered.answer, &view))?;
        if has_finished { Ok(()) } else { Err(Reported.into()) }
    }

    fn producer(&self) -> &str {
        self.producer.as_deref().unwrap_or(DEFAULT_PRODUCER)
    }

    fn read_request(&self, file: &Path) -> Result<Value> {
        let mut request = files::json(file).map_err(usage)?;
        if let Some(save) = &self.save
            && let (Ok(save), Ok(file)) = (save.canonicalize(), file.canonicalize())
            && save == file
        {
            return Err(usage(anyhow!("--save would replace the request; give it another file")));
        }
        if self.proof && request.is_object() {
            request["proof"] = true.into();
        }
        Ok(request)
    }

    async fn ask_here(&self, context: &Context, mut request: Value) -> Result<Value> {
        let catalog = tokio::task::block_in_place(|| self.extras.catalog(&context.settings, Some(show_aside)))?;
        let tool = Tool::find(&catalog, self.producer())?;
        self.root()?.inline(self.producer(), &tool.input_schema(), &mut request)?;

        let tools = LocalTools::start(context.settings.clone().into(), catalog)?;
        Ok(serde_json::from_slice(&tools.call(&tool, request).await?)?)
    }

    async fn ask_daemon(&self, context: &Context, mut request: Value) -> Result<Value> {
        let root = self.root()?;
        let daemon = context.daemon()?;
        if let Some(schema) = daemon.request_schema(self.producer()).await? {
            root.inline(self.producer(), &schema, &mut request)?;
        }
        Ok(daemon.call_by_name(self.producer(), &request).await?)
    }

    fn root(&self) -> Result<Root> {
        let own_folder = self.file.as_deref().and_then(Path::parent).filter(|folder| *folder != "");
        Root::new(self.root.as_deref().or(own_folder).unwrap_or(Path::new(".")))
    }

    /// A request with the wrong fields is often one for another producer.
    fn with_hint(&self, error: anyhow::Error) -> anyhow::Error {
        let is_about_fields =
            |refusal: &Error| refusal.code == Code::InvalidInput && refusal.message.contains(" field ");
        if self.producer() == DEFAULT_PRODUCER && error.downcast_ref().is_some_and(is_about_fields) {
            return error.context(format!("as a request of {DEFAULT_PRODUCER} (--producer names another)"));
        }
        error
    }
}

fn describe(out: &mut Lines, answer: &Value, view: &View) {
    let statuses: Vec<_> =
        ["evaluationStatus", "truthStatus"].iter().filter_map(|field| answer[field].as_str()).collect();
    out.line(format_args!("Status: {}", statuses.join(", ")));
    out.view(view);
}
