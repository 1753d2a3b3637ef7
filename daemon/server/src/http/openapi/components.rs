//! The named schemas, in the forms that client generators read as they are meant.

use answerd_api::tools::{Answered, OPAQUE};
use answerd_core::tools::{NamedSchemas, Tool};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

const PATH: &str = "/components/schemas";

pub struct Components {
    arguments: SchemaGenerator,
    replies: SchemaGenerator,
    /// Producers' requests, and their own definitions.
    requests: Map<String, Value>,
}

impl Components {
    pub fn new() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = PATH.into());
        Self {
            arguments: settings.clone().for_deserialize().into_generator(),
            replies: settings.for_serialize().into_generator(),
            requests: Map::new(),
        }
    }

    /// References to its arguments and to its reply.
    pub fn of_tool(&mut self, tool: &Tool) -> (Value, Value) {
        match tool.named_schemas() {
            Some(NamedSchemas { arguments, reply }) => {
                (arguments(&mut self.arguments).into(), reply(&mut self.replies).into())
            }
            None => (self.request(tool), self.reply::<Answered>()),
        }
    }

    pub fn reply<T: JsonSchema>(&mut self) -> Value {
        self.replies.subschema_for::<T>().into()
    }

    /// All the named schemas. A type that goes both ways, such as a control, is one schema, so that what a reply gives
    /// can be passed on.
    pub fn finish(mut self) -> Map<String, Value> {
        let mut all = self.replies.take_definitions(false);
        all.extend(self.arguments.take_definitions(false));
        all.extend(self.requests);
        // A tool's own schema has no references, so there a group's fields are any objects.
        if let Some(row) = all.get_mut("Field").and_then(|field| field.pointer_mut("/properties/fields/items")) {
            *row = json!({"$ref": format!("#{PATH}/Field")});
        }
        for schema in all.values_mut().filter_map(|value| <&mut Schema>::try_from(value).ok()) {
            RecursiveTransform(make_plain).transform(schema);
        }
        all
    }

    /// Adds a producer's request, and gives a reference to it. Its own references are rewritten to fit its new place.
    fn request(&mut self, tool: &Tool) -> Value {
        let name = format!("{}_request", tool.name());
        let mut schema = Schema::try_from(tool.input_schema()).unwrap_or_default();
        let relocate = |part: &mut Schema| {
            // Generators name a class by its title, and two plugins may use the same.
            part.remove("title");
            if let Some(Value::String(target)) = part.get_mut("$ref")
                && let Some(within) = target.strip_prefix('#')
            {
                *target = match within.strip_prefix("/$defs/").or(within.strip_prefix("/definitions/")) {
                    Some(definition) => format!("#{PATH}/{name}_{definition}"),
                    None => format!("#{PATH}/{name}{within}"),
                };
            }
        };
        RecursiveTransform(relocate).transform(&mut schema);

        for keyword in ["$defs", "definitions"] {
            if let Some(Value::Object(definitions)) = schema.remove(keyword) {
                self.requests.extend(definitions.into_iter().map(|(own, it)| (format!("{name}_{own}"), it)));
            }
        }
        self.requests.insert(name.clone(), schema.into());
        json!({"$ref": format!("#{PATH}/{name}")})
    }
}

fn make_plain(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // TypeScript's generator takes a field with a default to be required.
    keywords.retain(|name, _| !["default", "$schema", "$id", OPAQUE].contains(&&**name));

    // An enum with a comment on one word comes as a choice among enums, which would be typed as a union.
    if let Some(words) = keywords.get("oneOf").and_then(words_among) {
        keywords.remove("oneOf");
        keywords.extend([("type".into(), "string".into()), ("enum".into(), words.into())]);
    }

    // Python's knows `true` as a schema only in additionalProperties.
    let spell_out = |part: &mut Value| {
        if *part == true {
            *part = json!({});
        }
    };
    if let Some(items) = keywords.get_mut("items") {
        spell_out(items);
    }
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        properties.values_mut().for_each(spell_out);
    }

    let has_type = |name: &str| {
        keywords
            .get("type")
            .is_some_and(|kind| kind == name || kind.as_array().is_some_and(|kinds| kinds.contains(&name.into())))
    };
    let is_list = has_type("array");
    let is_object = has_type("object");
    let is_number = has_type("integer") || has_type("number");
    if is_list {
        keywords.entry("items").or_insert(json!({}));
    }
    // Without this, an object with no listed fields is typed as an empty one.
    if is_object && !["properties", "oneOf", "anyOf", "allOf"].iter().any(|name| keywords.contains_key(*name)) {
        keywords.entry("additionalProperties").or_insert(true.into());
    }
    // Rust's names for numbers mean nothing to others.
    if is_number {
        keywords.remove("format");
    }
}

/// `None` if one of the choices is more than fixed words.
fn words_among(choices: &Value) -> Option<Vec<Value>> {
    let words_of = |choice: &Value| match (&choice["const"], &choice["enum"]) {
        (word @ Value::String(_), _) => Some(vec![word.clone()]),
        (_, Value::Array(words)) if words.iter().all(Value::is_string) => Some(words.clone()),
        _ => None,
    };
    Some(choices.as_array()?.iter().map(words_of).collect::<Option<Vec<_>>>()?.concat())
}
