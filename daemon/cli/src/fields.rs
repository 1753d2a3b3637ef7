//! A form's fields on the command line: showing them, and reading their values from text.

use answerd_api::tools::Habits;
use answerd_core::spreadsheet::{plain, read_value};
use answerd_plugin::form::{Choice, Field, Kind};
use answerd_render::Words;
use anyhow::{Result, bail};
use serde_json::Value;

use crate::output::Lines;

/// For each field its id and any value, and below that its label and what it takes.
pub fn describe(out: &mut Lines, fields: &[Field]) {
    for field in fields {
        match &field.value {
            Some(value) => out.line(format_args!("{} = {}", field.id, plain(value))),
            None => out.line(&field.id),
        }
        out.line(format_args!("    {} ({})", field.label, takes(field)));
        for part in &field.fields {
            out.line(format_args!("    - {}: {} ({})", part.id, part.label, takes(part)));
        }
    }
}

/// `None` for an empty text, which says that the value is not known.
pub fn read(field: &Field, text: &str) -> Result<Option<Value>> {
    let text = text.trim();
    if text.is_empty() {
        if field.required && field.default.is_none() {
            bail!("{} is required", field.id);
        }
        return Ok(None);
    }
    match read_value(field, text, Habits::default()) {
        Ok(value) => Ok(Some(value)),
        Err(fault) => {
            bail!("{} takes {}, and not {text:?}. {}", field.id, takes(field), fault.in_words(Words::english()))
        }
    }
}

fn takes(field: &Field) -> String {
    let listed = |choices: &[Choice]| choices.iter().map(|it| plain(&it.value)).collect::<Vec<_>>().join(", ");
    let mut words = match field.kind {
        Kind::Text => "a text".to_owned(),
        Kind::Boolean => "yes or no".to_owned(),
        Kind::Integer => "a whole number".to_owned(),
        Kind::Decimal | Kind::Number => "a number".to_owned(),
        Kind::Date => "a date as YYYY-MM-DD".to_owned(),
        Kind::Choice => format!("one of {}", listed(&field.choices)),
        Kind::Group => {
            let row: Vec<_> = field.fields.iter().map(|part| format!("{:?}: …", part.id)).collect();
            let rows = format!("a JSON list such as [{{{}}}]", row.join(", "));
            if let [only] = &field.fields[..] { format!("{}, or {rows}", takes(only)) } else { rows }
        }
        Kind::Json => "JSON".to_owned(),
    };

    if !field.units.is_empty() {
        words += &format!(" in {}", listed(&field.units));
    }
    for (end, bound) in [("from", &field.min), ("up to", &field.max)] {
        if let Some(bound) = bound {
            words += &format!(" {end} {bound}");
        }
    }
    words
}
