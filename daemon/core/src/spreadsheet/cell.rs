//! A field's value, from the text that a person typed or a spreadsheet showed.

use answerd_api::tools::Habits;
use answerd_document::json;
use answerd_plugin::form::{Choice, Field, Kind};
use answerd_render::Words;
use serde_json::{Value, json};

use super::{date, number};

/// In the languages of the pages. A spreadsheet writes its own truth values in its user's language.
const YES: [&str; 9] = ["yes", "y", "true", "1", "x", "ja", "wahr", "да", "истина"];
const NO: [&str; 8] = ["no", "n", "false", "0", "nein", "falsch", "нет", "ложь"];

/// The signs that people write in place of a currency's code.
const SIGNS: [(&str, &str); 5] = [("USD", "$"), ("EUR", "€"), ("KZT", "₸"), ("GBP", "£"), ("RUB", "₽")];

/// Why a text is no value.
#[derive(Debug, PartialEq)]
pub enum Fault {
    Required,
    NoHeading,
    LongText(usize),
    NotBoolean,
    /// With what it may be.
    NotChoice(String),
    NotUnit(String),
    NotJson,
    NotNumber,
    UnclearNumber,
    NotWhole,
    ClockTime,
    Exponent,
    LongNumber,
    NotDate,
    UnclearDate,
    ShortYear,
    NoSuchDay,
    TooSmall(String),
    TooLarge(String),
}

/// Reads a field's value from `text`, which is trimmed and not empty.
pub fn read_value(field: &Field, text: &str, habits: Habits) -> Result<Value, Fault> {
    let parsed = || json::parse(text.as_bytes(), json::MAX_DEPTH).map_err(|_| Fault::NotJson);
    match field.kind {
        Kind::Text => Ok(text.into()),
        Kind::Boolean => match &*text.to_lowercase() {
            word if YES.contains(&word) => Ok(true.into()),
            word if NO.contains(&word) => Ok(false.into()),
            _ => Err(Fault::NotBoolean),
        },
        Kind::Choice => chosen(&field.choices, text).ok_or_else(|| Fault::NotChoice(listed(&field.choices))),
        Kind::Date => {
            let day = date::read(text, habits.date_order)?;
            check_range(field, |bound| day.as_str().partial_cmp(bound))?;
            Ok(day.into())
        }
        Kind::Integer | Kind::Decimal | Kind::Number => read_amount(field, text, habits),
        Kind::Group => match &field.fields[..] {
            [only] if !text.starts_with('[') => Ok(json!([{&only.id: read_value(only, text, habits)?}])),
            _ => {
                let rows = parsed()?;
                if are_entries_of(field, &rows) { Ok(rows) } else { Err(Fault::NotJson) }
            }
        },
        Kind::Json => parsed(),
    }
}

/// What this text shows of how its file writes numbers and dates.
pub fn habits_shown(field: &Field, text: &str) -> Habits {
    match field.kind {
        Kind::Date => Habits { date_order: date::order_shown(text), decimal_mark: None },
        Kind::Integer | Kind::Decimal | Kind::Number => {
            Habits { decimal_mark: number::mark_shown(&without_unit(text).0), date_order: None }
        }
        _ => Habits::default(),
    }
}

/// A text as it is, and any other value as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Fault {
    pub fn in_words(&self, words: &Words) -> String {
        let key = match self {
            Self::LongText(most) => return words.say("sheet.longText", &[("most", &most.to_string())]),
            Self::NotChoice(choices) => return words.say("sheet.notChoice", &[("choices", choices)]),
            Self::NotUnit(choices) => return words.say("sheet.notUnit", &[("choices", choices)]),
            Self::TooSmall(bound) => return words.say("problem.tooSmall", &[("bound", bound)]),
            Self::TooLarge(bound) => return words.say("problem.tooLarge", &[("bound", bound)]),
            Self::Required => "problem.required",
            Self::NoHeading => "sheet.noHeading",
            Self::NotBoolean => "sheet.notBoolean",
            Self::NotJson => "problem.notJson",
            Self::NotNumber => "problem.notNumber",
            Self::UnclearNumber => "problem.unclearNumber",
            Self::NotWhole => "problem.notWhole",
            Self::ClockTime => "problem.clockTime",
            Self::Exponent => "sheet.exponent",
            Self::LongNumber => "problem.tooLong",
            Self::NotDate => "problem.notDate",
            Self::UnclearDate => "problem.unclearDate",
            Self::ShortYear => "problem.shortYear",
            Self::NoSuchDay => "problem.noSuchDay",
        };
        words.text(key).to_owned()
    }
}

fn read_amount(field: &Field, text: &str, habits: Habits) -> Result<Value, Fault> {
    let (digits, typed_unit) = without_unit(text);
    let mut decimal = match number::read(&digits, habits.decimal_mark) {
        Err(Fault::NotNumber) if field.kind == Kind::Integer => return Err(Fault::NotWhole),
        outcome => outcome?,
    };

    let unit = match (&field.units[..], &*typed_unit) {
        ([], "") => None,
        ([], _) => return Err(Fault::NotNumber),
        ([only], "") => Some(only.value.clone()),
        (units, typed) => {
            let code = SIGNS.iter().find(|(_, sign)| *sign == typed).map(|(code, _)| *code);
            let unit = chosen(units, typed).or_else(|| chosen(units, code?));
            Some(unit.ok_or_else(|| Fault::NotUnit(listed(units)))?)
        }
    };

    if field.kind == Kind::Integer && decimal.contains('.') {
        return Err(Fault::NotWhole);
    }
    let size: f64 = decimal.parse().map_err(|_| Fault::NotNumber)?;
    check_range(field, |bound| size.partial_cmp(&bound.parse().ok()?))?;

    if unit.is_none() && field.kind != Kind::Decimal {
        let is_exact = decimal.bytes().filter(u8::is_ascii_digit).count() <= 15;
        if !is_exact {
            return Err(Fault::LongNumber);
        }
        return decimal.parse().map_err(|_| Fault::LongNumber);
    }
    // A plugin might take the point in 1.125 for one that groups thousands.
    if number::has_two_readings(decimal.trim_start_matches('-')) {
        decimal.push('0');
    }
    Ok(unit.map_or_else(|| decimal.clone(), |unit| format!("{decimal} {}", plain(&unit))).into())
}

/// The number with its sign, and whatever else stands before or after it.
fn without_unit(text: &str) -> (String, String) {
    let start = text.find(|letter: char| letter.is_ascii_digit() || ".,".contains(letter)).unwrap_or(0);
    let end = text.rfind(|letter: char| letter.is_ascii_digit()).map_or(text.len(), |last| last + 1).max(start);
    let before = &text[..start];
    let after = &text[end..];

    // Accountants put a negative amount in brackets.
    let is_bracketed = before.contains('(') && after.contains(')');
    let sign = if is_bracketed || before.contains(['-', '−']) { "-" } else { "" };
    let brackets: &[char] = if is_bracketed { &['(', ')'] } else { &[] };
    let unit = format!("{}{after}", before.replacen(['-', '−', '+'], "", 1)).replace(brackets, "");
    (format!("{sign}{}", &text[start..end]), unit.trim().to_owned())
}

/// `compared` says how the value stands to a bound.
fn check_range(field: &Field, compared: impl Fn(&str) -> Option<std::cmp::Ordering>) -> Result<(), Fault> {
    match (&field.min, &field.max) {
        (Some(min), _) if compared(min).is_some_and(|it| it.is_lt()) => Err(Fault::TooSmall(min.clone())),
        (_, Some(max)) if compared(max).is_some_and(|it| it.is_gt()) => Err(Fault::TooLarge(max.clone())),
        _ => Ok(()),
    }
}

/// The choice that `text` names: by its exact value, or else as the only one with that value or label in any case.
fn chosen(choices: &[Choice], text: &str) -> Option<Value> {
    if let Some(exact) = choices.iter().find(|choice| plain(&choice.value) == text) {
        return Some(exact.value.clone());
    }
    let text = text.to_lowercase();
    let mut alike =
        choices.iter().filter(|it| plain(&it.value).to_lowercase() == text || it.label.to_lowercase() == text);
    let first = alike.next()?;
    alike.next().is_none().then(|| first.value.clone())
}

fn listed(choices: &[Choice]) -> String {
    choices.iter().map(|choice| plain(&choice.value)).collect::<Vec<_>>().join(", ")
}

/// Whether each entry names only the fields of its group, and all that are required.
fn are_entries_of(group: &Field, rows: &Value) -> bool {
    let fits = |row: &Value| {
        let Some(row) = row.as_object() else { return false };
        let is_known = |id: &String| group.fields.iter().any(|field| field.id == *id);
        row.keys().all(is_known) && group.fields.iter().all(|field| !field.required || row.contains_key(&field.id))
    };
    rows.as_array().is_some_and(|rows| rows.iter().all(fits))
}
