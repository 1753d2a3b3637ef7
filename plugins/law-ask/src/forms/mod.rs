//! The forms that every law engine builds alike: a question, its parties, and a field for each fact that it can need.

mod facts;
mod fields;

use std::rc::Rc;

use answerd_plugin::form::{Choice, Field, Form, Kind};
use serde_json::{Value as Json, json};

use crate::wording::capitalize;
use crate::{Language, Parameter, Type, Value, Vocabulary, say};

/// What a form needs to know of a package, in one language.
pub trait Phrasebook {
    type Vocabulary: Vocabulary;

    fn vocabulary(&self) -> &Self::Vocabulary;
    fn language(&self) -> Language;
    /// How many of a relation's first arguments determine the rest.
    fn key(&self, relation: usize) -> usize;
    /// What its field is called: a question, or its statement with a gap for each argument that is `None`.
    fn prompt(&self, relation: usize, args: &[Option<Value>]) -> String;
    fn help(&self, relation: usize) -> Option<String>;
    /// What a parameter stands for, such as "employee".
    fn noun(&self, parameter: &Parameter) -> String;
    fn option(&self, name: &str) -> String;
    /// The units that an amount of this type may have, when the type leaves that open.
    fn units(&self, kind: &Type) -> Vec<String>;
}

/// A form about one case, in the making.
pub struct CaseForm<'a, P> {
    book: &'a P,
    pub fields: Vec<Field>,
    /// Its template.
    pub request: Json,
    /// At most one of each type. Every fact is about them.
    parties: Vec<Party>,
}

struct Party {
    kind: Rc<str>,
    /// What labels call it.
    name: Value,
    /// What stands for it in the template.
    argument: Json,
}

impl<'a, P: Phrasebook> CaseForm<'a, P> {
    /// An empty form that asks for the date of law.
    pub fn new(book: &'a P, package: &str) -> Self {
        Self::on(book, json!({"package": package, "language": book.language().tag()}))
    }

    /// Starts from a request. What gets no field stays as it is.
    pub fn on(book: &'a P, request: Json) -> Self {
        let language = book.language();
        let mut form = Self { book, fields: Vec::new(), request, parties: Vec::new() };
        let label = say!(language, "Date of law", "Дата права", "Rechtsstand");
        let help = say!(
            language,
            "The day whose law applies: usually the day of the events.",
            "День, право которого применяется: обычно день событий.",
            "Der Tag, dessen Recht gilt: meist der Tag des Geschehens."
        );
        form.add_at(
            &["legalTime"],
            Field { required: true, help: Some(help), ..Field::new("legalTime", label, Kind::Date) },
        );
        form
    }

    /// Adds a field whose value goes to these nested members. It starts with what the request has there.
    pub fn add_at(&mut self, path: &[&str], field: Field) {
        let place = path.iter().fold(&mut self.request, |object, name| &mut object[name]);
        let value = Some(std::mem::replace(place, field.hole())).filter(|value| !value.is_null());
        self.fields.push(Field { value, ..field });
    }

    /// Asks about a relation: for its last value if it has one, and otherwise whether it holds.
    pub fn ask_about(&mut self, relation: usize) {
        let signature = self.book.vocabulary().signature(relation);
        let open = open_position(self.book, relation);
        let mut args = self.arguments(&signature.parameters[..open.unwrap_or(signature.parameters.len())]);
        args.extend(open.map(|position| signature.parameters[position].write(None)));

        self.request["kind"] = if open.is_some() { "collect" } else { "truth" }.into();
        self.request["predicate"] = json!(signature.name);
        self.request["args"] = args.into();
    }

    /// Adds a field for each of a question's own parameters, and gives their places in the template.
    pub fn arguments(&mut self, parameters: &[Parameter]) -> Vec<Json> {
        let mut args = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let mut field = fields::of(self.book, format!("the.{}", parameter.name), parameter);
            if let Some(kind) = party_type(parameters, position) {
                let role = role(self.book, parameter);
                self.parties.push(Party {
                    kind: kind.clone(),
                    name: Value::Text(role.as_str().into()),
                    argument: field.hole(),
                });
                field = Field { required: false, default: Some(role.into()), ..field };
            }
            args.push(field.hole());
            self.fields.push(field);
        }
        args
    }

    /// Takes the entities among these arguments as parties that have no field, where their type has none yet.
    pub fn fix_parties(&mut self, parameters: &[Parameter], name: impl Fn(usize) -> Option<Value>) {
        for position in 0..parameters.len() {
            if let Some(kind) = party_type(parameters, position)
                && self.parties.iter().all(|party| party.kind != *kind)
                && let Some(name) = name(position)
            {
                self.parties.push(Party { kind: kind.clone(), argument: name.to_string().into(), name });
            }
        }
    }

    /// The fields of the kind `deadline`.
    pub fn add_period(&mut self) {
        let language = self.book.language();
        let required = |id, label, kind| Field { required: true, ..Field::new(id, label, kind) };
        let start = say!(language, "The period is counted from", "Срок исчисляется от", "Die Frist wird berechnet ab");
        let length = say!(language, "Its length", "Продолжительность", "Dauer der Frist");
        let unit = say!(language, "Counted in", "Единица", "Gezählt in");
        let choices = ["calendar_day", "business_day"].map(|unit| Choice::new(unit, fields::unit_name(unit, language)));

        self.request["kind"] = "deadline".into();
        self.add_at(&["deadline", "date"], required("deadline.date", start, Kind::Date));
        let days = required("deadline.days", length, Kind::Integer);
        self.add_at(&["deadline", "days"], Field { min: Some("0".into()), max: Some("100000".into()), ..days });
        self.add_at(
            &["deadline", "unit"],
            Field { choices: choices.into(), ..required("deadline.unit", unit, Kind::Choice) },
        );
    }

    pub fn add_policies(&mut self, choices: Vec<Choice>, when_needed: bool) {
        let language = self.book.language();
        let label = say!(language, "How the period is counted", "Как исчисляется срок", "Wie die Frist berechnet wird");
        let field = Field { choices, when_needed, ..Field::new("context.deadlinePolicy", label, Kind::Choice) };
        self.add_at(&["context", "deadlinePolicy"], field);
    }

    pub fn add_decision_day(&mut self, required: bool, help: Option<String>) {
        let language = self.book.language();
        let label = say!(
            language,
            "The day on which it is judged",
            "День, на который даётся оценка",
            "Der Tag der Beurteilung"
        );
        self.add_at(
            &["context", "decisionTime"],
            Field { required, help, ..Field::new("context.decisionTime", label, Kind::Date) },
        );
    }

    pub fn finish(self, heading: Form) -> Form {
        Form { fields: self.fields, request: self.request, ..heading }
    }

    /// For each parameter, the party that fills it.
    fn parties_of(&self, parameters: &[Parameter]) -> Vec<Option<&Party>> {
        let party = |position| {
            party_type(parameters, position).and_then(|kind| self.parties.iter().find(|it| it.kind == *kind))
        };
        (0..parameters.len()).map(party).collect()
    }
}

/// A form as a list shows it.
pub fn heading(id: &str, producer: &str, title: &str, keywords: String) -> Form {
    Form { id: id.to_owned(), producer: producer.to_owned(), title: capitalize(title), keywords, ..Form::default() }
}

/// What a party is called until the asker names it.
pub fn role(book: &impl Phrasebook, parameter: &Parameter) -> String {
    let noun = book.noun(parameter);
    if book.language() == Language::En && !noun.starts_with("the ") { format!("the {noun}") } else { noun }
}

/// The position of the value that a question about this relation asks for.
fn open_position(book: &impl Phrasebook, relation: usize) -> Option<usize> {
    let arity = book.vocabulary().signature(relation).parameters.len();
    (book.key(relation) < arity).then(|| arity - 1)
}

/// The type of the party at this position, if it is one. Only the first parameter of each type of entity is.
fn party_type(parameters: &[Parameter], position: usize) -> Option<&Rc<str>> {
    let kind = &parameters[position].kind;
    let Type::Entity(name) = kind else { return None };
    parameters[..position].iter().all(|earlier| earlier.kind != *kind).then_some(name)
}
