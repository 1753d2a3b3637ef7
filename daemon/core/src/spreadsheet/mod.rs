//! A CSV file, as spreadsheets save it, read as the cases of a form.

mod cell;
mod columns;
mod date;
mod number;
mod records;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use answerd_api::text::shortened;
use answerd_api::tools::{Case, Column, Habits, LONGEST_QUESTION, LONGEST_REFERENCE, MOST_ROWS, Problem, Row};
use answerd_api::{Code, Error, Result};
use answerd_document::{Digest, json};
use answerd_plugin::form::{Field, Values};
use answerd_render::Words;
pub use cell::{Fault, plain, read_value};
pub use columns::template;
use serde_json::Value;

use self::columns::{Header, Role};
use self::records::{Record, records};

pub struct Sheet<'a> {
    text: &'a str,
    header: Header<'a>,
    habits: Habits,
    count: usize,
    words: &'a Words,
}

impl<'a> Sheet<'a> {
    /// Finds the header, and learns the habits that are not stated from the cells that have only one reading.
    pub fn open(text: &'a str, fields: &'a [Field], stated: Habits, words: &'a Words) -> Result<Self> {
        let text = records::without_preamble(text);
        let header = Header::find(text, fields, words)?;
        let mut sheet = Self { text, header, habits: stated, count: 0, words };

        let mut marks = Vec::new();
        let mut orders = Vec::new();
        let mut count = 0;
        for record in sheet.records() {
            count += 1;
            if count > MOST_ROWS {
                return Err(Error::new(
                    Code::TooLarge,
                    words.say("sheet.tooManyRows", &[("most", &MOST_ROWS.to_string())]),
                ));
            }
            for (role, text) in sheet.header.roles.iter().zip(&record.cells) {
                let shown = role.field().map(|field| cell::habits_shown(field, text)).unwrap_or_default();
                marks.extend(shown.decimal_mark.filter(|mark| !marks.contains(mark)));
                orders.extend(shown.date_order.filter(|order| !orders.contains(order)));
            }
        }
        if count == 0 {
            return Err(Error::invalid(words.text("sheet.noRows")));
        }

        sheet.count = count;
        sheet.habits = Habits {
            decimal_mark: stated.decimal_mark.or(the_only(&marks)),
            date_order: stated.date_order.or(the_only(&orders)),
        };
        Ok(sheet)
    }

    pub fn delimiter(&self) -> char {
        self.header.delimiter.into()
    }

    pub fn columns(&self) -> Vec<Column> {
        self.header.columns()
    }

    /// How many rows have a case.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Reads the rows. A row's key follows from its case and the equal cases above it, so sorting or adding rows
    /// changes none.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let mut seen = HashMap::<[u8; 16], u32>::new();
        self.records().map(move |record| {
            let mut row = self.read(record);
            let content = Digest::of(json::write(&row.case));
            let equals = seen.entry(*content.0.first_chunk().expect("a hash has 32 bytes")).or_default();
            *equals += 1;
            row.case.key = Some(format!("{}-{equals}", &content.hex()[..32]));
            row
        })
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        records(self.text, self.header.delimiter).filter(|record| record.number > self.header.row)
    }

    fn read(&self, Record { number, mut cells, has_open_quote }: Record) -> Row {
        let roles = &self.header.roles;
        let mut reading = Reading::default();
        if has_open_quote {
            reading.problems.push(Problem { column: None, message: self.words.text("sheet.openQuote").to_owned() });
        } else if cells.iter().skip(roles.len()).any(|text| !text.is_empty()) {
            reading.problems.push(Problem { column: None, message: self.words.text("sheet.tooManyCells").to_owned() });
        } else {
            for (column, (role, text)) in roles.iter().zip(&cells).enumerate() {
                if !text.is_empty()
                    && let Err(fault) = reading.take(role, text, self.habits)
                {
                    let message = format!("“{}”: {}", shortened(text.clone(), 80), fault.in_words(self.words));
                    reading.problems.push(Problem { column: Some(column), message });
                }
            }
            self.note_lacking(&mut reading, &cells);
        }

        cells.truncate(roles.len());
        let Reading { mut case, entries, problems } = reading;
        for ((group, _), entry) in entries {
            let rows = case.values.entry(group).or_insert(Value::Array(Vec::new()));
            rows.as_array_mut().expect("a group is a list").push(entry.into());
        }
        Row { number, cells, case, problems }
    }

    /// Names the required fields that are empty: the form's own, and those of each entry that is begun.
    fn note_lacking(&self, reading: &mut Reading, cells: &[String]) {
        let is_filled = |column: usize| cells.get(column).is_some_and(|text| !text.is_empty());
        let roles = || self.header.roles.iter().enumerate();
        for (column, role) in roles().filter(|&(column, _)| !is_filled(column)) {
            let is_begun = || roles().any(|(at, other)| is_filled(at) && other.entry() == role.entry());
            if role.is_required(is_begun) {
                reading.problems.push(Problem { column: Some(column), message: Fault::Required.in_words(self.words) });
            }
        }
    }
}

/// One row, as far as it has been read.
#[derive(Default)]
struct Reading {
    case: Case,
    /// By the group's id and the entry's number.
    entries: BTreeMap<(String, u32), Values>,
    problems: Vec<Problem>,
}

impl Reading {
    fn take(&mut self, role: &Role, text: &str, habits: Habits) -> Result<(), Fault> {
        let within = |most: usize| match text.chars().count() <= most {
            true => Ok(Some(text.to_owned())),
            false => Err(Fault::LongText(most)),
        };
        match *role {
            Role::Passed => {}
            Role::Unheaded => return Err(Fault::NoHeading),
            Role::Question => self.case.question = within(LONGEST_QUESTION)?,
            Role::Reference => self.case.reference = within(LONGEST_REFERENCE)?,
            Role::Whole(field) => {
                self.case.values.insert(field.id.clone(), read_value(field, text, habits)?);
            }
            Role::Part { group, entry, part } => {
                let value = read_value(part, text, habits)?;
                self.entries.entry((group.id.clone(), entry)).or_default().insert(part.id.clone(), value);
            }
        }
        Ok(())
    }
}

/// The one habit that a file shows. A file that shows both has none.
fn the_only<T: Copy>(shown: &[T]) -> Option<T> {
    if let [only] = *shown { Some(only) } else { None }
}
