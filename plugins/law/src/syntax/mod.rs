//! A `.rules` file as written, before names and types are checked.

mod cursor;
mod declaration;
mod expression;

use std::fmt;
use std::rc::Rc;

use answerd_law_ask::{Number, normalize};
use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;

use self::cursor::Cursor;

/// `path` names the text in errors.
pub fn parse(path: &str, text: &str) -> Result<Vec<Declaration>> {
    let mut cursor = Cursor::new(path, text);
    let mut declarations = Vec::new();
    while !cursor.is_done() {
        let start = cursor.at();
        let mut declaration = cursor.declaration()?;
        if let Some(about) = declaration.about() {
            about.written = cursor.text_since(&start).into();
        }
        declarations.push(declaration);
    }
    Ok(declarations)
}

pub fn parse_expression(path: &str, text: &str) -> Result<Expression> {
    Cursor::new(path, text).whole(Cursor::expression)
}

pub fn parse_conditions(path: &str, text: &str) -> Result<Vec<Condition>> {
    Cursor::new(path, text).whole(Cursor::conditions)
}

#[derive(Debug)]
struct File {
    path: String,
    text: Rc<str>,
}

impl File {
    fn new(path: &str, text: &str) -> Rc<Self> {
        // The sentinels keep leading lines, and so line numbers, through the trimming.
        let text = normalize(&format!("^{}$", text.replace("\r\n", "\n").replace('\r', "\n")));
        Rc::new(Self { path: path.to_owned(), text: text[1..text.len() - 1].into() })
    }
}

/// A place in a file. It displays as `path:line:column`.
#[derive(Clone, Debug)]
pub struct At {
    file: Rc<File>,
    offset: usize,
}

impl At {
    pub fn error(&self, message: impl Into<String>) -> Refusal {
        Refusal::new(message).at(self.to_string())
    }
}

impl fmt::Display for At {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let before = &self.file.text[..self.offset];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        write!(formatter, "{}:{}:{column}", self.file.path, before.matches('\n').count() + 1)
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub at: At,
}

impl Name {
    /// The error for a name that is none of the `known` ones of its `kind`.
    pub fn unknown<'a>(&self, kind: &str, known: impl IntoIterator<Item = &'a str>) -> Refusal {
        let mut refusal = self.at.error(format!("unknown {kind} `{}`", self.text)).suggest(&self.text, known);
        if let Some(nearest) = refusal.nearest.first() {
            refusal.message += &format!("; did you mean `{nearest}`?");
        }
        refusal
    }
}

/// One text in several languages. A text without a language is English.
#[derive(Clone, Debug, Default)]
pub struct Label(pub Vec<(Rc<str>, Name)>);

#[derive(Clone, Debug)]
pub enum Declaration {
    Package(Header),
    Edition(Edition),
    Source(Source),
    Entity(Name),
    Choice(Name, Vec<Name>),
    Relation(Relation),
    Rule(Rule),
    Duty(Duty),
    Procedure(Procedure),
    Calendar(Calendar),
    DeadlinePolicy(DeadlinePolicy),
    Example(Example),
}

#[derive(Clone, Debug)]
pub struct Header {
    pub name: Name,
    pub version: Rc<str>,
    pub aliases: Vec<Name>,
    pub title: Label,
    pub description: Label,
    pub month_end: Option<Name>,
}

/// Both ends count. An absent end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub from: Option<Date>,
    pub until: Option<Date>,
}

/// The clauses that any provision may have.
#[derive(Clone, Debug)]
pub struct About {
    pub name: Name,
    pub label: Label,
    pub anchors: Vec<Name>,
    pub editions: Vec<Name>,
    pub span: Span,
    pub month_end: Option<Name>,
    /// The whole declaration, as written.
    pub written: Rc<str>,
}

#[derive(Clone, Debug)]
pub struct Edition {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub anchor: Name,
    pub citation: Label,
    pub text: Label,
    pub verbatim: bool,
    pub url: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub kind: Name,
    pub unit: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// How many parameters stand before `->`.
    pub key: Option<usize>,
    pub label: Label,
    pub denial: Label,
    pub stated: bool,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub about: About,
    pub overrides: Vec<Name>,
    pub conditions: Vec<Condition>,
    pub defeasible: bool,
    pub conclusion: Literal,
    /// The tests after `exactly when`.
    pub deciders: Vec<Condition>,
    pub exceptions: Vec<Vec<Condition>>,
}

#[derive(Clone, Debug)]
pub struct Duty {
    pub about: About,
    pub parties: Vec<Name>,
    pub conditions: Vec<Condition>,
    pub requires: Literal,
    pub window: Option<Window>,
    pub breaches: Vec<Vec<Condition>>,
}

#[derive(Clone, Debug)]
pub struct Window {
    pub day: Name,
    pub from: Option<Expression>,
    pub until: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub about: About,
    pub parameters: Vec<Parameter>,
    pub states: Vec<Name>,
    pub steps: Vec<Transition>,
    pub deadlines: Vec<StepDeadline>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub about: About,
    pub from: Vec<Name>,
    pub to: Name,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
pub struct StepDeadline {
    pub about: About,
    pub step: Name,
    pub until: Expression,
}

#[derive(Clone, Debug)]
pub struct Calendar {
    pub about: About,
    pub weekend: Vec<Name>,
    pub holidays: Vec<(Label, Expression)>,
    pub workdays: Vec<Date>,
}

#[derive(Clone, Debug)]
pub struct DeadlinePolicy {
    pub about: About,
    pub default: bool,
    pub ends: Expression,
}

#[derive(Clone, Debug)]
pub struct Example {
    pub name: Name,
    pub on: Date,
    pub facts: Vec<Literal>,
    pub expectations: Vec<(Expected, Literal)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    /// The literal, with or without its `not`.
    Holds,
    Unknown,
    Conflict,
    Met,
    Violated,
    Undetermined,
}

#[derive(Clone, Debug)]
pub struct Literal {
    pub negated: bool,
    pub name: Name,
    pub args: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Literal(Literal),
    Compare(Expression, Comparison, Expression),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub at: At,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Boolean(bool),
    Number { value: Number, has_point: bool, unit: Option<Name> },
    Date(Date),
    Text(Rc<str>),
    Name(Name),
    Call(Name, Vec<Expression>),
    Aggregate(Name, Option<Box<Expression>>, Vec<Condition>),
    Binary(Box<Expression>, Operator, Box<Expression>),
}

impl Declaration {
    /// Of the declarations that can be amended.
    pub fn about(&mut self) -> Option<&mut About> {
        match self {
            Self::Rule(Rule { about, .. })
            | Self::Duty(Duty { about, .. })
            | Self::Procedure(Procedure { about, .. }) => Some(about),
            _ => None,
        }
    }
}

impl Span {
    pub fn contains(self, date: Date) -> bool {
        self.from.is_none_or(|from| from <= date) && self.until.is_none_or(|until| date <= until)
    }

    /// The days in both, which may be none.
    pub fn clip(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), until: [self.until, other.until].into_iter().flatten().min() }
    }

    pub fn is_empty(self) -> bool {
        self.from.zip(self.until).is_some_and(|(from, until)| from > until)
    }
}
