//! Any JSON value as nested lists that a person can read. Nothing is left out or cut short.

use answerd_document::json::Canonical;
use serde_json::Value;

use crate::Element;

pub fn value_list(parent: &mut Element, value: &Value) {
    match value {
        _ if is_short(value) => short(&mut parent.child("p"), value),
        Value::Array(items) => {
            let mut list = parent.child("ol.values");
            items.iter().for_each(|item| list_item(&mut list.child("li"), item));
        }
        _ => {
            let mut list = parent.child("ul.values");
            fields_of(value).into_iter().for_each(|(name, value)| field(&mut list.child("li"), name, value));
        }
    }
}

/// An object of short fields, such as one fact, takes one line.
fn list_item(item: &mut Element, value: &Value) {
    let fields = fields_of(value);
    if fields.is_empty() || !fields.iter().all(|(_, value)| is_short(value)) {
        return value_list(item, value);
    }
    for (index, (name, value)) in fields.into_iter().enumerate() {
        if index > 0 {
            item.text("; ");
        }
        field(item, name, value);
    }
}

fn field(item: &mut Element, name: &str, value: &Value) {
    let mut label = item.child("span.field");
    label.child("bdi").text(name);
    label.text(":");
    drop(label);
    if is_short(value) { short(item.text(" "), value) } else { value_list(item, value) }
}

/// A plain value, an empty object, or a list of plain values.
fn is_short(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(|item| !item.is_array() && !item.is_object()),
        Value::Object(fields) => fields.is_empty(),
        _ => true,
    }
}

/// In a list, texts stand in quotes, so that a comma in one cannot be taken for the next.
fn short(parent: &mut Element, value: &Value) {
    match value {
        Value::String(text) if !text.is_empty() => {
            parent.child("bdi").text(text);
        }
        Value::Array(items) if !items.is_empty() => {
            let mut list = parent.child("span");
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    list.text(", ");
                }
                as_json(&mut list, item);
            }
        }
        _ => as_json(parent, value),
    }
}

fn as_json(parent: &mut Element, value: &Value) {
    parent.child("bdi").text(Canonical::of(value).text());
}

fn fields_of(value: &Value) -> Vec<(&String, &Value)> {
    let mut fields: Vec<_> = value.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(name, _)| *name);
    fields
}
