use answerd_api::Reason;
use answerd_api::tools::{self, Filter, Withdrawn};
use anyhow::{Result, anyhow};

use crate::arguments::named;
use crate::context::Context;
use crate::listing::{self, FilterFlags};
use crate::output::{Lines, confirm, progress, usage};

/// Close and erase all your pages and previews that match. It first shows them, and asks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  answerd withdraw --text 'Ann Lee'
  answerd withdraw --all --package fees@1.2.0 --reason error

If it is interrupted, run it again.")]
pub struct Withdraw {
    /// Show what it would close, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on without being asked. It is needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// What other tokens' pages then say: legal, privacy, abuse, error, owner-request or other [default: other]
    #[arg(long, value_parser = named::<Reason>, requires = "all")]
    reason: Option<Reason>,
    #[command(flatten)]
    filter: FilterFlags,
}

impl Withdraw {
    pub async fn run(self, context: &Context) -> Result<()> {
        let filter = Filter::from(self.filter);
        if !filter.narrows() {
            return Err(usage(anyhow!("give a filter, such as --text, --reference or --package")));
        }
        let daemon = context.daemon()?;
        let look = tools::Withdraw { filter, selection: None, reason: self.reason, dry_run: true };
        let found = daemon.call(&look).await?;
        if self.dry_run {
            return context.out.print(&found, |out| {
                describe(out, &found, &look.filter);
                out.line("Dry run: nothing was changed.");
            });
        }

        context.out.tell(|out| describe(out, &found, &look.filter))?;
        if found.count > 0 && !self.yes {
            confirm(&format!("Close and erase these {} for good?", found.count), "nothing was withdrawn")?;
        }
        // With no match too, since that finishes the erasures of a run that was interrupted.
        let selection = (!self.yes).then_some(found.selection);
        let closing = (found.count > 0).then(|| progress("Withdrawing"));
        let withdrawn = daemon.call(&tools::Withdraw { selection, dry_run: false, ..look }).await?;
        drop(closing);
        context.out.print_line(&withdrawn, format_args!("Closed and erased: {}.", withdrawn.count))
    }
}

fn describe(out: &mut Lines, found: &Withdrawn, filter: &Filter) {
    listing::describe(out, &found.publications, &found.previews, found.unread);
    out.line(format_args!("Open pages and previews that match: {}.", found.count));
    if !filter.all {
        out.line("Only this token's were searched. With the scope admin, --all searches every token's.");
    }
    if found.truncated {
        out.line("Only the newest are shown; `answerd list` with the same filters pages through them all.");
    }
}
