use answerd_api::tools::{self, Habits, ListForms, ListedForm, Page, ReadBatch};
use anyhow::Result;

use crate::arguments::languages;
use crate::context::Context;
use crate::fields;
use crate::output::Lines;

/// List or search the questions that have a form, or show one's fields
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  answerd forms\n  answerd forms how much am I owed\n  answerd forms us-flsa/wages_short\n  answerd forms us-flsa/wages_short --csv > rows.csv"
)]
pub struct Forms {
    /// A question in your own words, or a form's id
    query: Vec<String>,
    /// Only the forms of this package
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// The language of titles and labels
    #[arg(long, default_value = "en", value_parser = languages())]
    language: String,
    /// Print the header of this form's CSV file, for `answerd batch`
    #[arg(long, requires = "query", conflicts_with = "package")]
    csv: bool,
}

impl Forms {
    pub async fn run(self, context: &Context) -> Result<()> {
        let daemon = context.daemon()?;
        let query = self.query.join(" ");
        if self.csv {
            let table =
                daemon.call(&ReadBatch { form: query, csv: None, language: None, habits: Habits::default() }).await?;
            let mut header = csv::Writer::from_writer(Vec::new());
            header
                .write_record(table.columns.iter().map(|column| super::batch::as_text(&column.heading).into_owned()))?;
            let header = String::from_utf8(header.into_inner()?)?;
            return context.out.print_line(&table, header.trim_end());
        }

        let search = ListForms {
            package: self.package,
            query: Some(query.clone()),
            id: None,
            language: Some(self.language),
            brief: !context.out.json,
            page: Page { limit: Some(500), offset: None },
        };

        let found = daemon.call(&search).await?;
        if found.forms.iter().all(|form| form.id != query) {
            return context.out.print(&found, |out| list(out, &found));
        }
        let one = daemon.call(&ListForms { id: Some(query), brief: false, ..search }).await?;
        context.out.print(&one, |out| one.forms.iter().for_each(|form| describe(out, form)))
    }
}

fn list(out: &mut Lines, tools::Forms { forms, neural, paging }: &tools::Forms) {
    let width = forms.iter().map(|form| form.id.len()).max().unwrap_or_default();
    for form in forms {
        out.line(format_args!("{:<width$}  {}", form.id, form.title));
    }
    if forms.is_empty() {
        out.line("No form matches. Without a query, all are listed.");
    } else if paging.truncated {
        out.line(format_args!("{} of {} shown; give a query or --package", forms.len(), paging.total));
    }

    let Some(neural) = neural else { return };
    if let Some(problem) = &neural.problem {
        out.line(format_args!("Only the words were matched, because of {problem}"));
    } else if !neural.matches.is_empty() {
        out.line("");
        out.line("Close in meaning:");
        neural.matches.iter().for_each(|it| out.line(format_args!("{:<width$}  {}", it.id, it.title)));
    }
}

fn describe(out: &mut Lines, form: &ListedForm) {
    out.line(&form.title);
    out.field("Producer", &form.producer);
    if let Some(package) = &form.package {
        out.field("Package", package);
    }
    out.line("");
    fields::describe(out, form.fields.as_deref().unwrap_or_default());
}
