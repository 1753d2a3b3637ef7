use std::path::{Path, PathBuf};

use answerd_api::tools::{self, Prepared};
use answerd_core::files;
use answerd_document::{Assistant, Control};
use anyhow::{Result, anyhow};
use serde::Deserialize;

use crate::context::Context;
use crate::output::{Lines, UNSURE, usage};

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
    /// Your private note, such as a file number. It is in nothing public, and `answerd list` finds it
    #[arg(long, value_name = "TEXT")]
    reference: Option<String>,
    /// Make every check and no write
    #[arg(long)]
    dry_run: bool,
}

/// The part of a saved answer that is needed here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    replay_control: Control,
}

impl Prepare {
    pub async fn run(self, context: &Context) -> Result<()> {
        if !self.label.is_empty() && self.label.len() != self.saved.len() {
            return Err(usage(anyhow!("give one --label for each saved answer, or none")));
        }
        let controls = self.saved.iter().map(|path| read_control(path)).collect::<Result<Vec<_>>>().map_err(usage)?;

        let mut arguments = tools::Prepare {
            assistant: Some(Assistant { summary: self.summary, explanations: Vec::new() }),
            language: self.language,
            reference: self.reference,
            dry_run: self.dry_run,
            ..tools::Prepare::new(self.question, controls)
        };
        for (calculation, label) in arguments.calculations.iter_mut().flatten().zip(self.label) {
            calculation.heading.label = Some(label);
        }

        let prepared = context.daemon()?.call(&arguments).await?;
        context.out.print(&prepared, |out| describe(out, &prepared))
    }
}

fn read_control(path: &Path) -> Result<Control> {
    match serde_json::from_value(files::json(path)?) {
        Ok(Saved { replay_control }) => Ok(replay_control),
        Err(_) => Err(anyhow!("{} holds no replayControl; write it with `answerd ask --save`", path.display())),
    }
}

fn describe(out: &mut Lines, prepared: &Prepared) {
    for notice in &prepared.notices {
        out.marked(UNSURE, "Notice:", &notice.text);
    }
    if prepared.published {
        out.line("You have published this very content already, and it is public.");
    }
    let Prepared { preparation_id: Some(id), preview_url: Some(url), expires_at: Some(until), .. } = prepared else {
        return out.line("Dry run: every check passed, and nothing was stored.");
    };

    out.field("Preparation", id);
    out.field("Preview", url);
    out.field("Preview ends", until.to_the_minute());
    if prepared.published {
        out.line(format_args!("For its address and revoke secret: answerd publish {id}"));
    } else {
        out.line("It is not published yet, but anyone who has the preview's link can read it.");
        out.line(format_args!("Read the preview, and then: answerd publish {id}"));
    }
}
