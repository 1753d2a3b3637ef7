use std::time::Duration;

use answerd_api::tools::{self, Renewed};
use answerd_core::settings::time_to_live;
use anyhow::Result;

use crate::context::Context;
use crate::output::Lines;

/// Give one of your standing pages a new expiry. Its address and revoke secret stay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd renew PUBLIC_ID --ttl 90d")]
pub struct Renew {
    /// Or the page's address
    public_id: String,
    /// How long it stands from now, such as 90d [default: the server's, or until revoked]
    #[arg(long, value_name = "TIME", value_parser = time_to_live)]
    ttl: Option<Duration>,
    /// Make every check and no write
    #[arg(long)]
    dry_run: bool,
}

impl Renew {
    pub async fn run(self, context: &Context) -> Result<()> {
        let ttl_seconds = self.ttl.map(|ttl| ttl.as_secs());
        let arguments = tools::Renew { public_id: self.public_id, ttl_seconds, dry_run: self.dry_run };
        let renewed = context.daemon()?.call(&arguments).await?;
        context.out.print(&renewed, |out| describe(out, &renewed))
    }
}

fn describe(out: &mut Lines, renewed: &Renewed) {
    if !renewed.changed {
        out.line("It stands that long already, so nothing was changed.");
    } else if renewed.dry_run {
        out.line("Dry run: every check passed, and nothing was changed.");
    }
    let until = renewed.expires_at.map_or("revoked".to_owned(), |until| until.to_the_minute());
    out.field("Page", &renewed.public_url);
    out.field(if renewed.changed && renewed.dry_run { "Would stand" } else { "Stands" }, format_args!("until {until}"));
}
