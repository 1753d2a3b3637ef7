//! The engine's terms and formulas, by the canon's labels.

use answerd_law_ask::wording::quoted;
use answerd_law_ask::{Language, Number, Value as Typed, say};
use serde_json::Value;

use crate::canon::{Canon, Node, local, parsed};

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub canon: &'a Canon,
    pub language: Language,
}

impl<'a> Words<'a> {
    pub fn label(self, id: &'a str) -> &'a str {
        self.canon.node(id).map_or(local(id), |node| node.label(self.language))
    }

    /// A canon's labels name a relation and have no places for its arguments, so those follow in brackets.
    pub fn term(self, term: &Value) -> String {
        let text = |field: &str| term[field].as_str().unwrap_or_default();
        let list = |field: &str, between: &str| {
            term[field].as_array().into_iter().flatten().map(|it| self.term(it)).collect::<Vec<_>>().join(between)
        };
        match text("kind") {
            "literal" if text("polarity") == "negative" => {
                self.language.denial(&format!("{} [{}]", self.label(text("predicate")), list("args", ", ")))
            }
            "literal" => format!("{} [{}]", self.label(text("predicate")), list("args", ", ")),
            "status" if text("status") == "not_known" => {
                say!(self.language, "it is not known that ", "неизвестно, что ", "nicht bekannt: ")
                    + &self.term(&term["formula"])
            }
            "status" => self.term(&term["formula"]),
            "and" => list("items", &say!(self.language, "; and ", "; и ", "; und ")),
            "comparison" | "binary" => {
                format!("({} {} {})", self.term(&term["left"]), symbol(text("op")), self.term(&term["right"]))
            }
            "call" => format!("{}({})", self.label(text("function")), list("args", ", ")),
            "var" => text("var").replace('v', "x"),
            "wildcard" => "…".to_owned(),
            "entity_ref" | "const_ref" | "value" => self.value(term),
            "" => term.as_str().map_or_else(|| term.to_string(), str::to_owned),
            other => format!("({other} …)"),
        }
    }

    /// A value as a request would write it.
    pub fn plain(self, term: &Value) -> Value {
        let (id, unit) = (term["id"].as_str(), term["currency"].as_str().or(term["unit"].as_str()));
        match (id, unit.zip(term["value"].as_str())) {
            (Some(id), _) if term["kind"] == "const_ref" => local(id).into(),
            (Some(id), _) => id
                .strip_prefix(&self.canon.namespace)
                .and_then(|rest| rest.strip_prefix(":entity:"))
                .unwrap_or(id)
                .into(),
            (None, Some((unit, size))) => format!("{size} {unit}").into(),
            (None, None) => term.get("value").unwrap_or(term).clone(),
        }
    }

    pub fn rule(self, rule: &Node) -> String {
        let (language, body, head) = (self.language, self.term(&parsed(&rule.body)), parsed(&rule.head));
        let label = rule.label(language);
        if head["kind"] != "literal" {
            return say!(
                language,
                "{label}. It applies if {body}.",
                "{label}. Применяется, если {body}.",
                "{label}. Gilt, wenn {body}."
            );
        }
        let head = self.term(&head);
        match &*rule.strength {
            "defeater" => say!(
                language,
                "{label}. If {body}, an exception blocks: {head}.",
                "{label}. Если {body}, исключение блокирует: {head}.",
                "{label}. Wenn {body}, sperrt eine Ausnahme: {head}."
            ),
            "defeasible" => say!(
                language,
                "{label}. If {body}, then normally: {head}.",
                "{label}. Если {body}, то, как правило: {head}.",
                "{label}. Wenn {body}, dann in der Regel: {head}."
            ),
            _ => say!(
                language,
                "{label}. If {body}, then: {head}.",
                "{label}. Если {body}, то: {head}.",
                "{label}. Wenn {body}, dann: {head}."
            ),
        }
    }

    fn value(self, term: &Value) -> String {
        let amount =
            term["unit"].as_str().or(term["currency"].as_str()).zip(term["value"].as_str().and_then(Number::parse));
        let is_askers =
            term["kind"] == "entity_ref" || term["type"]["name"].as_str().is_some_and(|name| local(name) == "Text");
        match (self.plain(term), amount) {
            (_, Some((unit, size))) => self.language.value(&Typed::Amount(size, unit.into())),
            (Value::Bool(holds), _) => self.language.value(&Typed::Boolean(holds)),
            (Value::String(text), _) if is_askers => quoted(&text),
            (Value::String(text), _) => text,
            (other, _) => other.to_string(),
        }
    }
}

fn symbol(operator: &str) -> &str {
    let symbols = [
        ("eq", "="),
        ("ne", "≠"),
        ("lt", "<"),
        ("le", "≤"),
        ("gt", ">"),
        ("ge", "≥"),
        ("add", "+"),
        ("sub", "−"),
        ("mul", "×"),
        ("div", "÷"),
    ];
    symbols.iter().find(|(name, _)| *name == operator).map_or(operator, |(_, symbol)| symbol)
}
