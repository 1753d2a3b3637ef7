use answerd_api::PreparationId;
use answerd_api::operator::{self, ListWaiting, Waiting};
use answerd_core::clock::Clock;
use anyhow::{Context as _, Result};
use serde::Serialize;

use crate::context::Context;
use crate::operator::operate;
use crate::output::{Lines, Output, UNSURE, confirm};

/// Show the publications, batches and renewals that wait for a person, or approve or deny one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  answerd approve\n  answerd approve prep_…\n  answerd approve --deny prep_…")]
pub struct Approve {
    /// Approve this one, on the terms that are shown. Its owner then repeats the publish
    preparation_id: Option<PreparationId>,
    /// Deny it instead, which erases its preview
    #[arg(long, requires = "preparation_id")]
    deny: bool,
    /// Decide without being asked. It is needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// How many of a batch's previews to skip in what is shown
    #[arg(long, default_value_t = 0)]
    offset: usize,
}

#[derive(Serialize)]
struct Listing<'a> {
    waiting: &'a [Waiting],
}

impl Approve {
    pub async fn run(self, context: &Context) -> Result<()> {
        let waiting = operate(context, ListWaiting { only: self.preparation_id, offset: self.offset }).await?;
        let Some(id) = self.preparation_id else { return list(context.out, &waiting) };

        let shown = waiting
            .first()
            .context("that preparation is not waiting for approval; its owner must try to publish it first")?;
        context.out.tell(|out| describe(out, shown))?;
        if !self.yes {
            let (question, refused) =
                if self.deny { ("Deny it?", "not denied") } else { ("Approve it?", "not approved") };
            confirm(question, refused)?;
        }

        if self.deny {
            let denied = operate(context, operator::Deny { id }).await?;
            return context.out.print_line(&denied, "Denied. Its owner learns of it on repeating the call.");
        }
        let approved = operate(context, operator::Approve { id, terms: shown.pending.terms }).await?;
        context.out.print_line(&approved, "Approved. It takes effect when its owner repeats the call.")
    }
}

fn list(out: Output, waiting: &[Waiting]) -> Result<()> {
    out.print(&Listing { waiting }, |out| {
        for one in waiting {
            describe(out, one);
        }
        out.line(match waiting {
            [] => "Nothing is waiting.",
            _ => "Read the preview, and then: answerd approve PREPARATION_ID",
        });
    })
}

fn describe(out: &mut Lines, Waiting { caller, pending }: &Waiting) {
    out.field("Preparation", pending.preparation_id);
    out.field("Token", caller);
    out.field("Question", &pending.question);
    out.field(if pending.renews { "Page to renew" } else { "Preview" }, &pending.preview_url);
    out.field("Terms", pending.terms_in_words(Clock::system().now()));
    for notice in &pending.notices {
        out.marked(UNSURE, format_args!("{:<15}", "Notice"), &notice.text);
    }
    if let Some(batch) = &pending.batch {
        let shown = batch.documents.len();
        out.field(
            "Batch",
            format_args!("One decision covers all {}. Of them, {shown} follow; --offset shows others.", batch.count),
        );
        for document in &batch.documents {
            out.line(format_args!("    {}  {}", document.preview_url, document.question));
            out.line(format_args!("        {}", document.verdict));
        }
    }
    out.line("");
}
