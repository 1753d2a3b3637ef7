//! Running an author's examples in the real sandbox.

use answerd_api::Result;
use answerd_api::text::shortened;
use answerd_plugin::abi::{Example, Review};
use answerd_plugin::view::{Block, View};
use answerd_sandbox::Cancel;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Catalog, Executed, Ran, Schema};
use crate::settings::Limits;

#[derive(Clone, Copy, PartialEq)]
pub enum Rigour {
    /// Only what the example expects.
    Expectations,
    /// Also the result's schema, and that a second fresh instance gives the same bytes.
    Thorough,
}

#[derive(Serialize)]
pub struct Tested {
    pub name: String,
    pub at: Option<String>,
    /// Absent when it passed.
    pub problem: Option<String>,
    /// What the view said, when it was answered otherwise than expected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<String>,
    /// This and the memory are 0 unless it was answered.
    pub fuel: u64,
    pub memory: usize,
}

impl Catalog {
    pub fn test(&self, example: &Example, limits: &Limits, rigour: Rigour) -> Tested {
        let mut tested = Tested {
            name: example.name.clone(),
            at: example.at.clone(),
            problem: None,
            found: Vec::new(),
            fuel: 0,
            memory: 0,
        };
        let ran = self.run_example(example, limits);
        if let Ok(Ran::Finished(run)) = &ran {
            tested.fuel = run.fuel;
            tested.memory = run.memory;
        }

        tested.problem = match (ran, &example.refused) {
            (Err(error), Some(words)) if error.to_string().contains(words) => None,
            (Err(error), Some(words)) => Some(format!("the refusal should contain {words:?}, and is: {error}")),
            (Err(error), None) => Some(format!("it was refused: {error}")),
            (Ok(Ran::Stopped { status, message }), _) => Some(format!("{status}: {message}")),
            (Ok(Ran::Finished(_)), Some(words)) => {
                Some(format!("it was answered, and should be refused with {words:?}"))
            }
            (Ok(Ran::Finished(run)), None) => {
                let problem = self.check_answer(example, &run, limits, rigour).err();
                if problem.is_some() {
                    tested.found = gist(&run);
                }
                problem
            }
        };
        tested
    }

    /// What the review's view says, or why it has none.
    pub fn review(&self, review: &Review, limits: &Limits) -> Vec<String> {
        let job = self.job(&review.producer, review.request.clone(), limits);
        match job.and_then(|job| job.run(&Cancel::default())) {
            Ok(Ran::Finished(run)) => gist(&run),
            Ok(Ran::Stopped { status, message }) => vec![format!("{} stopped: {status}: {message}", review.producer)],
            Err(error) => vec![format!("{} refused: {error}", review.producer)],
        }
    }

    fn run_example(&self, example: &Example, limits: &Limits) -> Result<Ran> {
        self.job(&example.producer, example.request.clone(), limits)?.run(&Cancel::default())
    }

    fn check_answer(&self, example: &Example, run: &Executed, limits: &Limits, rigour: Rigour) -> Result<(), String> {
        if let Some(expected) = &example.answer {
            compare("answer", expected, &run.response().answer)?;
        }
        if let Some(expected) = &example.result {
            compare("result", expected, &run.response().result)?;
        }
        if rigour == Rigour::Expectations {
            return Ok(());
        }

        if let Some(schema) = self.result_schema(&example.producer, run) {
            let misfit = |problem| format!("the result does not fit its schema: {problem}");
            let schema = Schema::new(schema.clone()).map_err(misfit)?;
            schema.check(&run.response().result).map_err(|error| misfit(error.to_string()))?;
        }
        let again = self.job(&example.producer, example.request.clone(), limits);
        match again.and_then(|job| job.silent().run(&Cancel::default())) {
            Ok(Ran::Finished(second)) if second.response_hash == run.response_hash => Ok(()),
            _ => Err("a second fresh instance gave other bytes".to_owned()),
        }
    }

    /// The schema of a producer's result, as the plugin that made this run declares it.
    fn result_schema(&self, producer: &str, run: &Executed) -> Option<&Value> {
        let plugin = self.plugins.iter().find(|plugin| plugin.digest() == run.checks.code_hash)?;
        plugin.manifest().producers.iter().find(|info| info.id == producer)?.result_schema.as_ref()
    }
}

/// The lines of a view that tell an author most: the verdict, the sentences below it, and the technical part.
fn gist(run: &Executed) -> Vec<String> {
    let mut lines = Vec::new();
    for block in View::deserialize(&run.response().view).unwrap_or_default().blocks {
        match block {
            Block::Verdict { text, .. } | Block::Text { text } => lines.push(text),
            Block::Technical { items } => lines.extend(items.into_iter().map(|item| item.text)),
            _ => {}
        }
    }
    lines
}

/// Names the first place where `actual` lacks what `expected` has.
fn compare(path: &str, expected: &Value, actual: &Value) -> Result<(), String> {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            for (name, field) in fields {
                compare(&format!("{path}.{name}"), field, &actual[name])?;
            }
        }
        (Value::Array(items), Value::Array(found)) if items.len() == found.len() => {
            for (index, item) in items.iter().enumerate() {
                compare(&format!("{path}[{index}]"), item, &found[index])?;
            }
        }
        _ if expected != actual => return Err(shortened(format!("{path} should be {expected}, and is {actual}"), 600)),
        _ => {}
    }
    Ok(())
}
