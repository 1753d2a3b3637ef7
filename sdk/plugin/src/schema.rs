//! JSON Schemas in the form that models and MCP clients handle best: inline, typed and closed.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// Marks an argument whose JSON the command line and `answerd mcp` may read from a file:
/// `#[schemars(extend("x-file" = true))]`.
pub const FILE: &str = "x-file";

/// On a request, a JSON Pointer to the package's name when that is not `/package`.
pub const PACKAGE_AT: &str = "x-package-at";

/// The schema of what `T` accepts. It refuses unknown fields.
pub fn request<T: JsonSchema>() -> Value {
    let close = |schema: &mut Schema| {
        if schema.get("properties").is_some()
            && !["oneOf", "anyOf", "allOf"].iter().any(|&key| schema.get(key).is_some())
        {
            schema.ensure_object().entry("additionalProperties").or_insert(false.into());
        }
    };
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize().with_transform(RecursiveTransform(close)))
}

/// The schema of what `T` gives.
pub fn result<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.with_transform(RecursiveTransform(tidy)).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// Joins the lines of a doc comment, and turns Rust's number formats, which validators do not know, into bounds.
fn tidy(schema: &mut Schema) {
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n\n");
    }
    let format = schema.get("format").and_then(Value::as_str).unwrap_or_default();
    if format == "uint32" {
        schema.ensure_object().entry("maximum").or_insert(u32::MAX.into());
    } else if !["int", "uint", "float", "double"].iter().any(|number| format.starts_with(number)) {
        return;
    }
    schema.remove("format");
}
