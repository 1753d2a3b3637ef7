//! `publicodes_evaluate`. The work is done in `runtime/publicodes`, by the model's own engine.

use std::collections::BTreeMap;

use answerd_plugin::form::{Form, Wanted};
use answerd_plugin::prelude::*;
use serde_json::{Value, json};

use crate::engine::Stage;
use crate::package::{Content, Script};

/// Evaluates rules of a Publicodes model, such as modele-social for French pay.
///
/// law_packages searches a model's rules. `answer.defaults` has what the model assumed, and `answer.missing` what it
/// still lacks.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The day whose law applies.
    #[schemars(extend("format" = "date"))]
    date: String,
    /// Values by rule, in the model's language: `3000 €/mois`, `oui`, `'CDD'`.
    #[serde(default)]
    situation: BTreeMap<String, Value>,
    /// The rules to give.
    #[schemars(length(min = 1, max = 50))]
    evaluate: Vec<String>,
    /// The language of the view, around the model's own texts.
    language: Option<Language>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Language {
    En,
    De,
    Ru,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Evaluation {
    values: BTreeMap<String, Quantity>,
    /// The rules whose defaults the values rest on.
    defaults: BTreeMap<String, Quantity>,
    /// Those that they rest on, and that have neither a value nor a default.
    missing: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Quantity {
    /// Null if the rule does not apply, or cannot be computed yet.
    value: Value,
    unit: Option<String>,
}

/// What loading tells of a model.
#[derive(Deserialize)]
pub struct Model {
    pub signatures: Vec<Value>,
    pub note: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    result: Evaluation,
    needs: Vec<String>,
    may_need: Vec<String>,
    view: View,
}

pub fn publicodes_evaluate(script: &Script, request: Request) -> Result<Reply<Evaluation>> {
    if !matches!(script.content, Content::Model) {
        return Err(Refusal::new("this is no Publicodes model; js_run calls a package's functions").at("package"));
    }
    let Evaluated { result, needs, may_need, view } = script.engine.call(Stage::Running, "evaluate", &request)?;
    let (values, defaults, missing) = (result.values.clone(), result.defaults.clone(), result.missing.clone());
    let reply = Reply::new(result).answer("value", values).answer("defaults", defaults).answer("missing", missing);
    Ok(reply.needing(&needs, &may_need).view(view).listing_notices())
}

pub fn forms(script: &Script, wanted: &Wanted) -> Vec<Form> {
    let argument = json!({"wanted": wanted, "reference": script.reference});
    script.engine.call(Stage::Running, "modelForms", &argument).unwrap_or_default()
}
