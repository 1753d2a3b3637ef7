//! A tool as `tools/list` has it. A model reads that before its first call, so it says no more than a call needs.

use answerd_api::tools::{Arguments, GetCapabilities, OPAQUE};
use answerd_core::bundled;
use answerd_core::tools::Tool;
use rmcp::model::ToolAnnotations;
use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value, json};

/// A bundled analysis whose schema has more bytes is listed in outline.
const LONGEST_IN_FULL: usize = 800;
/// Keywords that are left out of the listing. A call that breaks one of them is told so.
const UNSAID: [&str; 5] = ["maxLength", "minLength", "maxItems", "minItems", "pattern"];

pub fn describe(tool: &Tool) -> rmcp::model::Tool {
    let mut description = tool.description().to_owned();
    let mut input = tool.input_schema();
    if is_ours(tool) {
        input = transformed(input, abridge);
    }
    // Every producer has this argument, and the default one explains it.
    if tool.name() != bundled::DEFAULT_PRODUCER
        && let Some(proof) = input.pointer_mut("/properties/proof")
    {
        *proof = type_of(proof);
    }
    if is_analysis(tool) && input.to_string().len() > LONGEST_IN_FULL {
        let first_paragraph = description.split("\n\n").next().unwrap_or_default();
        description = format!("{first_paragraph} Schema: {} {{producer}}.", GetCapabilities::TOOL);
        input = outline(&input);
    }

    // Some clients hold an error's structured content to this schema too, so it requires no field.
    let mut output = fields_of(transformed(tool.output_schema(), close_if_opaque));
    output.remove("required");

    let hints = tool.hints();
    let annotations = ToolAnnotations::new()
        .read_only(hints.read_only)
        .destructive(hints.destructive)
        .idempotent(hints.idempotent)
        .open_world(hints.open_world);
    rmcp::model::Tool::new(tool.name().to_owned(), description, fields_of(input))
        .with_raw_output_schema(output.into())
        .with_annotations(annotations)
}

/// Whether it is built in or bundled. The producers that an operator has added are listed as their authors wrote them.
fn is_ours(tool: &Tool) -> bool {
    tool.producer().is_none_or(|producer| producer.plugins.iter().any(|plugin| bundled::is_bundled(plugin.digest())))
}

fn is_analysis(tool: &Tool) -> bool {
    let has_plugin = |name| tool.producer().is_some_and(|it| it.plugins.iter().any(|it| it.manifest().name == name));
    is_ours(tool) && has_plugin(bundled::CORPUS_PLUGIN) && tool.name() != bundled::DEFAULT_PRODUCER
}

fn transformed(schema: Value, change: fn(&mut Schema)) -> Value {
    let mut schema = Schema::try_from(schema).unwrap_or_default();
    RecursiveTransform(change).transform(&mut schema);
    schema.to_value()
}

/// Drops what a model has no need of. That includes null, which stays acceptable for what is optional.
fn abridge(schema: &mut Schema) {
    close_if_opaque(schema);
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|name, value| match &**name {
        "additionalProperties" => *value != false,
        "default" => ![json!(false), json!([]), json!({}), Value::Null].contains(value),
        "minimum" => *value != 0 && *value != 1,
        "maximum" => *value != u32::MAX,
        other => !UNSAID.contains(&other) && !other.starts_with("x-"),
    });

    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::Array(kinds)) = keywords.get_mut("type") {
        kinds.retain(|kind| kind != "null");
        if let [only] = &kinds[..] {
            keywords["type"] = only.clone();
        }
    }
}

fn close_if_opaque(schema: &mut Schema) {
    if let Some(keywords) = schema.as_object_mut()
        && keywords.contains_key(OPAQUE)
    {
        keywords.retain(|name, _| name == "type");
    }
}

/// Only the arguments' names and types.
fn outline(schema: &Value) -> Value {
    let arguments = schema["properties"].as_object().into_iter().flatten();
    let arguments: Map<_, _> = arguments.map(|(name, argument)| (name.clone(), type_of(argument))).collect();
    json!({"type": "object", "properties": arguments, "required": schema.get("required").unwrap_or(&json!([]))})
}

/// Only its type, and that of any items, since some clients refuse a list whose items have no schema.
fn type_of(schema: &Value) -> Value {
    match (schema.get("type"), schema.get("items")) {
        (Some(kind), Some(items)) => json!({"type": kind, "items": type_of(items)}),
        (Some(kind), None) => json!({"type": kind}),
        (None, _) => json!({}),
    }
}

fn fields_of(schema: Value) -> Map<String, Value> {
    if let Value::Object(fields) = schema { fields } else { Map::new() }
}
