use answerd_api::tools::{ListPublications, Listed, Page};
use anyhow::Result;

use crate::context::Context;
use crate::listing::{self, FilterFlags};
use crate::output::Lines;

/// List or search your publications, newest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  answerd list --limit 20 --offset 20
  answerd list --text 'Ann Lee'
  answerd list --all --package us-flsa@2.0.0")]
pub struct List {
    /// The most to show
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// How many to skip
    #[arg(long, default_value_t = 0)]
    offset: u32,
    /// Also your unpublished previews, which any filter includes
    #[arg(long)]
    previews: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

impl List {
    pub async fn run(self, context: &Context) -> Result<()> {
        let page = Page { limit: Some(self.limit), offset: Some(self.offset) };
        let wanted = ListPublications { page, previews: self.previews, filter: self.filter.into() };
        let listed = context.daemon()?.call(&wanted).await?;
        context.out.print(&listed, |out| describe(out, &listed))
    }
}

fn describe(out: &mut Lines, Listed { publications, previews, total_previews, unread, cursor, paging }: &Listed) {
    let previews = previews.as_deref().unwrap_or_default();
    listing::describe(out, publications, previews, *unread);

    let shown = publications.len() + previews.len();
    let total = paging.total + total_previews.unwrap_or(0);
    let more = paging.next.as_ref().map(|next| format!("; --offset {} gives the next", next.page.offset()));
    out.line(format_args!("{shown} of {total} shown{}", more.unwrap_or_default()));
    out.line(format_args!("For what changes from now on: --changed-since {cursor}"));
}
