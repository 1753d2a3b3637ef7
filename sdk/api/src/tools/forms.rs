//! The tool that lists questions as forms.

use answerd_plugin::form::{Field, Menu, Values};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Neural, Page, Paging};

/// Lists the questions that can be asked, as forms. Start here.
///
/// Search with query and brief, get one form's fields by its id, and give their values to law_ask_form.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListForms {
    /// A name, an alias or name@version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// A question in ordinary words. The best matches come first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    pub query: Option<String>,
    /// Only the form with this id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// en (the default), ru or de.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// Leave out fields and request. Without this or package, the default limit is 5.
    #[serde(default)]
    pub brief: bool,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Forms {
    pub forms: Vec<ListedForm>,
    /// Only of a search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub neural: Option<Neural>,
    #[serde(flatten)]
    pub paging: Paging<ListForms>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedForm {
    pub id: String,
    pub title: String,
    /// Null when it takes none, or has a field for it.
    pub package: Option<String>,
    /// What that package is about.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
    pub producer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Field>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub menus: Vec<Menu>,
    /// Put a field's value for {"$value": ID}, and its negation for {"$not": ID}. {"$each": ID, "item"} is the item
    /// once for each row of a group, or once if any other field is known. Leave out what is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Value>,
}

/// Answers a form from law_forms. Nothing is stored.
///
/// Give only what is known: answer.needs names the fields to ask the person for.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AskForm {
    pub form: String,
    /// By the fields' ids. A decimal is a text such as "1.5", with its unit if it has one: "12.50 USD". A group is a
    /// list of rows, each by the ids of its own fields.
    pub values: Values,
    /// en (the default), ru or de.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}
