//! Any JSON value as nested lists that a person can read. Nothing is left out or cut short.

use answerd_document::json;
use serde_json::Value;

use crate::{Element, Output, element};

pub fn value_html(value: &Value) -> String {
    value_list(value, Output::Html).to_html()
}

pub(crate) fn value_list(value: &Value, output: Output) -> Element {
    match value {
        _ if is_short(value) => element("p").child(short(value, output)),
        Value::Array(items) => element("ol.values").children(items.iter().map(|it| output.item(list_item(it, output)))),
        _ => element("ul.values").children(fields_of(value).into_iter().map(|it| output.item(field_item(it, output)))),
    }
}

/// An object of short fields, such as one fact, takes one line.
fn list_item(value: &Value, output: Output) -> Element {
    let fields = fields_of(value);
    if fields.is_empty() || !fields.iter().all(|(_, field)| is_short(field)) {
        return element("li").child(value_list(value, output));
    }
    let mut line = element("li");
    for (index, (name, field)) in fields.into_iter().enumerate() {
        line =
            line.children((index > 0).then_some("; ")).child(field_name(name)).child(" ").child(short(field, output));
    }
    line
}

fn field_item((name, value): (&String, &Value), output: Output) -> Element {
    let item = element("li").child(field_name(name));
    if is_short(value) { item.child(" ").child(short(value, output)) } else { item.child(value_list(value, output)) }
}

fn field_name(name: &str) -> Element {
    element("span.field").child(element("bdi").child(name)).child(":")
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
fn short(value: &Value, output: Output) -> Element {
    let as_json = |value| element("bdi").child(&*String::from_utf8_lossy(&json::canonical(value)));
    match value {
        Value::String(text) if !text.is_empty() => element("bdi").child(text.as_str()),
        Value::Array(items) if !items.is_empty() => {
            let mut list = element("span");
            for (index, item) in items.iter().enumerate() {
                list = list.children((index > 0).then_some(", ")).child(output.item(as_json(item)));
            }
            list
        }
        _ => as_json(value),
    }
}

fn fields_of(value: &Value) -> Vec<(&String, &Value)> {
    let mut fields: Vec<_> = value.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(name, _)| *name);
    fields
}
