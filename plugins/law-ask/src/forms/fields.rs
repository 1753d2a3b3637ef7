//! The field for a value of each type.

use answerd_plugin::form::{Choice, Field, Kind};

use super::Phrasebook;
use crate::wording::{capitalize, spaced};
use crate::{Language, PERCENT, PERIOD_UNITS, Parameter, Type, Value, say};

/// A required field for a parameter, with its range.
pub fn of(book: &impl Phrasebook, id: String, parameter: &Parameter) -> Field {
    let kind = match parameter.kind {
        Type::Boolean => Kind::Boolean,
        Type::Integer | Type::Natural | Type::Period => Kind::Integer,
        Type::Decimal | Type::Percent | Type::Money(_) | Type::Quantity(_) => Kind::Decimal,
        Type::Date => Kind::Date,
        Type::Choice(_) => Kind::Choice,
        Type::Instant | Type::Text | Type::Entity(_) => Kind::Text,
    };
    let units = match &parameter.kind {
        Type::Period => PERIOD_UNITS.map(str::to_owned).into(),
        Type::Percent => vec![PERCENT.to_owned()],
        Type::Money(Some(unit)) | Type::Quantity(Some(unit)) => vec![unit.to_string()],
        open @ (Type::Money(None) | Type::Quantity(None)) => book.units(open),
        _ => Vec::new(),
    };
    let options = if let Type::Choice(choice) = &parameter.kind { &choice.options[..] } else { &[] };

    // A field's bounds are plain numbers, which cannot hold for every unit of a period. The plugin checks those.
    let range = parameter.range.as_deref().filter(|_| parameter.kind != Type::Period);
    let is_count = matches!(parameter.kind, Type::Natural | Type::Period);
    Field {
        required: true,
        choices: options.iter().map(|option| Choice::new(&**option, book.option(option))).collect(),
        units: units.iter().map(|unit| Choice::new(&**unit, unit_name(unit, book.language()))).collect(),
        min: range.and_then(|range| range.from.as_ref()).map(bound).or(is_count.then(|| "0".to_owned())),
        max: range.and_then(|range| range.to.as_ref()).map(bound),
        ..Field::new(id, capitalize(&book.noun(parameter)), kind)
    }
}

pub fn unit_name(unit: &str, language: Language) -> String {
    match unit {
        "calendar_day" => say!(language, "days", "календарные дни", "Tage"),
        "calendar_week" => say!(language, "weeks", "недели", "Wochen"),
        "calendar_month" => say!(language, "months", "месяцы", "Monate"),
        "calendar_year" => say!(language, "years", "годы", "Jahre"),
        "business_day" => say!(language, "working days", "рабочие дни", "Arbeitstage"),
        other => spaced(other),
    }
}

fn bound(value: &Value) -> String {
    match value {
        Value::Amount(size, _) => size.text(0),
        other => other.to_string(),
    }
}
