//! The publisher's commands. Each is one tool call.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use answerd_document::{Control, State};
use answerd_plugin::view::View;
use answerd_storage::CallerId;
use answerd_storage::embedded::Disk;
use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Context;
use super::output::{Reported, UNSURE, usage};
use super::target::{Extras, page_address};
use crate::client::{Client, LONGEST_REPLY};
use crate::error::{Code, Error};
use crate::keys::Secret;
use crate::lifecycle::{Prepared, Published};
use crate::runner::Runner;
use crate::tools::{self, Asker, Discarded, Listed, Revoked, Root};
use crate::{bundled, files, text};

/// Ask a question from a JSON file, and print the answer
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  answerd ask question.json --save saved.json\n  answerd ask changes.json --producer law_editions\n  answerd ask question.json --corpus ./my-rules"
)]
pub struct Ask {
    /// The request; - reads standard input
    file: PathBuf,
    /// The tool that answers it
    #[arg(long, value_name = "ID", default_value = bundled::DEMO.0)]
    producer: String,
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
}

/// Run saved answers again, and freeze them behind a private preview link
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  answerd prepare --question 'Is the break too short?' --label 'One child' saved.json"
)]
pub struct Prepare {
    /// The question in words
    #[arg(long, value_name = "TEXT")]
    question: String,
    /// One to twelve files from `answerd ask --save`
    #[arg(required = true)]
    saved: Vec<PathBuf>,
    /// A calculation's heading; give one for each file, in order
    #[arg(long, value_name = "TEXT")]
    label: Vec<String>,
    /// Your own summary, shown as not computed
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// The page's language: en, ru or de
    #[arg(long)]
    language: Option<String>,
    /// Make every check and no write
    #[arg(long)]
    dry_run: bool,
}

/// Close an unpublished preparation now, and erase it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd discard prep_…")]
pub struct Discard {
    /// Or the preview's link
    preparation_id: String,
}

/// Sign a preparation, and make it public
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd publish prep_… --ttl 30d")]
pub struct Publish {
    preparation_id: String,
    /// How long it stands, such as 90min, 48h or 30d [default: until revoked]
    #[arg(long, value_name = "TIME", value_parser = parse_ttl)]
    ttl: Option<Duration>,
    /// Let search engines index the page
    #[arg(long)]
    indexable: bool,
    /// Make every check and no write
    #[arg(long)]
    dry_run: bool,
}

/// Withdraw a publication and erase it. The secret is read from a prompt or standard input
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd revoke PUBLIC_ID < secret.txt")]
pub struct Revoke {
    /// Or the page's address, and then the secret goes to that site
    public_id: String,
    /// Check the secret, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// List your publications, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd list --limit 20 --offset 20")]
pub struct List {
    /// The most to show
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// How many to skip
    #[arg(long, default_value_t = 0)]
    offset: u32,
}

impl Ask {
    pub async fn run(self, context: &Context) -> Result<()> {
        let is_default = self.producer == bundled::DEMO.0;
        self.ask(context).await.map_err(|error| match error.downcast_ref::<Error>() {
            Some(refusal)
                if is_default && refusal.code() == Code::InvalidInput && refusal.0.message.contains(" field ") =>
            {
                error.context(format!("as a request of {} (--producer names another)", bundled::DEMO.0))
            }
            _ => error,
        })
    }

    async fn ask(self, context: &Context) -> Result<()> {
        let mut request = files::json(&self.file).map_err(usage)?;
        if self
            .save
            .as_ref()
            .and_then(|path| path.canonicalize().ok())
            .is_some_and(|path| self.file.canonicalize().is_ok_and(|file| file == path))
        {
            return Err(usage(anyhow::anyhow!("--save would replace the request; give it another file")));
        }
        if self.proof && request.is_object() {
            request["proof"] = true.into();
        }
        let root =
            Root::new(self.root.as_deref().or(self.file.parent().filter(|it| *it != "")).unwrap_or(Path::new(".")))?;
        let reply: Value = if self.local || !self.extras.is_empty() {
            let (config, runner) = (&context.config, Runner::start(1, 1)?);
            let catalog = tokio::task::block_in_place(|| self.extras.catalog(config))?;
            let tool = tools::find(&catalog, &self.producer)?;
            ensure!(
                tool.hints().read_only && tool.scope() == Some(answerd_storage::Scope::Ask),
                "{} is not a producer",
                self.producer
            );
            root.inline(&self.producer, &tool.input_schema(), &mut request)?;
            Asker { config, catalog: &catalog, runner: &runner, caller: CallerId::ADMIN }.call(tool, request).await?
        } else {
            ensure!(
                tools::builtin(&self.producer).is_none_or(tools::Builtin::is_local),
                "{} is not a producer",
                self.producer
            );
            let daemon = context.daemon(true)?;
            let api: Value = serde_json::from_slice(&daemon.fetch("/openapi.json", LONGEST_REPLY)?)?;
            let operation = &api["paths"][format!("/v1/tools/{}", self.producer)]["post"];
            root.inline(
                &self.producer,
                &operation["requestBody"]["content"]["application/json"]["schema"],
                &mut request,
            )?;
            daemon.tool(&self.producer, &request)?
        };
        let has_control = reply["replayControl"].is_object();
        if let Some(path) = self.save.as_ref().filter(|_| has_control) {
            Disk::default()
                .replace(path, &serde_json::to_vec_pretty(&reply)?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        context.out.print(&reply, |out| match View::deserialize(&reply["view"]) {
            Ok(view) => {
                let status = [&reply["answer"]["evaluationStatus"], &reply["answer"]["truthStatus"]]
                    .into_iter()
                    .filter_map(Value::as_str);
                out.line(format_args!("Status: {}", status.collect::<Vec<_>>().join(", "))).view(&view);
            }
            Err(_) => format!("{reply:#}").lines().for_each(|line| _ = out.line(line)),
        })?;
        // A run that the sandbox stopped has no answer to keep.
        if has_control || (reply["answer"].is_null() && self.save.is_none()) { Ok(()) } else { Err(Reported.into()) }
    }
}

impl Prepare {
    pub fn run(self, context: &Context) -> Result<()> {
        if !self.label.is_empty() && self.label.len() != self.saved.len() {
            return Err(usage(anyhow::anyhow!("give one --label for each saved answer, or none")));
        }
        let mut calculations = Vec::new();
        for (index, path) in self.saved.iter().enumerate() {
            let control = Control::deserialize(&files::json(path).map_err(usage)?["replayControl"]);
            let control = control.map_err(|_| {
                usage(anyhow::anyhow!("{} holds no replayControl; write it with `answerd ask --save`", path.display()))
            })?;
            let label = self.label.get(index);
            calculations.push(json!({"id": (index + 1).to_string(), "label": label, "request": control.request, "replayControl": control}));
        }
        let arguments = json!({
            "question": self.question, "calculations": calculations, "assistant": {"summary": self.summary},
            "language": self.language, "dryRun": self.dry_run,
        });
        let prepared: Prepared = context.daemon(true)?.tool("law_prepare_answer", &arguments)?;
        context.out.print(&prepared, |out| {
            prepared.notices.iter().for_each(|notice| _ = out.marked(UNSURE, "Notice:", &notice.text));
            if prepared.published {
                out.line("You have published this very content already, and it is public.");
            }
            let Prepared { preparation_id: Some(id), preview_url: Some(url), expires_at: Some(until), .. } = &prepared
            else {
                out.line("Dry run: every check passed, and nothing was stored.");
                return;
            };
            out.field("Preparation", id).field("Preview", url).field("Preview ends", until.to_the_minute());
            if prepared.published {
                out.line(format_args!("For its address and revoke secret: answerd publish {id}"));
            } else {
                out.line("It is not published yet, but anyone who has the preview's link can read it.");
                out.line(format_args!("Read the preview, and then: answerd publish {id}"));
            }
        })
    }
}

impl Discard {
    pub fn run(self, context: &Context) -> Result<()> {
        let arguments = json!({"preparationId": self.preparation_id});
        print_discarded(context, &context.daemon(true)?.tool("law_discard_preparation", &arguments)?)
    }
}

pub fn print_discarded(context: &Context, discarded: &Discarded) -> Result<()> {
    context.out.print(discarded, |out| _ = out.line("Discarded: the preview is closed, and its content erased."))
}

impl Publish {
    pub fn run(self, context: &Context) -> Result<()> {
        let arguments = json!({
            "preparationId": self.preparation_id, "ttlSeconds": self.ttl.map(|ttl| ttl.as_secs()),
            "indexable": self.indexable.then_some(true), "dryRun": self.dry_run,
        });
        let published: Published = context.daemon(true)?.tool("law_publish_answer", &arguments)?;
        context.out.print(&published, |out| {
            let stands = text::lifetime(published.ttl_seconds.zip(published.expires_at));
            let Published { public_url: Some(url), revoke_secret: Some(secret), .. } = &published else {
                out.line("Dry run: every check passed, and nothing was published.").field("Would stand", stands);
                return;
            };
            if self.dry_run {
                out.line("Dry run: this was published before, and nothing was changed.");
            }
            out.field("Page", url)
                .field("Stands", if published.revoked { "no: it was revoked" } else { &stands })
                .field("Revoke secret", &secret.0);
        })
    }
}

fn parse_ttl(text: &str) -> Result<Duration> {
    ensure!(
        text.trim().parse::<u64>().is_err(),
        "add a unit: {0}d is days, {0}h hours and {0}min minutes",
        text.trim()
    );
    Ok(humantime::parse_duration(text)?)
}

impl Revoke {
    pub fn run(self, context: &Context) -> Result<()> {
        // The secret goes to the site that the address names, and to no other.
        let (site, public_id) = page_address(&self.public_id)?;
        let daemon = match site {
            Some(site) => Client::new(&site, None)?,
            None => context.daemon(false)?,
        };
        let secret = if std::io::stdin().is_terminal() {
            rpassword::prompt_password("Revoke secret: ")?
        } else {
            files::text(Path::new("-"))?
        };
        if secret.trim().is_empty() {
            return Err(usage(anyhow::anyhow!(
                "no secret was given; type it at the prompt, or send it on standard input"
            )));
        }
        let revoked = daemon.tool(
            "law_revoke_answer",
            &json!({"publicId": public_id, "revokeSecret": Secret::revoke_secret_in(&secret).0, "dryRun": self.dry_run}),
        )?;
        print_revoked(context, &revoked)
    }
}

pub fn print_revoked(context: &Context, revoked: &Revoked) -> Result<()> {
    let words = match revoked.state {
        _ if revoked.dry_run => "Dry run: the secret is right, and nothing was changed.",
        State::Expired => "It had expired already, and is closed.",
        _ => "Revoked: the page is closed, and its content erased.",
    };
    context.out.print(revoked, |out| _ = out.line(words))
}

impl List {
    pub fn run(self, context: &Context) -> Result<()> {
        let listed: Listed = context
            .daemon(true)?
            .tool("law_list_publications", &json!({"limit": self.limit, "offset": self.offset}))?;
        context.out.print(&listed, |out| {
            for it in &listed.publications {
                let until = it.expires_at.map(|until| format!("  until {}", until.to_the_minute())).unwrap_or_default();
                out.line(format_args!(
                    "{}  {:<9}  {}{until}",
                    it.published_at.to_the_minute(),
                    text::name_of(&it.state),
                    it.public_url
                ));
            }
            let more = if listed.paging.truncated {
                format!("; --offset {} gives the next", listed.paging.next["offset"])
            } else {
                String::new()
            };
            out.line(format_args!("{} of {} shown{more}", listed.publications.len(), listed.paging.total));
        })
    }
}
