//! A spreadsheet of cases. Each pass reads the rows again, so only a few of them are in memory at a time.

mod calls;
mod ledger;
mod publishing;
mod results;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use answerd_api::tools::{Column, DateOrder, DecimalMark, Habits, ListForms, Refused, Row};
use answerd_core::files;
use answerd_core::settings::time_to_live;
use answerd_core::spreadsheet::Sheet;
use answerd_document::Digest;
use answerd_render::Words;
use anyhow::{Result, anyhow};
pub use results::as_text;
use serde::Serialize;

use self::calls::{Calls, Step};
use self::ledger::Ledger;
use self::publishing::Publishing;
use self::results::Results;
use crate::arguments::{languages, named};
use crate::context::Context;
use crate::output::{Count, Lines, Output, Reported, usage};

/// Answer a form for each row of a CSV file, and with --publish give each row a page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  answerd forms us-flsa/wages_short --csv > rows.csv
  answerd batch us-flsa/wages_short rows.csv --out results.csv
  answerd batch us-flsa/wages_short rows.csv --out results.csv --publish --ttl 30d

Nothing is published unless every row is right. After an interruption or an approval, run the same command again.")]
pub struct Batch {
    /// A form's id, from `answerd forms`
    form: String,
    /// The cases, one in each row
    #[arg(value_name = "ROWS.csv")]
    rows: PathBuf,
    /// Where the rows go with their answers. Only you can read it
    #[arg(long, value_name = "RESULTS.csv")]
    out: PathBuf,
    /// Publish each row, and add its link and revoke secret
    #[arg(long)]
    publish: bool,
    /// How long each page stands, such as 30d [default: the server's, or until revoked]
    #[arg(long, value_name = "TIME", value_parser = time_to_live, requires = "publish")]
    ttl: Option<Duration>,
    /// The language of the answers and pages
    #[arg(long, default_value = "en", value_parser = languages())]
    language: String,
    /// How to read a number such as 1,500, where no other row shows it: point or comma
    #[arg(long, value_name = "MARK", value_parser = named::<DecimalMark>)]
    decimal_mark: Option<DecimalMark>,
    /// How to read a date such as 01/02/2026, where no other row shows it: dmy or mdy
    #[arg(long, value_name = "ORDER", value_parser = named::<DateOrder>)]
    date_order: Option<DateOrder>,
}

/// The hash of each row's response, by the row's number. Preparing must give the same again.
type Checked = HashMap<u64, Digest>;

/// What `--json` prints. Links and secrets are only in the file.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Tally {
    rows: usize,
    /// Rows whose answer still needs a fact.
    incomplete: usize,
    published: usize,
    /// By an earlier run.
    published_before: usize,
    errors: Vec<RowError>,
}

#[derive(Serialize)]
struct RowError {
    row: u64,
    /// This and the heading are null when it is about the whole row.
    column: Option<String>,
    heading: Option<String>,
    message: String,
}

impl Batch {
    pub async fn run(self, context: &Context) -> Result<()> {
        results::check_place(&self.out, &self.rows, self.publish).map_err(usage)?;
        let text = files::text(&self.rows).map_err(|error| {
            usage(anyhow!("{error:#}. A spreadsheet writes what is needed with Save as “CSV UTF-8”"))
        })?;
        let calls = Calls { daemon: context.daemon()?, form: self.form.clone(), language: self.language.clone() };
        let wanted =
            ListForms { id: Some(self.form.clone()), language: Some(self.language.clone()), ..ListForms::default() };
        let form = calls.patiently(&wanted, None).await?.forms.pop().ok_or_else(|| anyhow!("there is no such form"))?;

        let fields = form.fields.unwrap_or_default();
        let habits = Habits { decimal_mark: self.decimal_mark, date_order: self.date_order };
        let sheet = Sheet::open(&text, &fields, habits, Words::among(&self.language))
            .map_err(|error| error.at(self.rows.display().to_string()))?;

        let mut tally = Tally { rows: sheet.count(), ..Tally::default() };
        let mut results = Results::begin(&self.out, &sheet, self.publish)?;
        if self.publish {
            let ledger = Ledger::open(&self.out, &self.form)?;
            let ttl_seconds = self.ttl.map(|ttl| ttl.as_secs());
            let mut publishing = Publishing::resume(&calls, &sheet, ledger, ttl_seconds).await?;
            let checked = check(&calls, &sheet, |row| !publishing.is_prepared(row), None, &mut tally).await?;
            if tally.errors.is_empty() {
                publishing.finish(&checked, &mut results, &mut tally).await?;
            }
        } else {
            check(&calls, &sheet, |_| true, Some(&mut results), &mut tally).await?;
        }

        if !tally.errors.is_empty() {
            return refuse(context.out, tally);
        }
        results.finish()?;
        context.out.print(&tally, |out| self.describe(out, &tally))
    }

    fn describe(&self, out: &mut Lines, tally: &Tally) {
        out.field("Rows", tally.rows);
        if tally.incomplete > 0 {
            out.field("Incomplete", format_args!("{}; the column answer_needs names what they lack", tally.incomplete));
        }
        if self.publish {
            out.field("Published", tally.published);
        }
        if tally.published_before > 0 {
            out.field("Published before", tally.published_before);
        }
        out.field("Results", self.out.display());
        if self.publish {
            out.line("It holds the revoke secrets, so keep it to yourself.");
        }
    }
}

/// Asks each row that is wanted and can be read, and notes every error.
async fn check(
    calls: &Calls,
    sheet: &Sheet<'_>,
    is_wanted: impl Fn(&Row) -> bool,
    mut results: Option<&mut Results>,
    tally: &mut Tally,
) -> Result<Checked> {
    let mut checked = Checked::new();
    let columns = sheet.columns();
    let count = Count::start("Checking", sheet.count());
    for mut rows in calls::in_parts(sheet.rows()) {
        let read = rows.len();
        for row in &rows {
            let errors =
                row.problems.iter().map(|it| RowError::new(row, it.column.map(|at| &columns[at]), &it.message));
            tally.errors.extend(errors);
        }
        rows.retain(|row| row.problems.is_empty() && is_wanted(row));
        count.add(read - rows.len());

        for (row, outcome) in rows.iter().zip(calls.answer(Step::Ask, &rows, &count).await?) {
            checked.extend(outcome.response_hash.map(|hash| (row.number, hash)));
            tally.errors.extend(outcome.refusal.map(|refusal| RowError::refusing(row, &columns, &refusal)));
            if let (Some(gist), Some(results)) = (outcome.answer, &mut results) {
                tally.incomplete += usize::from(!gist.needs.is_empty());
                results.write(row, &gist, None)?;
            }
        }
    }
    Ok(checked)
}

fn refuse(out: Output, mut tally: Tally) -> Result<()> {
    tally.errors.sort_by_key(|error| error.row);
    out.print(&tally, |out| {
        for RowError { row, column, heading, message } in &tally.errors {
            match column.as_ref().zip(heading.as_ref()) {
                Some((letter, heading)) => out.line(format_args!("Row {row}, column {letter} ({heading}): {message}")),
                None => out.line(format_args!("Row {row}: {message}")),
            }
        }
        out.line(format_args!(
            "Errors: {}. No row was published by this run, and no results were written.",
            tally.errors.len()
        ));
    })?;
    Err(Reported.into())
}

impl RowError {
    fn new(row: &Row, column: Option<&Column>, message: &str) -> Self {
        Self {
            row: row.number,
            column: column.map(|column| column.letter.clone()),
            heading: column.map(|column| column.heading.clone()),
            message: message.to_owned(),
        }
    }

    /// It names the field's first column that the row fills.
    fn refusing(row: &Row, columns: &[Column], Refused { field, message }: &Refused) -> Self {
        let mut filled = columns.iter().zip(&row.cells).filter(|(_, text)| !text.is_empty()).map(|(column, _)| column);
        Self::new(row, filled.find(|column| field.is_some() && column.field == *field), message)
    }
}
