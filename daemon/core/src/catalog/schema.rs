//! Checking arguments against a JSON Schema, with errors that name the field.

use answerd_api::{Error, Result};
use answerd_document::json;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use serde_json::Value;

pub struct Schema {
    pub json: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    /// Compiles a schema. A `$ref` to anything outside it is refused, and never fetched.
    pub fn new(json: Value) -> Result<Self, String> {
        let validator = jsonschema::options().offline().build(&json).map_err(|error| error.to_string())?;
        Ok(Self { json, validator })
    }

    /// Checks arguments as clients send them. Objects and lists that came as strings are decoded. A field that is null
    /// or an empty list counts as absent, unless the schema takes that value.
    pub fn accept(&self, arguments: &mut Value) -> Result<()> {
        decode_strings(arguments, &self.json, json::MAX_DEPTH)?;
        if self.validator.is_valid(arguments) {
            return Ok(());
        }

        let mut blanks = Vec::new();
        for error in self.validator.iter_errors(arguments) {
            note_blanks(&error, &mut blanks);
        }
        for (parent, name) in blanks.iter().filter_map(|pointer| pointer.rsplit_once('/')) {
            if let Some(Value::Object(fields)) = arguments.pointer_mut(parent) {
                fields.remove(&name.replace("~1", "/").replace("~0", "~"));
            }
        }
        self.check(arguments)
    }

    pub fn check(&self, value: &Value) -> Result<()> {
        if self.validator.is_valid(value) {
            return Ok(());
        }

        // A misspelt field is also a missing one, and the misspelling is the better thing to report.
        let is_unknown =
            |error: &ValidationError| matches!(error.kind(), ValidationErrorKind::AdditionalProperties { .. });
        match self.validator.iter_errors(value).take(16).min_by_key(|error| !is_unknown(error)) {
            Some(error) => Err(self.explain(&error)),
            None => Ok(()),
        }
    }

    fn explain(&self, error: &ValidationError) -> Error {
        let path = error.instance_path().iter().fold(String::new(), |path, segment| match segment {
            LocationSegment::Index(index) => format!("{path}[{index}]"),
            LocationSegment::Property(name) => join(&path, &name),
        });
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let name = unexpected.first().map_or("", String::as_str);
                let known = self.fields_beside(error.schema_path().as_str());
                let message = format!("unknown field {name:?}; the fields are {}", known.join(", "));
                Error::invalid(message).at(join(&path, name)).suggest(name, known)
            }
            ValidationErrorKind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                Error::invalid(format!("the field {property} is required")).at(join(&path, name))
            }
            ValidationErrorKind::Enum { options } => {
                let given = error.instance().as_str().unwrap_or_default();
                let known = options.as_array().into_iter().flatten().filter_map(Value::as_str);
                Error::invalid(format!("the value must be one of {options}")).at(path).suggest(given, known)
            }
            _ => Error::invalid(error.masked_with("the value").to_string()).at(path),
        }
    }

    /// The names of the fields in the part of the schema that has the keyword at this pointer.
    fn fields_beside(&self, keyword: &str) -> Vec<&str> {
        let parent = keyword.rsplit_once('/').map_or("", |(parent, _)| parent);
        match self.json.pointer(&format!("{parent}/properties")) {
            Some(Value::Object(fields)) => fields.keys().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }
}

/// Adds the JSON Pointer of each null and empty list that this error is about.
fn note_blanks(error: &ValidationError, blanks: &mut Vec<String>) {
    use ValidationErrorKind::{AnyOf, MinItems, OneOfNotValid};
    match (&**error.instance(), error.kind()) {
        (Value::Null, _) => blanks.push(error.instance_path().to_string()),
        (Value::Array(items), MinItems { .. }) if items.is_empty() => blanks.push(error.instance_path().to_string()),
        (_, AnyOf { context } | OneOfNotValid { context }) => {
            context.iter().flatten().for_each(|inner| note_blanks(inner, blanks));
        }
        _ => {}
    }
}

fn decode_strings(value: &mut Value, schema: &Value, levels: usize) -> Result<()> {
    if let Value::String(text) = value
        && text.trim_start().starts_with(['{', '['])
        && (allows(schema, "object") || allows(schema, "array"))
        && !allows(schema, "string")
    {
        *value = json::parse(text.as_bytes(), levels)?;
    }

    let levels = levels.saturating_sub(1);
    if let Value::Object(fields) = value
        && let Some(known) = schema.get("properties")
    {
        for (name, field) in fields {
            decode_strings(field, &known[name], levels).map_err(|error| error.within(name))?;
        }
    }
    if let Value::Array(items) = value
        && let Some(each) = schema.get("items")
    {
        for item in items {
            decode_strings(item, each, levels)?;
        }
    }
    Ok(())
}

fn allows(schema: &Value, kind: &str) -> bool {
    match &schema["type"] {
        Value::Array(kinds) => kinds.iter().any(|known| known == kind),
        only => only == kind,
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}
