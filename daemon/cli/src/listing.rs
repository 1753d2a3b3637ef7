//! The filters that `list` and `withdraw` take, and the rows that they show.

use answerd_api::text::{name_of, shortened};
use answerd_api::tools::{About, Filter, ListedPreview, Summary, WantedState};

use crate::arguments::named;
use crate::output::{Lines, UNSURE};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterFlags {
    /// A part of the question, the facts, your own words or the reference, in any letter case
    #[arg(long)]
    text: Option<String>,
    /// The whole private reference
    #[arg(long, value_name = "TEXT")]
    reference: Option<String>,
    /// What this package answered, or this version of it
    #[arg(long, value_name = "NAME[@VERSION]")]
    package: Option<String>,
    /// What this plugin answered, or this version of it
    #[arg(long, value_name = "NAME[@VERSION]")]
    plugin: Option<String>,
    /// published, superseded, revoked, expired or preview; or a preview that is prepared, waiting or approved
    #[arg(long, value_parser = named::<WantedState>)]
    state: Option<WantedState>,
    /// The cursor that an earlier list printed, a date or a time
    #[arg(long, value_name = "CURSOR")]
    changed_since: Option<String>,
    /// Those of every token, and not only yours. It needs the scope admin
    #[arg(long)]
    all: bool,
}

impl From<FilterFlags> for Filter {
    fn from(FilterFlags { text, reference, package, plugin, state, changed_since, all }: FilterFlags) -> Self {
        Self { text, reference, package, plugin, state, changed_since, preparation_id: None, all }
    }
}

pub fn describe(out: &mut Lines, publications: &[Summary], previews: &[ListedPreview], unread: u64) {
    for preview in previews {
        let until = preview.expires_at.to_the_minute();
        out.line(format_args!(
            "{:<20}  {:<10}  {}  until {until}",
            "preview",
            name_of(&preview.state),
            preview.preview_url
        ));
        describe_content(out, &preview.about);
    }
    for publication in publications {
        let published = publication.published_at.to_the_minute();
        let state = name_of(&publication.state);
        let until =
            publication.expires_at.map(|until| format!("  until {}", until.to_the_minute())).unwrap_or_default();
        out.line(format_args!("{published}  {state:<10}  {}{until}", publication.public_url));
        describe_content(out, &publication.about);
        if let Some(correction) = publication.superseded_by {
            out.line(format_args!("    Corrected by {correction}"));
        }
    }
    if unread > 0 {
        out.marked(UNSURE, "Not searched:", format_args!("{unread} that are damaged; `answerd check` names them"));
    }
}

fn describe_content(out: &mut Lines, About { question, reference, matched, token }: &About) {
    if let Some(question) = question {
        out.line(format_args!("    {}", shortened(question.clone(), 200)));
    }
    for (name, value) in [("Found in", matched), ("Reference", reference), ("Token", token)] {
        if let Some(value) = value {
            out.line(format_args!("    {name}: {value}"));
        }
    }
}
