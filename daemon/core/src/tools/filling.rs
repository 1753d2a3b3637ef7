//! Naming the field of a form that is at fault.

use answerd_api::tools::Refused;
use answerd_plugin::form::{Form, Values};
use serde_json::Value;

/// Filling in would pass over a value that names no field.
pub fn misfit(form: &Form, values: &Values) -> Option<Refused> {
    let refused = |id: &str, message: &str| Refused { field: Some(id.to_owned()), message: message.to_owned() };
    if let Some(id) = values.keys().find(|id| form.fields.iter().all(|field| field.id != **id)) {
        return Some(refused(id, "the form has no such field"));
    }
    let mut required = form.fields.iter().filter(|field| field.required && field.default.is_none());
    required
        .find(|field| values.get(&field.id).is_none_or(Value::is_null))
        .map(|field| refused(&field.id, "it is required"))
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
