//! The operator's commands about people and keys.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use answerd_document::TrustFile;
use answerd_document::tlog::LeafKind;
use answerd_storage::{Approval, PreparationId, Reason, Scope};
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use bytesize::ByteSize;
use serde_json::Value;

use super::answers::{print_discarded, print_revoked};
use super::audit::Mirror;
use super::output::{Lines, Output, UNSURE, usage};
use super::{Context, named};
use crate::operator::{Command, ListedToken, NewToken, TakenDown, Waiting};
use crate::text::{inert, name_of};

/// Show the publications that wait for a person, or approve one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  answerd approve\n  answerd approve prep_…")]
pub struct Approve {
    /// Approve this one, on the terms that are shown. Its owner then repeats the publish
    preparation_id: Option<PreparationId>,
    /// Approve without being asked. It is needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
}

/// Close a page or a preview of any token, and erase it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd takedown PUBLIC_ID --reason privacy")]
pub struct Takedown {
    /// Or a preparation's id, or the link of either
    public_id: String,
    /// legal, privacy, abuse, error, owner-request or other. The signed status shows it
    #[arg(long, value_name = "CODE", value_parser = named::<Reason>)]
    reason: Reason,
}

/// Reopen the pages that a restore has kept closed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd release --all --mirror ./mirror")]
pub struct Release {
    #[arg(required_unless_present = "all")]
    public_ids: Vec<String>,
    #[arg(long, conflicts_with = "public_ids")]
    all: bool,
    /// An `answerd audit` mirror of the log before the restore. What it shows revoked is revoked again
    #[arg(long, value_name = "DIR", required_unless_present = "without_mirror")]
    mirror: Option<PathBuf>,
    /// Accept that a page which was revoked after the backup opens again
    #[arg(long, conflicts_with = "mirror")]
    without_mirror: bool,
}

#[derive(clap::Subcommand)]
pub enum Token {
    /// Create a token, and print it this once
    #[command(after_help = "Example:\n  answerd token create assistant --scope ask,prepare,publish")]
    Create {
        name: String,
        /// Any of ask, prepare, publish, metrics and admin
        #[arg(long, required = true, value_delimiter = ',', value_parser = named::<Scope>)]
        scope: Vec<Scope>,
        /// Who approves its publications: operator, client (also the MCP client's user) or none
        #[arg(long, value_name = "MODE", default_value = "operator", value_parser = named::<Approval>)]
        approval: Approval,
        /// 0 for no limit [default: the server's]
        #[arg(long, value_name = "CALLS")]
        calls_per_minute: Option<u32>,
        /// The most that its open documents may take, such as 100MiB; 0 for no limit [default: the server's]
        #[arg(long, value_name = "SIZE")]
        quota: Option<ByteSize>,
    },
    /// List the tokens
    List,
    /// Revoke a token. Its publications stand. Revoking admin writes a new admin.token
    Revoke { name: String },
}

#[derive(clap::Subcommand)]
pub enum Key {
    /// Sign with a new key from now on. Old documents and revoke secrets keep working
    Rotate {
        /// Only add the next key to the key file, so that it can be copied to every replica first
        #[arg(long)]
        stage: bool,
        /// Also mark the outgoing key as compromised
        #[arg(long, conflicts_with = "stage")]
        compromised: bool,
    },
    /// Mark a retired key as compromised, so that verifiers stop trusting what it signed
    Compromised { keyid: String },
    /// List the keys. With --json, this is the trust file
    List,
}

impl Approve {
    pub async fn run(self, context: &Context) -> Result<()> {
        let waiting: Vec<Waiting> = context.operate(Command::Waiting { only: self.preparation_id }).await?;
        let show = |out: &mut Lines| waiting.iter().for_each(|it| describe(out, it));
        let Some(id) = self.preparation_id else {
            let advice = if waiting.is_empty() {
                "Nothing is waiting."
            } else {
                "Read the preview, and then: answerd approve PREPARATION_ID"
            };
            return context.out.print(&serde_json::json!({"waiting": waiting}), |out| {
                show(out);
                out.line(advice);
            });
        };
        let terms = waiting
            .first()
            .context("that preparation is not waiting for approval; its owner must try to publish it first")?
            .pending
            .terms;
        if !context.out.json {
            Output { json: false }.print(&(), show)?;
        }
        if !self.yes {
            if !std::io::stdin().is_terminal() {
                return Err(usage(anyhow!("not approved: there is no terminal on which to ask you; give --yes")));
            }
            if context.out.json {
                writeln!(std::io::stderr(), "{}", inert(&waiting[0].pending.terms_in_words()))?;
            }
            write!(std::io::stderr(), "Approve it? [y/N] ")?;
            let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
            ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "not approved");
        }
        let reply: Value = context.operate(Command::Approve { id, terms }).await?;
        context.out.print(&reply, |out| _ = out.line("Approved. It is published when its owner repeats the call."))
    }
}

fn describe(out: &mut Lines, Waiting { caller, pending }: &Waiting) {
    out.field("Preparation", pending.preparation_id).field("Token", caller).field("Question", &pending.question);
    out.field("Preview", &pending.preview_url).field("Terms", pending.terms_in_words());
    pending.notices.iter().for_each(|notice| _ = out.marked(UNSURE, format_args!("{:<15}", "Notice"), &notice.text));
    out.line("");
}

impl Takedown {
    pub async fn run(self, context: &Context) -> Result<()> {
        match context.operate(Command::Takedown { public_id: self.public_id, reason: self.reason }).await? {
            TakenDown::Page(revoked) => print_revoked(context, &revoked),
            TakenDown::Preview(discarded) => print_discarded(context, &discarded),
        }
    }
}

impl Release {
    pub async fn run(self, context: &Context) -> Result<()> {
        let mut revoked = std::collections::HashSet::new();
        if let Some(folder) = &self.mirror {
            let Some(mirror) = Mirror::read(folder)? else { bail!("{} holds no mirror", folder.display()) };
            let trust: TrustFile = context.operate(Command::KeyList).await?;
            let is_earlier =
                mirror.origin() != trust.origin && trust.keys.iter().any(|key| key.origin == mirror.origin());
            ensure!(is_earlier, "that mirror is of {}, and not of this log before its restore", mirror.origin());
            let statements = mirror.statements().map_err(anyhow::Error::msg)?;
            revoked.extend(
                statements.into_iter().filter(|(_, kind)| *kind == LeafKind::Revoke).map(|(statement, _)| statement),
            );
        }
        let reply: Value =
            context.operate(Command::Release { public_ids: (!self.all).then_some(self.public_ids), revoked }).await?;
        context.out.print(&reply, |out| {
            _ = out
                .field("Released", &reply["released"])
                .field("Revoked", &reply["revoked"])
                .field("Still held", &reply["stillHeld"])
        })
    }
}

impl Token {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Create { name, scope, approval, calls_per_minute, quota } => {
                let token =
                    NewToken { name, scopes: scope, approval, calls_per_minute, quota_bytes: quota.map(|size| size.0) };
                let reply: Value = context.operate(Command::TokenCreate(token)).await?;
                context.out.print(&reply, |out| _ = out.line(reply["token"].as_str().unwrap_or_default()))
            }
            Self::List => {
                let tokens: Vec<ListedToken> = context.operate(Command::TokenList).await?;
                context.out.print(&serde_json::json!({"tokens": tokens}), |out| {
                    for ListedToken { token, stored_bytes, .. } in &tokens {
                        let scopes = token.scopes.iter().map(name_of).collect::<Vec<_>>().join(",");
                        out.field(
                            &token.name,
                            format_args!(
                                "{scopes}  approval: {}  stored: {}",
                                name_of(&token.approval),
                                ByteSize(*stored_bytes)
                            ),
                        );
                    }
                })
            }
            Self::Revoke { name } => {
                let reply: Value = context.operate(Command::TokenRevoke { name }).await?;
                let words = if reply["replaced"] == true {
                    "Revoked. The new admin token is in the daemon's admin.token."
                } else {
                    "Revoked."
                };
                context.out.print(&reply, |out| _ = out.line(words))
            }
        }
    }
}

impl Key {
    pub async fn run(self, context: &Context) -> Result<()> {
        let compromises = matches!(self, Self::Rotate { compromised: true, .. } | Self::Compromised { .. });
        let (command, words) = match self {
            Self::Rotate { stage: true, .. } => {
                (Command::KeyStage, "The next key is in the key file. Copy the file to every replica, and then rotate.")
            }
            Self::Rotate { compromised, .. } => {
                (Command::KeyRotate { compromised }, "Rotated. Back up the key file again.")
            }
            Self::Compromised { keyid } => (Command::KeyCompromised { keyid }, "Marked as compromised."),
            Self::List => {
                let trust: TrustFile = context.operate(Command::KeyList).await?;
                let line = |out: &mut Lines| {
                    trust.keys.iter().for_each(|it| {
                        _ = out.line(format_args!(
                            "{}  {:<11}  {}  {}",
                            it.keyid,
                            name_of(&it.state),
                            it.created_at.to_the_minute(),
                            it.origin
                        ))
                    })
                };
                return context.out.print(&trust, line);
            }
        };
        context.out.print(&context.operate::<Value>(command).await?, |out| {
            out.line(words);
            if compromises {
                out.line("Pages that this key signed no longer verify, and say so. Publish those that you need again.");
            }
        })
    }
}
