//! A form from a request's schema. `sdk/web/src/forms/schema.js` does the same, and both pass the vectors in
//! `tests/data/schema-forms.json`.

use serde_json::{Value, json};

use super::{Choice, Field, Form, Kind, Values};
use crate::abi::ProducerInfo;

/// The id of the one field in a row of plain values, or in a form whose schema names no field.
const ONLY: &str = "value";

/// Where in a request a part of the schema applies.
#[derive(Clone, Default)]
struct Place<'a> {
    /// The names that lead to it, joined by dots.
    id: String,
    label: String,
    is_required: bool,
    /// What the request that is being fitted has here.
    value: Option<&'a Value>,
}

/// Collects the fields of a form, or of one row.
#[derive(Default)]
struct Builder {
    fields: Vec<Field>,
    /// Then no default is filled in, since that would change the request.
    is_fitting: bool,
    /// Then a list is JSON, since groups do not nest.
    is_in_row: bool,
}

/// The form without its fields. Its title is the description's first sentence.
pub fn heading(producer: &ProducerInfo) -> Form {
    let sentence = producer.description.lines().next().unwrap_or_default().split(". ").next().unwrap_or_default();
    let title = match sentence.trim_end_matches('.') {
        "" => crate::heading(&producer.id),
        sentence => sentence.to_owned(),
    };
    Form { id: producer.id.clone(), title, producer: producer.id.clone(), ..Form::default() }
}

/// An empty form, whose first field chooses among these packages.
pub fn blank(producer: &ProducerInfo, packages: Vec<Choice>) -> Form {
    let mut builder = Builder::default();
    let request = builder.whole(&producer.request_schema, None);

    if let Some(index) = builder.package_field(producer) {
        let value = if let [only] = &packages[..] { Some(only.value.clone()) } else { None };
        let field = Field { kind: Kind::Choice, choices: packages, value, help: None, ..builder.fields.remove(index) };
        builder.fields.insert(0, Field { required: true, ..field });
    }
    Form { fields: builder.fields, request, ..heading(producer) }
}

/// A form that gives this very request until a value is changed. Its package cannot be changed.
pub fn fitted(producer: &ProducerInfo, request: &Value) -> Form {
    let mut builder = Builder { is_fitting: true, ..Builder::default() };
    let mut template = builder.whole(&producer.request_schema, Some(request));

    if let Some(index) = builder.package_field(producer)
        && let Some(place) = producer.package_at.as_ref().and_then(|pointer| template.pointer_mut(pointer))
    {
        *place = builder.fields.remove(index).value.unwrap_or_default();
    }
    Form { fields: builder.fields, request: template, ..heading(producer) }
}

impl Builder {
    /// Adds the fields of a whole request, and gives its template. If they cannot give it back exactly, it is JSON.
    fn whole(&mut self, schema: &Value, value: Option<&Value>) -> Value {
        if schema["properties"].is_object() || schema["additionalProperties"] == false {
            let template = self.object(schema, &Place { is_required: true, value, ..Place::default() });
            if value.is_none_or(|request| filled(&self.fields, template.clone()) == *request) {
                return template;
            }
            self.fields.clear();
        }
        let place = Place { id: ONLY.to_owned(), label: "JSON".to_owned(), is_required: false, value };
        self.add(place.field(schema, Kind::Json))
    }

    /// Adds the fields of one part, and gives its template. What they cannot give back exactly becomes JSON.
    fn part(&mut self, schema: &Value, place: &Place) -> Value {
        let schema = &without_null(schema);
        let first = self.fields.len();
        let template = match kind_of(schema) {
            None => self.object(schema, place),
            Some(Kind::Group) if self.is_in_row => self.add(place.field(schema, Kind::Json)),
            Some(Kind::Group) => self.group(schema, place),
            Some(kind) => self.plain(schema, place, kind),
        };

        let Some(value) = place.value else { return template };
        if filled(&self.fields[first..], json!([template])) == json!([value]) {
            return template;
        }
        self.fields.truncate(first);
        self.add(place.field(schema, Kind::Json))
    }

    /// The required properties come first. What the schema does not name stays as it is, and so does a null, which no
    /// field can hold.
    fn object(&mut self, schema: &Value, place: &Place) -> Value {
        let required: Vec<_> = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let mut properties: Vec<_> = schema["properties"].as_object().into_iter().flatten().collect();
        properties.sort_by_key(|(name, _)| (required.iter().position(|it| it == name).unwrap_or(usize::MAX), *name));

        let mut template = place.value.and_then(Value::as_object).cloned().unwrap_or_default();
        for (name, property) in properties {
            let value = place.value.and_then(|object| object.get(name));
            if value.is_some_and(Value::is_null) {
                continue;
            }
            let own_label = property["title"].as_str().map_or_else(|| crate::heading(name), str::to_owned);
            let inner = Place {
                id: joined(&place.id, ".", name),
                label: joined(&place.label, ": ", &own_label),
                is_required: place.is_required && required.contains(&&**name),
                value,
            };
            template.insert(name.clone(), self.part(property, &inner));
        }
        template.into()
    }

    fn group(&mut self, schema: &Value, place: &Place) -> Value {
        let (item, fields) = self.row(&schema["items"], place, None);
        let row_of = |item| -> Values {
            let (_, filled) = self.row(&schema["items"], place, Some(item));
            let fits = |field: &Field| fields.iter().any(|blank| blank.id == field.id && blank.kind == field.kind);
            filled.into_iter().filter(fits).filter_map(|field| Some((field.id, field.value?))).collect()
        };
        let value = place.value.and_then(Value::as_array).map(|items| items.iter().map(row_of).collect());
        let most_rows = schema["maxItems"].as_u64().and_then(|most| most.try_into().ok());

        // An empty list is a value, so a group needs no row.
        let field = Field { fields, value, most_rows, required: false, ..place.field(schema, Kind::Group) };
        let each = field.each(item);
        self.fields.push(field);
        if place.is_required || place.value.is_some() { json!([each]) } else { each }
    }

    /// The template and the fields of one item of a list.
    fn row(&self, schema: &Value, group: &Place, value: Option<&Value>) -> (Value, Vec<Field>) {
        let schema = &without_null(schema);
        let mut row = Self { fields: Vec::new(), is_fitting: self.is_fitting, is_in_row: true };
        let place = Place { is_required: true, value, ..Place::default() };
        let template = match kind_of(schema) {
            None => row.object(schema, &place),
            Some(_) => row.part(schema, &Place { id: ONLY.to_owned(), label: group.label.clone(), ..place }),
        };
        (template, row.fields)
    }

    fn plain(&mut self, schema: &Value, place: &Place, kind: Kind) -> Value {
        let choices = choices_of(schema).unwrap_or_default();
        let takes = |value: &Value| match kind {
            Kind::Text | Kind::Decimal | Kind::Date => value.is_string(),
            Kind::Boolean => value.is_boolean(),
            Kind::Integer | Kind::Number => value.is_number(),
            Kind::Choice => choices.iter().any(|choice| choice.value == *value),
            Kind::Group | Kind::Json => !value.is_null(),
        };
        let value = place.value.filter(|value| takes(value)).cloned();
        let default = schema.get("default").filter(|value| !self.is_fitting && takes(value)).cloned();

        let bound = |name: &str| schema[name].as_f64().map(|bound| bound.to_string());
        let (min, max) = (bound("minimum"), bound("maximum"));
        self.add(Field { choices, value, default, min, max, ..place.field(schema, kind) })
    }

    fn add(&mut self, field: Field) -> Value {
        let hole = field.hole();
        self.fields.push(field);
        hole
    }

    fn package_field(&self, producer: &ProducerInfo) -> Option<usize> {
        let id = producer.package_at.as_ref()?.trim_start_matches('/').replace('/', ".");
        self.fields.iter().position(|field| field.id == id)
    }
}

impl Place<'_> {
    fn field(&self, schema: &Value, kind: Kind) -> Field {
        Field {
            help: schema["description"].as_str().map(str::to_owned),
            required: self.is_required,
            value: self.value.cloned(),
            ..Field::new(&self.id, &self.label, kind)
        }
    }
}

/// What a template gives with the values that these fields hold at first.
fn filled(fields: &[Field], template: Value) -> Value {
    let form = Form { fields: fields.to_vec(), request: template, ..Form::default() };
    form.fill(&form.values())
}

/// `None` for an object, each of whose properties gets fields of its own.
fn kind_of(schema: &Value) -> Option<Kind> {
    if choices_of(schema).is_some() {
        return Some(Kind::Choice);
    }
    Some(match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("object"), _) if schema["properties"].is_object() => return None,
        (Some("array"), _) if schema["items"].is_object() => Kind::Group,
        (Some("string"), Some("date")) => Kind::Date,
        (Some("string"), Some("decimal")) => Kind::Decimal,
        (Some("string"), _) => Kind::Text,
        (Some("boolean"), _) => Kind::Boolean,
        (Some("integer"), _) => Kind::Integer,
        (Some("number"), _) => Kind::Number,
        _ => Kind::Json,
    })
}

/// The texts of an `enum`, a `const`, or a `oneOf` of those.
fn choices_of(schema: &Value) -> Option<Vec<Choice>> {
    if let Some(branches) = schema["oneOf"].as_array() {
        return Some(branches.iter().map(choices_of).collect::<Option<Vec<_>>>()?.concat());
    }
    let values = schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref))?;
    let choice = |value: &Value| Some(Choice::new(value.clone(), crate::heading(value.as_str()?)));
    values.iter().filter(|value| !value.is_null()).map(choice).collect()
}

/// The schema of a value that may also be null, as that of the value alone.
fn without_null(schema: &Value) -> Value {
    let mut plain = schema.as_object().cloned().unwrap_or_default();
    if let Some(types) = schema["type"].as_array()
        && let [only] = types.iter().filter(|kind| *kind != "null").collect::<Vec<_>>()[..]
    {
        plain.insert("type".to_owned(), only.clone());
    }
    if let Some(branches) = schema["anyOf"].as_array()
        && let [Value::Object(only)] = branches.iter().filter(|it| it["type"] != "null").collect::<Vec<_>>()[..]
    {
        plain = only.clone().into_iter().chain(plain).collect();
    }
    plain.into()
}

fn joined(outer: &str, between: &str, inner: &str) -> String {
    if outer.is_empty() { inner.to_owned() } else { format!("{outer}{between}{inner}") }
}
