use std::time::Duration;

use answerd_api::text::lifetime;
use answerd_api::tools::{self, Published};
use answerd_core::settings::time_to_live;
use anyhow::Result;

use crate::context::Context;
use crate::output::Lines;

/// Sign a preparation, and make it public
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  answerd publish prep_… --ttl 30d\n  answerd publish prep_… --supersedes URL")]
pub struct Publish {
    preparation_id: String,
    /// How long it stands, such as 90min, 48h, 30d or 6months [default: until revoked]
    #[arg(long, value_name = "TIME", value_parser = time_to_live)]
    ttl: Option<Duration>,
    /// Let search engines index the page
    #[arg(long)]
    indexable: bool,
    /// Your page that this one corrects, by its id or address. That page then says so, and links to this one
    #[arg(long, value_name = "PAGE")]
    supersedes: Option<String>,
    /// Make every check and no write
    #[arg(long)]
    dry_run: bool,
}

impl Publish {
    pub async fn run(self, context: &Context) -> Result<()> {
        let arguments = tools::Publish {
            preparation_id: self.preparation_id,
            ttl_seconds: self.ttl.map(|ttl| ttl.as_secs()),
            indexable: self.indexable.then_some(true),
            supersedes: self.supersedes,
            dry_run: self.dry_run,
        };
        let published = context.daemon()?.call(&arguments).await?;
        context.out.print(&published, |out| describe(out, &published))
    }
}

fn describe(out: &mut Lines, published: &Published) {
    let stands = lifetime(published.ttl_seconds, published.expires_at);
    let Published { public_url: Some(url), revoke_secret: Some(secret), .. } = published else {
        out.line("Dry run: every check passed, and nothing was published.");
        return out.field("Would stand", stands);
    };

    if published.dry_run {
        out.line("Dry run: this was published before, and nothing was changed.");
    }
    out.field("Page", url);
    out.field("Stands", if published.revoked { "no: it was revoked" } else { &stands });
    out.field("Revoke secret", &secret.0);
}
