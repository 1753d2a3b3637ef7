//! The parts of a document that a layout shows.

use std::borrow::Cow;

use answerd_document::{
    Assistant, Calculation, Code, CodeKind, Content, Credits, Digest, Invalid, PinnedPlugin, Publisher, released,
};
use answerd_plugin::view::View;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// A public page leaves a request of more bytes than this to the verifier and to `answer.json`.
const LONGEST_SERVED_REQUEST: usize = 64 << 10;

pub struct Outline<'a> {
    pub language: String,
    pub question: String,
    pub(crate) publisher: Option<Publisher>,
    pub(crate) assistant: Assistant,
    pub(crate) calculations: Vec<Outlined<'a>>,
}

/// One calculation.
pub(crate) struct Outlined<'a> {
    pub id: String,
    pub label: String,
    pub producer: String,
    /// `None` if it is too long for a public page.
    pub request: Option<Cow<'a, Value>>,
    pub status: Option<String>,
    /// A view that this release cannot read stays as JSON. It was not run again, or a later release wrote it.
    pub view: Result<View, Cow<'a, Value>>,
    /// Its plugin, and then its packages.
    pub code: Vec<(Code, Option<Credits>)>,
}

impl<'a> Outline<'a> {
    /// `code` is that of each calculation.
    pub(crate) fn of(content: &'a Content, code: &[Vec<Code>]) -> Self {
        Self {
            language: content.language.clone(),
            question: content.question.clone(),
            publisher: content.publisher.clone(),
            assistant: content.assistant.clone(),
            calculations: content.calculations.iter().zip(code).map(|(it, code)| Outlined::of(it, code)).collect(),
        }
    }

    /// For a public page. It reads an `answer.json` that a daemon wrote, and so is canonical, and passes over all
    /// that the page does not show.
    pub fn of_own(bytes: &[u8]) -> Result<Self, Invalid> {
        let text = str::from_utf8(bytes).map_err(|error| Invalid(error.to_string()))?;
        let Own { format_version, language, question, publisher, assistant, calculations } =
            serde_json::from_str(text)?;
        if format_version > Content::NEWEST_FORMAT {
            return Err(Invalid(format!("it is in format {format_version}")));
        }
        let calculations = calculations.into_iter().map(Outlined::of_own).collect::<Result<_, _>>()?;
        Ok(Self { language, question, publisher, assistant, calculations })
    }
}

impl<'a> Outlined<'a> {
    fn of(calculation: &'a Calculation, code: &[Code]) -> Self {
        Self {
            id: calculation.id.clone(),
            label: calculation.label.clone(),
            producer: calculation.producer.clone(),
            request: Some(Cow::Borrowed(&calculation.request)),
            status: calculation.answer["evaluationStatus"].as_str().map(str::to_owned),
            view: sound(View::deserialize(&calculation.view)).ok_or(Cow::Borrowed(&calculation.view)),
            code: code.iter().cloned().zip(calculation.credits().map(|credits| credits.cloned())).collect(),
        }
    }

    fn of_own(own: OwnCalculation) -> Result<Self, Invalid> {
        let OwnCalculation { id, label, producer, request, answer, view, plugin, packages } = own;
        let view = match sound(serde_json::from_str(view.get())) {
            Some(view) => Ok(view),
            None => Err(serde_json::from_str(view.get())?),
        };
        let request = Some(request.get()).filter(|json| json.len() <= LONGEST_SERVED_REQUEST);
        let request = request.map(serde_json::from_str).transpose()?;

        let identify =
            |kind, name: &str, version: &str, hash| Code::identify(kind, name, version, hash, released(), None);
        let mut code = vec![(identify(CodeKind::Plugin, &plugin.name, &plugin.version, plugin.hash), plugin.credits)];
        for OwnPackage { name, version, files, credits } in packages {
            code.push((identify(CodeKind::Package, &name, &version, Digest::of(files.get())), credits));
        }
        Ok(Self { id, label, producer, request, status: Some(answer.evaluation_status), view, code })
    }

    pub fn view(&self) -> Option<&View> {
        self.view.as_ref().ok()
    }
}

fn sound(read: serde_json::Result<View>) -> Option<View> {
    read.ok().filter(|view| view.check().is_ok())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Own<'a> {
    format_version: u32,
    language: String,
    question: String,
    publisher: Option<Publisher>,
    assistant: Assistant,
    #[serde(borrow)]
    calculations: Vec<OwnCalculation<'a>>,
}

#[derive(Deserialize)]
struct OwnCalculation<'a> {
    id: String,
    label: String,
    producer: String,
    #[serde(borrow)]
    request: &'a RawValue,
    answer: OwnAnswer,
    view: &'a RawValue,
    plugin: PinnedPlugin,
    packages: Vec<OwnPackage<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OwnAnswer {
    evaluation_status: String,
}

#[derive(Deserialize)]
struct OwnPackage<'a> {
    name: String,
    version: String,
    /// It is canonical, as all of the document is, so its hash is the package's.
    #[serde(borrow)]
    files: &'a RawValue,
    credits: Option<Credits>,
}

#[cfg(test)]
mod tests {
    use answerd_document::json;
    use serde_json::json;

    use super::*;
    use crate::{Words, document, to_text};

    fn own(format_version: u32, view: &Value) -> Vec<u8> {
        let calculation = json!({
            "id": "1", "label": "", "producer": "sum", "request": {}, "answer": {"evaluationStatus": "COMPUTED"},
            "view": view, "plugin": {"name": "sum", "version": "1", "hash": Digest::of("")}, "packages": [],
        });
        json::canonical(&json!({
            "formatVersion": format_version, "language": "en", "question": "?", "assistant": {},
            "calculations": [calculation],
        }))
    }

    #[test]
    fn a_view_from_a_later_release_is_shown_field_by_field() {
        let outline = Outline::of_own(&own(1, &json!({"blocks": [{"type": "chart", "peak": 7}]}))).unwrap();
        let text = to_text(|parent| document::served(parent, &outline, Words::english()));
        assert!(text.contains("peak: 7; type: chart"), "{text}");
    }

    #[test]
    fn a_later_format_is_not_shown_in_part() {
        let view = json!({"blocks": []});
        assert!(Outline::of_own(&own(Content::NEWEST_FORMAT, &view)).is_ok());
        assert!(Outline::of_own(&own(Content::NEWEST_FORMAT + 1, &view)).is_err());
    }
}
