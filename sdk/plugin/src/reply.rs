//! A result together with its short answer and its view.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::abi::{COMPUTED, RunOutput};
use crate::default_view;
use crate::view::View;

/// Return this in place of a bare result to choose the view or the short answer.
#[derive(Debug)]
pub struct Reply<T> {
    pub result: T,
    answer: Map<String, Value>,
    view: Option<View>,
}

impl<T: Serialize> Reply<T> {
    pub fn new(result: T) -> Self {
        Self { result, answer: Map::new(), view: None }
    }

    pub fn view(self, view: View) -> Self {
        Self { view: Some(view), ..self }
    }

    /// Sets a field of the short answer, usually `value`. With none set, `value` is the whole result.
    pub fn answer(mut self, field: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("an answer's fields must serialise as JSON");
        self.answer.insert(field.to_owned(), value);
        self
    }

    /// Reports an `evaluationStatus` other than `COMPUTED`.
    pub fn status(self, status: &str) -> Self {
        self.answer("evaluationStatus", status)
    }

    /// Changes the result, and keeps the answer and the view.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Reply<U> {
        Reply { result: change(self.result), answer: self.answer, view: self.view }
    }

    pub(crate) fn into_output(mut self) -> serde_json::Result<Vec<u8>> {
        if self.answer.is_empty() {
            self.answer.insert("value".to_owned(), serde_json::to_value(&self.result)?);
        }
        self.answer.entry("evaluationStatus").or_insert_with(|| COMPUTED.into());
        let view = match self.view {
            Some(view) => view,
            None => default_view::of(&self.result)?,
        };
        serde_json::to_vec(&RunOutput::Answered { result: self.result, answer: self.answer.into(), view })
    }
}
