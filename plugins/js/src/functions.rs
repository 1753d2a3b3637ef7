//! `js_run`, and the forms of a package's exported functions.

use answerd_plugin::abi::ProducerInfo;
use answerd_plugin::form::{Field, Form, Kind, Menu, Wanted, from_schema};
use answerd_plugin::heading;
use answerd_plugin::prelude::*;
use answerd_plugin::view::Block;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::engine::Stage;
use crate::package::{Content, Script};

const PRODUCER: &str = "js_run";
const DEFAULT: &str = "default";

/// Calls a function that a JavaScript package exports.
///
/// law_packages lists a package's functions, with the schema of each one's input.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// Without it, the default export.
    function: Option<String>,
    /// The function's argument.
    #[serde(default = "no_input")]
    #[schemars(extend("type" = ["object", "array", "string", "number", "boolean", "null"]))]
    input: Value,
    /// What the clock shows, at midnight in UTC.
    #[schemars(extend("format" = "date"))]
    date: Option<String>,
}

/// A function, with what its author has attached to it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    name: String,
    title: String,
    schema: Option<Value>,
    form: Option<OwnForm>,
    uses_date: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OwnForm {
    fields: Vec<Field>,
    #[serde(default)]
    menus: Vec<Menu>,
    /// The template of the input.
    input: Value,
}

#[derive(Deserialize)]
struct Returned {
    /// As JSON, which has the author's order of fields.
    value: String,
    view: Option<Value>,
    /// The input in words: what was given, and the schema's defaults for what was not.
    stated: Vec<String>,
    assumed: Vec<String>,
}

pub fn js_run(script: &Script, request: Request) -> Result<Reply<Value>> {
    if matches!(script.content, Content::Model) {
        return Err(Refusal::new("this is a Publicodes model; ask it with publicodes_evaluate").at("package"));
    }
    let Returned { value, view, stated, assumed } = script.engine.call(Stage::Running, "run", &request)?;
    let mut view = match view {
        Some(own) => View::deserialize(own)
            .unwrap_or_else(|error| answerd_plugin::fail(&format!("the function's view is malformed: {error}"))),
        None => View::of_result(&RawValue::from_string(value.clone())?)?,
    };
    if !view.blocks.iter().any(|block| matches!(block, Block::Facts { .. })) {
        view = view.facts(stated.into_iter().map(Step::new).collect());
    }
    if !assumed.is_empty() {
        view = view.notice("DEFAULTS_USED", format!("Not stated, and so assumed: {}.", assumed.join("; ")));
    }

    let value: Value = serde_json::from_str(&value)?;
    Ok(Reply::new(value.clone()).answer("value", value).view(view).listing_notices())
}

pub fn forms(exported: &[Exported], package: &str, wanted: &Wanted) -> Vec<Form> {
    let blank = exported.iter().filter(|it| it.schema.is_some() || it.form.is_some()).map(|it| it.blank(package));
    match wanted {
        Wanted::List { .. } => blank.collect(),
        Wanted::Open { id, .. } => blank.filter(|form| form.id == *id).collect(),
        Wanted::Fit { request, .. } => {
            let name = request["function"].as_str().unwrap_or(DEFAULT);
            exported.iter().filter(|it| it.name == name).map(|it| it.fitted(request)).collect()
        }
    }
}

impl Exported {
    pub fn signature(&self) -> Value {
        json!({"function": self.name, "title": self.title, "input": self.schema})
    }

    fn blank(&self, package: &str) -> Form {
        let of_input = match &self.form {
            Some(OwnForm { fields, menus, input }) => {
                Form { fields: fields.clone(), menus: menus.clone(), request: input.clone(), ..Form::default() }
            }
            None => from_schema::blank(&self.as_producer(None), Vec::new()),
        };
        let mut request = json!({"package": package});
        if self.name != DEFAULT {
            request["function"] = self.name.as_str().into();
        }
        self.around(of_input, request)
    }

    /// Without a schema, the input's own fields are offered.
    fn fitted(&self, request: &Value) -> Form {
        let input = request.get("input");
        let of_input = from_schema::fitted(&self.as_producer(input), input.unwrap_or(&no_input()));
        self.around(of_input, request.clone())
    }

    /// Makes the form of an input that of a whole request.
    fn around(&self, mut form: Form, mut request: Value) -> Form {
        request["input"] = form.request;
        if self.uses_date || request["date"].is_string() {
            let id = if form.fields.iter().any(|field| field.id == "today") { "$today" } else { "today" };
            let value = request.get("date").filter(|date| date.is_string()).cloned();
            let today = Field { required: self.uses_date, value, ..Field::new(id, "Today’s date", Kind::Date) };
            request["date"] = today.hole();
            form.fields.insert(0, today);
        }
        Form { id: self.name.clone(), title: self.title.clone(), producer: PRODUCER.to_owned(), request, ..form }
    }

    fn as_producer(&self, input: Option<&Value>) -> ProducerInfo {
        ProducerInfo {
            id: PRODUCER.to_owned(),
            description: String::new(),
            request_schema: self.schema.clone().or(input.map(schema_of)).unwrap_or_default(),
            result_schema: None,
            package_at: None,
            declared_only: false,
        }
    }
}

/// One that this value fits.
fn schema_of(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let property = |(name, member): (&String, &Value)| {
                let mut schema = schema_of(member);
                schema["title"] = heading(name).into();
                (name.clone(), schema)
            };
            json!({"type": "object", "properties": members.iter().map(property).collect::<serde_json::Map<_, _>>()})
        }
        Value::String(_) => json!({"type": "string"}),
        Value::Number(_) => json!({"type": "number"}),
        Value::Bool(_) => json!({"type": "boolean"}),
        Value::Array(_) | Value::Null => json!({}),
    }
}

fn no_input() -> Value {
    json!({})
}
