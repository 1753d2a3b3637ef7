//! Statements, conditions and whole provisions in words. A variable without a value reads `[name]`.

use std::rc::Rc;

use answerd_law_ask::wording::capitalize;
use answerd_law_ask::{Ground, Language, Parameter, Value, say};
use answerd_plugin::view::Source;
use schemars::JsonSchema;
use serde::Serialize;

use crate::eval::Frame;
use crate::model::{
    Comparison, Condition, DeadlinePolicy, Duty, FOLDS, FUNCTIONS, Fold, Law, Literal, Operator, Pattern, Procedure,
    Provision, ROUNDINGS, Rule, Term, word_for,
};

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub law: &'a Law,
    pub language: Language,
}

/// In the form of a request's fact, with its words.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Statement {
    pub predicate: Rc<str>,
    pub args: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub negated: bool,
    pub text: String,
}

impl<'a> Words<'a> {
    pub fn english(law: &'a Law) -> Self {
        Self { law, language: Language::En }
    }

    pub fn statement(self, pattern: &Pattern, negated: bool) -> Statement {
        let signature = &self.law.relations[pattern.relation].signature;
        let argument = |(value, parameter): (&Option<Value>, &Parameter)| match value {
            Some(value) => parameter.kind.write(value),
            None => format!("?{}", parameter.name).into(),
        };
        let args = pattern.args.iter().zip(&signature.parameters).map(argument).collect();
        Statement { predicate: signature.name.clone(), args, negated, text: self.pattern(pattern, negated) }
    }

    pub fn ground(self, ground: &Ground) -> String {
        self.sentence(ground.relation, ground.negated, |position| self.language.value(&ground.args[position]))
    }

    pub fn pattern(self, pattern: &Pattern, negated: bool) -> String {
        let parameters = &self.law.relations[pattern.relation].signature.parameters;
        self.sentence(pattern.relation, negated, |position| self.slot(&parameters[position], &pattern.args[position]))
    }

    /// A relation's label, with its parameters open.
    pub fn relation(self, relation: usize) -> String {
        self.pattern(
            &Pattern { relation, args: vec![None; self.law.relations[relation].signature.parameters.len()] },
            false,
        )
    }

    pub fn literal(self, literal: &Literal, frame: &Frame) -> String {
        self.sentence(literal.relation, literal.negated, |position| match &literal.args[position] {
            Term::Variable(slot) => self.slot(&frame.about.variables[*slot], &frame.bindings[*slot]),
            other => self.operand(other, frame),
        })
    }

    pub fn condition(self, condition: &Condition, frame: &Frame) -> String {
        match condition {
            Condition::Literal(literal) => self.literal(literal, frame),
            Condition::Compare(left, comparison, right) => {
                format!("{} {} {}", self.term(left, frame), comparison.symbol(), self.term(right, frame))
            }
            Condition::Aggregate(aggregate) => {
                let (target, fold) =
                    (self.term(&Term::Variable(aggregate.target), frame), word_for(&FOLDS, aggregate.fold));
                let value = if aggregate.fold == Fold::Count {
                    String::new()
                } else {
                    self.term(&aggregate.value, frame) + " "
                };
                let over = say!(self.language, "where", "где", "wo");
                format!("{target} = {fold}({value}{over} {})", self.conditions(&aggregate.conditions, frame))
            }
        }
    }

    pub fn conditions(self, conditions: &[Condition], frame: &Frame) -> String {
        let each: Vec<_> = conditions.iter().map(|condition| self.condition(condition, frame)).collect();
        each.join(&say!(self.language, ", and ", ", и ", ", und "))
    }

    pub fn term(self, term: &Term, frame: &Frame) -> String {
        let list =
            |args: &[Term]| args.iter().map(|argument| self.term(argument, frame)).collect::<Vec<_>>().join(", ");
        match term {
            Term::Constant(value) => self.language.value(value),
            Term::LegalTime => say!(self.language, "the date of law", "дата права", "der Rechtsstand"),
            Term::Variable(slot) => match (&frame.about.variables[*slot], &frame.bindings[*slot]) {
                (variable, Some(value)) => format!("{} ({})", spaced(&variable.name), self.language.value(value)),
                (variable, None) => self.slot(variable, &None),
            },
            Term::Binary(left, operator, right) => {
                format!("{} {} {}", self.operand(left, frame), operator.symbol(), self.operand(right, frame))
            }
            Term::Call(function, args) => format!("{}({})", spaced(word_for(&FUNCTIONS, *function)), list(args)),
            Term::Round(inner, places, mode) => {
                format!("round({}, {places}, {})", self.term(inner, frame), spaced(word_for(&ROUNDINGS, *mode)))
            }
        }
    }

    /// A provision's label, or else its name.
    pub fn title(self, frame: &Frame) -> String {
        let Provision { label, name, variables, .. } = frame.about;
        let slot = |slot: usize| self.slot(&variables[slot], &frame.bindings[slot]);
        label.text(self.language).map_or_else(|| spaced(name), |label| fill(label, variables, slot))
    }

    /// Its title and its citations.
    pub fn heading(self, frame: &Frame) -> String {
        let citation = self.citation(frame.about);
        capitalize(&self.title(frame)) + if citation.is_empty() { "" } else { " · " } + &citation
    }

    pub fn citation(self, provision: &Provision) -> String {
        let citations = provision.anchors.iter().map(|&anchor| &self.law.sources[anchor]);
        citations
            .map(|source| source.citation.text(self.language).unwrap_or(&source.anchor))
            .collect::<Vec<_>>()
            .join("; ")
    }

    pub fn anchors(self, provision: &Provision) -> Vec<Rc<str>> {
        provision.anchors.iter().map(|&anchor| self.law.sources[anchor].anchor.clone()).collect()
    }

    pub fn source(self, anchor: usize) -> Source {
        let source = &self.law.sources[anchor];
        Source {
            citation: source.citation.text(self.language).unwrap_or(&source.anchor).to_owned(),
            text: source.text.text(self.language).unwrap_or_default().to_owned(),
            verbatim: source.verbatim,
            url: source.url.as_deref().map(str::to_owned),
        }
    }

    pub fn rule(self, rule: &Rule) -> String {
        let (language, frame) = (self.language, &Frame::new(&rule.about));
        let mut text = self.when(&rule.conditions, frame);
        if rule.defeasible {
            text += &say!(language, "normally ", "как правило, ", "in der Regel: ");
        }
        text += &self.literal(&rule.conclusion, frame);
        if !rule.deciders.is_empty() {
            text += &(say!(language, " exactly when ", " тогда и только тогда, когда ", " genau dann, wenn ")
                + &self.conditions(&rule.deciders, frame));
        }
        for exception in &rule.exceptions {
            text += &(say!(language, "; unless ", "; кроме случая, когда ", "; es sei denn: ")
                + &self.conditions(exception, frame));
        }
        if !rule.overrides.is_empty() {
            let names = rule.overrides.iter().map(|name| &*name.text).collect::<Vec<_>>().join(", ");
            text += &say!(language, ". Overrides {names}", ". Имеет приоритет над {names}", ". Geht vor: {names}");
        }
        self.finish(text, &rule.about)
    }

    pub fn duty(self, duty: &Duty) -> String {
        let (language, frame) = (self.language, &Frame::new(&duty.about));
        let required = self.literal(&duty.requires, frame);
        let mut text = self.when(&duty.conditions, frame)
            + &say!(language, "it is required that {required}", "требуется: {required}", "ist geboten: {required}");
        let ends =
            duty.window.iter().flat_map(|window| [(&window.from, "≥", window.day), (&window.until, "≤", window.day)]);
        for (end, symbol, day) in ends.filter_map(|(end, symbol, day)| Some((end.as_ref()?, symbol, day))) {
            text += &format!(", {} {symbol} {}", self.term(&Term::Variable(day), frame), self.term(end, frame));
        }
        for breach in &duty.breaches {
            text += &(say!(language, "; breached if ", "; нарушено, если ", "; verletzt, wenn ")
                + &self.conditions(breach, frame));
        }
        self.finish(text, &duty.about)
    }

    pub fn procedure(self, procedure: &Procedure) -> String {
        let steps = procedure.steps.iter().map(|step| {
            let from: Vec<_> = step.from.iter().map(|&state| &*procedure.states[state]).collect();
            let guard = self.when(&step.conditions, &Frame::new(&step.about));
            format!("{guard}{}: {} → {}", step.about.name, from.join(", "), procedure.states[step.to])
        });
        let deadlines = procedure.deadlines.iter();
        let deadlines = deadlines
            .map(|it| format!("[{}] ≤ {}", procedure.events[it.event], self.term(&it.until, &Frame::new(&it.about))));
        self.finish(steps.chain(deadlines).collect::<Vec<_>>().join("; "), &procedure.about)
    }

    pub fn deadline_policy(self, policy: &DeadlinePolicy) -> String {
        let ends = self.term(&policy.ends, &Frame::new(&policy.about));
        self.finish(
            say!(self.language, "a period ends on {ends}", "срок истекает: {ends}", "eine Frist endet am {ends}"),
            &policy.about,
        )
    }

    /// A policy that differs from the package's changes what a provision means, so it is part of its words.
    fn finish(self, text: String, about: &Provision) -> String {
        let policy = about
            .month_end
            .filter(|_| about.month_end != self.law.month_end)
            .map(|policy| format!(" (month end: {policy:?})"));
        capitalize(&text) + &policy.unwrap_or_default() + "."
    }

    fn when(self, conditions: &[Condition], frame: &Frame) -> String {
        let all = self.conditions(conditions, frame);
        if all.is_empty() {
            all
        } else {
            say!(self.language, "if {all}, then ", "если {all}, то ", "wenn {all}, dann ")
        }
    }

    fn sentence(self, relation: usize, negated: bool, argument: impl Fn(usize) -> String) -> String {
        let relation = &self.law.relations[relation];
        let parameters = &relation.signature.parameters;
        if let Some(denial) = relation.denial.text(self.language).filter(|_| negated) {
            return fill(denial, parameters, argument);
        }
        let text = match relation.label.text(self.language) {
            Some(label) => fill(label, parameters, argument),
            None => format!(
                "{}({})",
                relation.signature.name,
                (0..parameters.len()).map(argument).collect::<Vec<_>>().join(", ")
            ),
        };
        if negated { self.language.denial(&text) } else { text }
    }

    fn operand(self, term: &Term, frame: &Frame) -> String {
        if matches!(term, Term::Binary(..)) { format!("({})", self.term(term, frame)) } else { self.term(term, frame) }
    }

    fn slot(self, variable: &Parameter, value: &Option<Value>) -> String {
        match value {
            Some(value) => self.language.value(value),
            None if &*variable.name == "_" => "[…]".to_owned(),
            None => format!("[{}]", spaced(&variable.name)),
        }
    }
}

/// Replaces each `{name}` of a label in one pass, so that an argument's own braces stay as they are.
fn fill(label: &str, parameters: &[Parameter], argument: impl Fn(usize) -> String) -> String {
    let mut pieces = label.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        text.extend(parameters.iter().position(|parameter| &*parameter.name == name).map(&argument));
        text += rest;
    }
    text
}

pub fn spaced(name: &str) -> String {
    name.trim_start_matches('_').replace('_', " ")
}

impl Comparison {
    fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "≠",
            Self::Less => "<",
            Self::AtMost => "≤",
            Self::Greater => ">",
            Self::AtLeast => "≥",
        }
    }
}

impl Operator {
    fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "−",
            Self::Times => "×",
            Self::Over => "÷",
        }
    }
}
