//! A question as a person fills it in, and how that becomes a request.

pub mod from_schema;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The input of `answerd_forms`. Each `language` is a BCP 47 tag.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Wanted {
    /// Every form. Its fields, menus and request are not read.
    List { language: String },
    /// One form, whole.
    Open { language: String, id: String },
    /// A form that has this request's values, so that a reader can change them. With none, the schema gives one.
    Fit { language: String, producer: String, request: Value },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Form {
    pub id: String,
    pub title: String,
    pub producer: String,
    /// What its package is about, in the form's language.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
    /// Further words by which a search finds it, in any language.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub keywords: String,
    #[serde(default)]
    pub fields: Vec<Field>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub menus: Vec<Menu>,
    /// The request, with `{"$value": ID}`, `{"$not": ID}` and `{"$each": ID, "item": …}` where fields go.
    #[serde(default)]
    pub request: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Field {
    pub id: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// There is no request without it. Any other field may be left as not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    /// It is asked only once `answer.needs` or `answer.mayNeed` lists its id.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub when_needed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Choice>,
    /// With units, the value is a text: the number, a space and the unit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<Choice>,
    /// A decimal or a date. Both ends count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
    /// What an empty field stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// What it holds at first. That of a group is a list of rows, each an object by the ids of its fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Those of each row of a group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub fields: Vec<Field>,
    /// The most rows that a group may have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_rows: Option<u32>,
}

/// A `decimal` is an exact number in a JSON string, and a `number` is a JSON number. A `date` is `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    #[default]
    Text,
    Boolean,
    Integer,
    Decimal,
    Number,
    Date,
    Choice,
    Group,
    Json,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub value: Value,
    pub label: String,
}

/// One question that stands for several fields, such as how someone is paid. It changes only how they are asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Menu {
    pub label: String,
    /// More than one option may be picked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub several: bool,
    pub options: Vec<MenuOption>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MenuOption {
    pub label: String,
    /// The ids of the fields that picking it shows.
    pub fields: Vec<String>,
}

/// What is filled in, by the ids of fields.
pub type Values = Map<String, Value>;

/// The fields that a part of the template can name: those of its row, and then those around it.
struct Scope<'a> {
    fields: &'a [Field],
    values: &'a Values,
    outer: Option<&'a Scope<'a>>,
}

impl Wanted {
    pub fn language(&self) -> &str {
        let (Self::List { language } | Self::Open { language, .. } | Self::Fit { language, .. }) = self;
        language
    }
}

impl Form {
    /// The request for these values. What is not filled in is left out, and so is an object that only it would fill.
    pub fn fill(&self, values: &Values) -> Value {
        Scope { fields: &self.fields, values, outer: None }.fill(&self.request).unwrap_or_else(|| json!({}))
    }

    /// What its fields hold at first.
    pub fn values(&self) -> Values {
        self.fields.iter().filter_map(|field| Some((field.id.clone(), field.value.clone()?))).collect()
    }
}

impl Field {
    pub fn new(id: impl Into<String>, label: impl Into<String>, kind: Kind) -> Self {
        Self { id: id.into(), label: label.into(), kind, ..Self::default() }
    }

    /// Where its value goes in a request.
    pub fn hole(&self) -> Value {
        json!({"$value": self.id})
    }

    /// In a list: `item` once for each row of a group, or once if any other field is filled in. Elsewhere it is the list
    /// of those items, and is left out if there are none.
    pub fn each(&self, item: Value) -> Value {
        json!({"$each": self.id, "item": item})
    }
}

impl Choice {
    pub fn new(value: impl Into<Value>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }
}

impl Scope<'_> {
    fn fill(&self, template: &Value) -> Option<Value> {
        match template {
            Value::Object(hole) if hole.contains_key("$value") => self.find(&hole["$value"]).map(|(_, it)| it.clone()),
            Value::Object(hole) if hole.contains_key("$not") => Some((!self.find(&hole["$not"])?.1.as_bool()?).into()),
            Value::Object(hole) if hole.contains_key("$each") => {
                Some(self.fill_item(template)).filter(|items| !items.is_empty()).map(Value::from)
            }
            Value::Object(members) if !members.is_empty() => {
                let filled: Values =
                    members.iter().filter_map(|(name, it)| Some((name.clone(), self.fill(it)?))).collect();
                (!filled.is_empty()).then(|| filled.into())
            }
            Value::Array(items) => Some(items.iter().flat_map(|item| self.fill_item(item)).collect()),
            constant => Some(constant.clone()),
        }
    }

    fn fill_item(&self, template: &Value) -> Vec<Value> {
        let Some(id) = template.get("$each") else { return Vec::from_iter(self.fill(template)) };
        match self.find(id) {
            Some((field, Value::Array(rows))) if field.kind == Kind::Group => {
                let row = |values| Scope { fields: &field.fields, values, outer: Some(self) }.fill(&template["item"]);
                rows.iter().filter_map(Value::as_object).filter_map(row).collect()
            }
            Some(_) => Vec::from_iter(self.fill(&template["item"])),
            None => Vec::new(),
        }
    }

    /// A field and its value, if it has one.
    fn find(&self, id: &Value) -> Option<(&Field, &Value)> {
        let Some(field) = self.fields.iter().find(|field| *id == field.id) else { return self.outer?.find(id) };
        let value = self.values.get(&field.id).filter(|value| !value.is_null()).or(field.default.as_ref())?;
        Some((field, value))
    }
}
