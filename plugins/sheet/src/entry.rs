//! What may be entered in a cell, by its value, its format and its validation.

use std::ops::Bound;

use answerd_plugin::{Refusal, Result};
use ironcalc::base::Model;
use ironcalc::base::formatter::lexer::{Lexer, Token, is_likely_date_number_format};
use ironcalc::base::types::Workbook;
use serde_json::Value as Json;

use crate::markup::Validation;
use crate::place::{Area, At};
use crate::value::{Value, cell_at, date_of, format_at, is_computed, serial_of};

const MOST_CHOICES: usize = 1000;
/// As in Excel.
const LONGEST_TEXT: usize = 32_767;

pub struct Entry {
    pub kind: Kind,
    pub choices: Vec<Value>,
    pub least: Bound<f64>,
    pub most: Bound<f64>,
    pub is_whole: bool,
    pub prompt: String,
    pub format: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Percent,
    Date,
    Time,
    Text,
    Boolean,
    /// It is empty, and nothing says what it is for.
    Any,
}

impl Entry {
    pub fn at(at: At, model: &Model, validations: &[Validation]) -> Self {
        let validation = validations.iter().find(|it| it.areas.iter().any(|area| area.contains(at)));
        let format = format_at(model, at);
        let mut entry = Self {
            kind: kind_of(&Value::at(&model.workbook, at), &format, validation.map_or("", |it| &it.kind)),
            choices: Vec::new(),
            least: Bound::Unbounded,
            most: Bound::Unbounded,
            is_whole: false,
            prompt: validation.map(|it| it.prompt.clone()).unwrap_or_default(),
            format,
        };
        match validation.filter(|it| it.stops) {
            Some(list) if list.kind == "list" => {
                entry.choices = choices_of(&list.formulas[0], at.sheet, &model.workbook).unwrap_or_default();
            }
            Some(range) if ["whole", "decimal", "date"].contains(&&*range.kind) => {
                (entry.least, entry.most) = bounds_of(range);
                entry.is_whole = range.kind == "whole";
            }
            _ => {}
        }
        entry
    }

    /// A text in a cell of numbers is refused, since a sum would pass over it without a word.
    pub fn read(&self, given: &Json) -> Result<Value> {
        let value = match given {
            Json::Number(number) => Value::Number(number.as_f64().unwrap_or_default()),
            Json::Bool(holds) => Value::Boolean(*holds),
            Json::String(text) if text.trim_start().starts_with('=') => {
                return Err(Refusal::new("an input cannot be a formula; give its value"));
            }
            Json::String(text) if text.is_empty() => return Ok(Value::Empty),
            Json::String(text) if text.chars().count() <= LONGEST_TEXT => self.read_text(text),
            _ => return Err(Refusal::new("give a number, true or false, or a text that fits a cell")),
        };
        if !self.choices.is_empty() {
            return self.choose(&value, given);
        }

        match (self.kind, &value) {
            (Kind::Any, _) | (Kind::Boolean, Value::Boolean(_)) | (Kind::Text, Value::Text(_) | Value::Number(_)) => {}
            (Kind::Boolean, _) => return Err(Refusal::fact("give true or false")),
            (Kind::Text, _) => return Err(Refusal::fact("give a text")),
            (_, Value::Number(number)) => self.check_range(*number)?,
            (Kind::Date, _) => return Err(Refusal::fact("give a date, such as 2026-09-01")),
            (Kind::Time, _) => return Err(Refusal::fact("give a time, such as 8:30")),
            (Kind::Number | Kind::Percent, _) => return Err(Refusal::fact("give a number, such as 1250.5")),
        }
        Ok(value)
    }

    /// As a request gives it.
    pub fn to_json(&self, value: &Value) -> Json {
        match *value {
            Value::Number(serial) if self.kind == Kind::Date => date_of(serial).map_or(value.to_json(), Json::from),
            _ => value.to_json(),
        }
    }

    fn read_text(&self, text: &str) -> Value {
        let number = match self.kind {
            // As when it is typed: digits are a number, unless the cell's format is for texts.
            Kind::Text if self.format != "@" => number_of(text),
            Kind::Text | Kind::Boolean => None,
            Kind::Date => serial_of(text),
            Kind::Time => fraction_of_day(text),
            Kind::Number | Kind::Percent => number_of(text),
            Kind::Any => number_of(text).or_else(|| serial_of(text)),
        };
        number.map_or_else(|| Value::Text(text.to_owned()), Value::Number)
    }

    fn choose(&self, value: &Value, given: &Json) -> Result<Value> {
        let is_meant = |choice: &&Value| match (choice, given) {
            (Value::Text(choice), Json::String(text)) => choice.to_lowercase() == text.to_lowercase(),
            (Value::Number(choice), Json::String(text)) if number_of(text) == Some(*choice) => true,
            _ => *choice == value,
        };
        self.choices.iter().find(is_meant).cloned().ok_or_else(|| {
            let listed: Vec<_> = self.choices.iter().take(20).map(|choice| self.to_json(choice).to_string()).collect();
            Refusal::fact(format!("the workbook allows only what its list has: {}", listed.join(", ")))
        })
    }

    fn check_range(&self, number: f64) -> Result<()> {
        let (relation, bound) = match (self.least, self.most) {
            (Bound::Included(least), _) if number < least => ("at least", least),
            (Bound::Excluded(least), _) if number <= least => ("more than", least),
            (_, Bound::Included(most)) if number > most => ("at most", most),
            (_, Bound::Excluded(most)) if number >= most => ("less than", most),
            _ if self.is_whole && number.fract() != 0.0 => {
                return Err(Refusal::fact("the workbook asks for a whole number"));
            }
            _ => return Ok(()),
        };
        Err(Refusal::fact(format!(
            "the workbook asks for {relation} {}",
            Value::Number(bound).shown(&self.format, "en")
        )))
    }
}

fn kind_of(value: &Value, format: &str, validation: &str) -> Kind {
    let mut lexer = Lexer::new(format);
    let tokens: Vec<_> = std::iter::from_fn(|| Some(lexer.next_token()).filter(|it| *it != Token::EOF)).collect();
    let is_day = |token: &Token| {
        matches!(
            token,
            Token::Day | Token::DayPadded | Token::DayName | Token::DayNameShort | Token::Year | Token::YearShort
        )
    };
    match value {
        Value::Boolean(_) => Kind::Boolean,
        Value::Text(_) if !["whole", "decimal", "date"].contains(&validation) => Kind::Text,
        _ if validation == "date" || tokens.iter().any(is_day) => Kind::Date,
        _ if is_likely_date_number_format(format) => Kind::Time,
        _ if tokens.contains(&Token::Percent) => Kind::Percent,
        Value::Number(_) => Kind::Number,
        _ if tokens.iter().any(Token::is_digit) || ["whole", "decimal"].contains(&validation) => Kind::Number,
        _ if format == "@" => Kind::Text,
        _ => Kind::Any,
    }
}

/// `None` unless they are fixed. A list that formulas make could be another for other inputs.
fn choices_of(source: &str, sheet: u32, workbook: &Workbook) -> Option<Vec<Value>> {
    if let Some(written) = source.strip_prefix('"').and_then(|list| list.strip_suffix('"')) {
        let typed = |item: &str| match item {
            "TRUE" | "FALSE" => Value::Boolean(item == "TRUE"),
            _ => number_of(item).map_or_else(|| Value::Text(item.replace("\"\"", "\"")), Value::Number),
        };
        return Some(written.split(',').map(str::trim).filter(|item| !item.is_empty()).map(typed).collect());
    }

    let defined = workbook.defined_names.iter().find(|it| it.name.to_lowercase() == source.to_lowercase());
    let area = Area::read(defined.map_or(source, |it| &it.formula), Some(sheet), workbook)?;
    let cells: Vec<_> = area.cells().take(MOST_CHOICES + 1).collect();
    if cells.len() > MOST_CHOICES || cells.iter().any(|&at| cell_at(workbook, at).is_some_and(|it| is_computed(&it))) {
        return None;
    }
    let values = cells.into_iter().map(|at| Value::at(workbook, at));
    Some(values.filter(|value| !matches!(value, Value::Empty | Value::Error(_))).collect())
}

/// Only bounds that are written as numbers count.
fn bounds_of(validation: &Validation) -> (Bound<f64>, Bound<f64>) {
    let bound = |which: usize, kind: fn(f64) -> Bound<f64>| {
        number_of(&validation.formulas[which]).map_or(Bound::Unbounded, kind)
    };
    match &*validation.operator {
        "" | "between" => (bound(0, Bound::Included), bound(1, Bound::Included)),
        "greaterThan" => (bound(0, Bound::Excluded), Bound::Unbounded),
        "greaterThanOrEqual" => (bound(0, Bound::Included), Bound::Unbounded),
        "lessThan" => (Bound::Unbounded, bound(0, Bound::Excluded)),
        "lessThanOrEqual" => (Bound::Unbounded, bound(0, Bound::Included)),
        _ => (Bound::Unbounded, Bound::Unbounded),
    }
}

/// Such as `1250.5` or `19 %`.
fn number_of(text: &str) -> Option<f64> {
    let text = text.trim();
    // Dividing by 100 would not always give the nearest number.
    let digits = text.strip_suffix('%').map_or_else(|| text.to_owned(), |digits| format!("{}e-2", digits.trim_end()));
    digits.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Of `8:30` or `8:30:15`.
fn fraction_of_day(text: &str) -> Option<f64> {
    let parts: Vec<u16> = text.trim().split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let (hours, minutes, seconds) = match parts[..] {
        [hours, minutes @ 0..60] => (hours, minutes, 0),
        [hours, minutes @ 0..60, seconds @ 0..60] => (hours, minutes, seconds),
        _ => return None,
    };
    Some((f64::from(hours) * 3600.0 + f64::from(minutes * 60 + seconds)) / 86_400.0)
}
