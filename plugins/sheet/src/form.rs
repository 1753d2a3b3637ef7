//! A workbook's form, with the labels, choices and ranges of its cells.

use std::ops::Bound;

use answerd_plugin::form::{self, Choice, Field, Form, Wanted};
use ironcalc::base::Model;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use crate::book::Book;
use crate::calculate::Request;
use crate::entry::{Entry, Kind};
use crate::place::At;
use crate::value::{Value, date_of};
use crate::words::{self, Language};

pub fn form(book: &Book, wanted: &Wanted) -> Option<Form> {
    let language = Language::of(wanted.language());
    match wanted {
        Wanted::Fit { request, .. } => filled(book, request.clone(), language),
        _ if book.sound_outputs.is_empty() => None,
        _ => filled(book, json!({"package": book.reference, "language": language.tag()}), language),
    }
}

/// What `law_packages` says of each input and output.
pub fn signatures(book: &Book) -> Vec<Json> {
    let model = &*book.model.borrow();
    let input = |&at: &At| {
        let Field { id, label, kind, choices, .. } = field(book, model, at, Language::En);
        let choices: Vec<_> = choices.into_iter().map(|choice| choice.value).collect();
        json!({"input": id, "label": label, "type": kind, "choices": choices})
    };
    let output = |&at: &At| json!({"output": book.cells.id_of(at, &model.workbook), "label": book.cells.label_of(at, &model.workbook)});
    book.cells.inputs.cells.iter().map(input).chain(book.sound_outputs.iter().map(output)).collect()
}

/// A form with the workbook's inputs and the request's, which holds the request's values.
fn filled(book: &Book, mut request: Json, language: Language) -> Option<Form> {
    let model = &*book.model.borrow();
    let Request { inputs, date, .. } = Request::deserialize(&request).ok()?;
    let mut fields: Vec<_> = book.cells.inputs.cells.iter().map(|&at| (at, field(book, model, at, language))).collect();
    for (id, value) in inputs.into_iter().filter(|(_, value)| !value.is_null()) {
        let at = book.cells.find(&id, &model.workbook).ok()?;
        let held = holding(Field { id, ..field(book, model, at, language) }, value);
        match fields.iter_mut().find(|(other, _)| *other == at) {
            Some((_, blank)) => *blank = held,
            None => fields.push((at, held)),
        }
    }

    let mut fields: Vec<_> = fields.into_iter().map(|(_, field)| field).collect();
    request["inputs"] = Map::from_iter(fields.iter().map(|field| (field.id.clone(), field.hole()))).into();
    if book.needs_date || date.is_some() {
        let id = if fields.iter().any(|field| field.id.eq_ignore_ascii_case("today")) { "TODAY()" } else { "today" };
        let blank = Field::new(id, language.text(words::TODAY), form::Kind::Date);
        let today = Field { required: book.needs_date, value: date.map(Json::from), ..blank };
        request["date"] = today.hole();
        fields.insert(0, today);
    }

    let labels = book.sound_outputs.iter().filter_map(|&at| book.cells.label_of(at, &model.workbook));
    Some(Form {
        id: "calculate".to_owned(),
        title: book.title.clone(),
        producer: "sheet_calculate".to_owned(),
        keywords: labels.collect::<Vec<_>>().join(" "),
        fields,
        request,
        ..Form::default()
    })
}

/// It starts empty, so that no example in the workbook is published as something that the asker stated.
fn field(book: &Book, model: &Model, at: At, language: Language) -> Field {
    let workbook = &model.workbook;
    let entry = Entry::at(at, model, &book.validations);
    let shown = |value: &Value| value.shown(&entry.format, language.tag());
    let saved = Some(shown(&Value::at(workbook, at))).filter(|saved| !saved.is_empty());
    let saved = saved.map(|saved| language.say(words::SAVED, &[&saved])).unwrap_or_default();
    let help = format!("{} {saved}", entry.prompt).trim().to_owned();

    let kind = match entry.kind {
        _ if !entry.choices.is_empty() => form::Kind::Choice,
        Kind::Number if entry.is_whole => form::Kind::Integer,
        Kind::Number => form::Kind::Number,
        Kind::Percent => form::Kind::Decimal,
        Kind::Date => form::Kind::Date,
        Kind::Boolean => form::Kind::Boolean,
        Kind::Time | Kind::Text | Kind::Any => form::Kind::Text,
    };
    let bound = |bound: Bound<f64>| match (bound, entry.kind) {
        (Bound::Included(number), Kind::Number) => Some(number.to_string()),
        (Bound::Included(serial), Kind::Date) => date_of(serial),
        _ => None,
    };
    let label = book.cells.label_of(at, workbook).unwrap_or_else(|| at.address(workbook));
    Field {
        help: Some(help).filter(|help| !help.is_empty()),
        choices: entry.choices.iter().map(|choice| Choice::new(entry.to_json(choice), shown(choice))).collect(),
        units: Vec::from_iter((kind == form::Kind::Decimal).then(|| Choice::new("%", "%"))),
        min: bound(entry.least),
        max: bound(entry.most),
        ..Field::new(book.cells.id_of(at, workbook), label, kind)
    }
}

/// A value that its field could not have given, such as a date as a number, gets a plain field.
fn holding(field: Field, value: Json) -> Field {
    let plain = match value {
        Json::Number(_) => form::Kind::Number,
        Json::Bool(_) => form::Kind::Boolean,
        _ => form::Kind::Text,
    };
    let fits = match field.kind {
        form::Kind::Choice => field.choices.iter().any(|choice| choice.value == value),
        form::Kind::Decimal => value.as_str().is_some_and(|text| text.ends_with('%')),
        form::Kind::Date => value.is_string(),
        form::Kind::Integer => value.is_number(),
        kind => kind == plain,
    };
    let field = if fits { field } else { Field { help: field.help, ..Field::new(field.id, field.label, plain) } };
    Field { value: Some(value), ..field }
}
