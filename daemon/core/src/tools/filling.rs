//! Naming the field of a form that is at fault.

use answerd_api::tools::Refused;
use answerd_plugin::form::{Field, Form, Kind, Values};
use serde_json::Value;

/// The first value that does not fit these fields, or the first required field that has none.
///
/// Filling in would pass over a value that names no field, and take any value of a yes-or-no field for a yes.
pub fn misfit(fields: &[Field], values: &Values) -> Option<Refused> {
    let refused = |id: &str, message: String| Refused { field: Some(id.to_owned()), message };
    if let Some(id) = values.keys().find(|id| fields.iter().all(|field| field.id != **id)) {
        return Some(refused(id, "the form has no such field".into()));
    }
    fields.iter().find_map(|field| {
        let problem = match values.get(&field.id).filter(|value| !value.is_null()) {
            Some(value) => wrong_shape(field, value),
            None => (field.required && field.default.is_none()).then(|| "it is required".into()),
        };
        Some(refused(&field.id, problem?))
    })
}

/// What is wrong with a value's shape. Whether one of the right shape is good is for the plugin to say.
fn wrong_shape(field: &Field, value: &Value) -> Option<String> {
    match (field.kind, value, field.units.first()) {
        (Kind::Json, ..) | (Kind::Boolean, Value::Bool(_), _) => None,
        (Kind::Boolean, ..) => Some("give true or false without quotes, or leave it out if it is not known".into()),
        (Kind::Group, ..) => wrong_rows(field, value),
        (Kind::Choice, ..) if field.choices.iter().any(|choice| choice.value == *value) => None,
        (_, Value::Array(_) | Value::Object(_), _) => Some("give one value, and no list or object".into()),
        (_, Value::Number(number), Some(unit)) => {
            let unit = unit.value.as_str().unwrap_or_default();
            Some(format!("give a text with one of its units, such as \"{number} {unit}\""))
        }
        _ => None,
    }
}

fn wrong_rows(group: &Field, value: &Value) -> Option<String> {
    let rows = value.as_array().and_then(|rows| rows.iter().map(Value::as_object).collect::<Option<Vec<_>>>());
    let Some(rows) = rows else {
        let members: Vec<_> = group.fields.iter().map(|field| format!("{:?}: …", field.id)).collect();
        return Some(format!("give a list of rows, such as [{{{}}}]", members.join(", ")));
    };
    rows.into_iter().zip(1..).find_map(|(row, number)| {
        let Refused { field, message } = misfit(&group.fields, row)?;
        Some(format!("row {number}, {:?}: {message}", field?))
    })
}

/// The given field that fills this part of the request, or the nearest part around it that one fills.
pub fn field_at(form: &Form, values: &Values, path: &str) -> Option<String> {
    let mut pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
    let request = form.fill(values);
    let altered = |id: &String| {
        let mut values = values.clone();
        alter(&mut values[id]);
        (id.clone(), form.fill(&values))
    };
    let mut others: Vec<_> = values.keys().map(altered).collect();
    // A name stands in many facts, so the field that changes the least is the one that is meant.
    others.sort_by_cached_key(|(_, other)| count_of_differences(&request, other));

    while !pointer.is_empty() {
        if let Some((id, _)) = others.iter().find(|(_, other)| other.pointer(&pointer) != request.pointer(&pointer)) {
            return Some(id.clone());
        }
        pointer.truncate(pointer.rfind('/')?);
    }
    None
}

/// Changes every value within it, and none of its shape.
fn alter(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(alter),
        Value::Object(members) => members.values_mut().for_each(alter),
        Value::Bool(stated) => *stated = !*stated,
        Value::Null => {}
        _ => *value = format!("not {value}").into(),
    }
}

fn count_of_differences(one: &Value, other: &Value) -> usize {
    match one {
        Value::Array(items) => items.iter().enumerate().map(|(at, it)| count_of_differences(it, &other[at])).sum(),
        Value::Object(members) => members.iter().map(|(name, it)| count_of_differences(it, &other[name])).sum(),
        _ => usize::from(one != other),
    }
}
