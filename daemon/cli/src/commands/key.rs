use answerd_api::operator::{ListKeys, MarkCompromised, RotateKey, ShowWitnessKey, StageKey};
use answerd_api::text::name_of;
use anyhow::Result;

use crate::context::Context;
use crate::operator::operate;

const AFTER_COMPROMISE: &str = "Pages that this key signed no longer verify, and say so. Publish those that you need again. Give \
     any witnesses the new key from `answerd key witness`, in the place of the old one.";

/// Rotate and list signing keys
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  answerd key rotate")]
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
    /// Show the log's name and the key by which witnesses know it. A rotation keeps that key
    Witness,
}

impl Key {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Rotate { stage: true, .. } => {
                let advice = "The next key is in the key file. Copy the file to every replica, and then rotate.";
                context.out.print_line(&operate(context, StageKey {}).await?, advice)
            }
            Self::Rotate { compromised, .. } => {
                context.out.print(&operate(context, RotateKey { compromised }).await?, |out| {
                    out.line("Rotated. Back up the key file again.");
                    if compromised {
                        out.line(AFTER_COMPROMISE);
                    }
                })
            }
            Self::Compromised { keyid } => {
                context.out.print(&operate(context, MarkCompromised { keyid }).await?, |out| {
                    out.line("Marked as compromised.");
                    out.line(AFTER_COMPROMISE);
                })
            }
            Self::List => list(context).await,
            Self::Witness => {
                let shown = operate(context, ShowWitnessKey {}).await?;
                context.out.print(&shown, |out| {
                    out.field("Origin", &shown.origin);
                    out.field("Key", &shown.verifier_key);
                })
            }
        }
    }
}

async fn list(context: &Context) -> Result<()> {
    let trust = operate(context, ListKeys {}).await?;
    context.out.print(&trust, |out| {
        for key in &trust.keys {
            let state = name_of(&key.state);
            out.line(format_args!("{}  {state:<11}  {}  {}", key.keyid, key.created_at.to_the_minute(), key.origin));
        }
    })
}
