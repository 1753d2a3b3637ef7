//! Checking arguments against a JSON Schema, with errors that name the field.

use answerd_document::json;
use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use serde_json::Value;

use crate::error::{Error, Result};

pub struct Schema {
    pub json: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    /// A `$ref` to anything outside the schema is refused, and never fetched.
    pub fn new(json: Value) -> Result<Self, String> {
        let validator = jsonschema::options().offline().build(&json).map_err(|error| error.to_string())?;
        Ok(Self { json, validator })
    }

    /// Decodes objects and lists that were sent as strings, as models often do, and then checks the whole.
    pub fn accept(&self, arguments: &mut Value) -> Result<()> {
        decode_strings(arguments, &self.json, json::MAX_DEPTH)?;
        self.check(arguments)
    }

    pub fn check(&self, value: &Value) -> Result<()> {
        if self.validator.is_valid(value) {
            return Ok(());
        }
        // A misspelt field is also a missing one, and the misspelling is the better thing to report.
        let is_unknown = |error: &jsonschema::ValidationError| {
            matches!(error.kind(), ValidationErrorKind::AdditionalProperties { .. })
        };
        let Some(error) = self.validator.iter_errors(value).take(16).min_by_key(|error| !is_unknown(error)) else {
            return Ok(());
        };
        let path = error.instance_path().iter().fold(String::new(), |path, segment| match segment {
            LocationSegment::Index(index) => format!("{path}[{index}]"),
            LocationSegment::Property(name) => join(&path, &name),
        });
        let rule = |sibling: &str| {
            error
                .schema_path()
                .as_str()
                .rsplit_once('/')
                .and_then(|(parent, _)| self.json.pointer(&format!("{parent}/{sibling}")))
        };
        Err(match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let name = unexpected.first().map_or("", String::as_str);
                let known: Vec<_> = rule("properties")
                    .and_then(Value::as_object)
                    .into_iter()
                    .flat_map(|fields| fields.keys())
                    .map(String::as_str)
                    .collect();
                Error::invalid(format!("unknown field {name:?}; the fields are {}", known.join(", ")))
                    .at(join(&path, name))
                    .suggest(name, known)
            }
            ValidationErrorKind::Required { property } => Error::invalid(format!("the field {property} is required"))
                .at(join(&path, property.as_str().unwrap_or_default())),
            ValidationErrorKind::Enum { options } => {
                let known = options.as_array().into_iter().flatten().filter_map(Value::as_str);
                Error::invalid(format!("the value must be one of {options}"))
                    .at(path)
                    .suggest(error.instance().as_str().unwrap_or_default(), known)
            }
            _ => Error::invalid(error.masked_with("the value").to_string()).at(path),
        })
    }
}

fn decode_strings(value: &mut Value, schema: &Value, levels: usize) -> Result<()> {
    let allows = |kind: &str| {
        schema["type"] == kind || schema["type"].as_array().is_some_and(|kinds| kinds.iter().any(|known| known == kind))
    };
    if let Value::String(text) = value
        && text.trim_start().starts_with(['{', '['])
        && (allows("object") || allows("array"))
        && !allows("string")
    {
        *value = json::parse(text.as_bytes(), levels)?;
    }
    let levels = levels.saturating_sub(1);
    match (value, schema.get("properties"), schema.get("items")) {
        (Value::Object(fields), Some(known), _) => fields.iter_mut().try_for_each(|(name, field)| {
            decode_strings(field, &known[name], levels).map_err(|error| error.within(name))
        }),
        (Value::Array(items), _, Some(each)) => {
            items.iter_mut().try_for_each(|item| decode_strings(item, each, levels))
        }
        _ => Ok(()),
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}
