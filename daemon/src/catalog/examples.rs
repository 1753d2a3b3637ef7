//! Running an author's examples in the real sandbox.

use answerd_plugin::abi::Example;
use answerd_sandbox::Cancel;
use serde::Serialize;
use serde_json::Value;

use super::{Catalog, Executed, Ran, Schema};
use crate::config::Limits;

#[derive(Serialize)]
pub struct Tested {
    pub name: String,
    pub at: Option<String>,
    /// Absent when it passed.
    pub problem: Option<String>,
    pub fuel: u64,
    pub memory: usize,
}

impl Catalog {
    /// With `thorough`, also checks the result's schema, and that a second fresh instance gives the same bytes.
    pub fn test(&self, example: &Example, limits: &Limits, thorough: bool) -> Tested {
        let run = || self.job(&example.producer, example.request.clone(), limits)?.run(&Cancel::default());
        let mut tested =
            Tested { name: example.name.clone(), at: example.at.clone(), problem: None, fuel: 0, memory: 0 };
        tested.problem = match (run(), &example.refused) {
            (Err(error), Some(words)) if error.to_string().contains(words) => None,
            (Err(error), Some(words)) => Some(format!("the refusal should contain {words:?}, and is: {error}")),
            (Err(error), None) => Some(format!("it was refused: {error}")),
            (Ok(Ran::Stopped { status, message }), _) => Some(format!("{status}: {message}")),
            (Ok(Ran::Finished(_)), Some(words)) => {
                Some(format!("it was answered, and should be refused with {words:?}"))
            }
            (Ok(Ran::Finished(first)), None) => {
                (tested.fuel, tested.memory) = (first.fuel, first.memory);
                let is_repeatable =
                    || matches!(run(), Ok(Ran::Finished(second)) if second.response_hash == first.response_hash);
                let response = first.response();
                let mut expectations =
                    [("answer", &example.answer, &response.answer), ("result", &example.result, &response.result)]
                        .into_iter();
                let problem =
                    expectations.find_map(|(name, expected, actual)| difference(name, expected.as_ref()?, actual));
                let problem = problem.or_else(|| thorough.then(|| self.schema_problem(example, &first))?);
                problem.or_else(|| {
                    (thorough && !is_repeatable()).then(|| "a second fresh instance gave other bytes".to_owned())
                })
            }
        };
        tested
    }

    fn schema_problem(&self, example: &Example, run: &Executed) -> Option<String> {
        let plugin = self.plugins.iter().find(|plugin| plugin.digest() == run.checks.code_hash)?;
        let schema = plugin
            .manifest()
            .producers
            .iter()
            .find(|producer| producer.id == example.producer)?
            .result_schema
            .clone()?;
        let checked = Schema::new(schema)
            .and_then(|schema| schema.check(&run.response().result).map_err(|error| error.to_string()));
        checked.err().map(|problem| format!("the result does not fit its schema: {problem}"))
    }
}

/// The first place where `actual` lacks what `expected` has.
fn difference(path: &str, expected: &Value, actual: &Value) -> Option<String> {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().find_map(|(name, field)| difference(&format!("{path}.{name}"), field, &actual[name]))
        }
        (Value::Array(items), Value::Array(found)) if items.len() == found.len() => items
            .iter()
            .zip(found)
            .enumerate()
            .find_map(|(index, (item, found))| difference(&format!("{path}[{index}]"), item, found)),
        _ => (expected != actual)
            .then(|| crate::text::shortened(format!("{path} should be {expected}, and is {actual}"), 600)),
    }
}
