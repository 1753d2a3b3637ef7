//! Checks a whole request against a package's relations before anything runs.

use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;
use jiff::tz;

use crate::{Argument, Case, DeadlineUnit, Fact, Kind, Query, Type, Value, normalize};

/// The relations of a package, numbered from 0.
pub trait Vocabulary {
    fn find(&self, name: &str) -> Option<usize>;
    fn signature(&self, relation: usize) -> &Signature;
    fn names(&self) -> Vec<&str>;
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Rc<str>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Rc<str>,
    pub kind: Type,
}

/// A statement with every argument known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ground {
    pub relation: usize,
    pub negated: bool,
    pub args: Rc<[Value]>,
}

/// A case that its package accepts.
#[derive(Clone, Debug)]
pub struct Checked {
    pub legal_time: Date,
    /// The day of `decisionTime` in the case's time zone.
    pub decision_day: Date,
    /// In the order asked.
    pub facts: Vec<Ground>,
}

#[derive(Debug)]
pub enum Question<'a> {
    Truth(Ground),
    WhyNot(Ground),
    /// `args` is `None` at the free position, and only there.
    Collect {
        relation: usize,
        args: Vec<Option<Value>>,
        free: usize,
    },
    Deadline {
        date: Date,
        days: u32,
        unit: DeadlineUnit,
    },
    Calc(&'a serde_json::Value),
    Positions,
}

impl Case {
    pub fn check(&self, vocabulary: &impl Vocabulary) -> Result<Checked> {
        let legal_time = read_date(&self.legal_time, "legalTime")?;
        let context = self.context.clone().unwrap_or_default();
        let zone = context.timezone.as_deref().unwrap_or("UTC");
        if zone != "UTC" {
            check_zone(zone)?;
        }
        let day = |text: &Option<String>, path| text.as_deref().map(|text| read_day(text, zone, path)).transpose();
        day(&context.knowledge_time, "context.knowledgeTime")?;
        let decision_day = day(&context.decision_time, "context.decisionTime")?.unwrap_or(legal_time);
        self.check_evidence()?;
        Ok(Checked { legal_time, decision_day, facts: check_facts(vocabulary, &self.facts, "facts")? })
    }

    fn check_evidence(&self) -> Result<()> {
        let mut ids = HashSet::new();
        if let Some(index) = self.evidence.iter().position(|document| !ids.insert(&*document.id)) {
            return Err(Refusal::fact("two documents have this id").at(format!("evidence[{index}].id")));
        }
        for (index, fact) in self.facts.iter().enumerate() {
            let cited = fact.provenance.as_ref().and_then(|provenance| provenance.evidence.as_deref());
            if let Some(id) = cited.filter(|id| !ids.contains(id)) {
                let refusal = Refusal::fact(format!("the request's evidence lists no document {id:?}; add it there"));
                return Err(refusal.at(format!("facts[{index}].provenance.evidence")).suggest(id, ids));
            }
        }
        Ok(())
    }
}

impl Query {
    /// A field that the kind does not read is refused, since ignoring it would answer another question.
    pub fn check(&self, vocabulary: &impl Vocabulary) -> Result<Question<'_>> {
        let kind = serde_json::to_string(&self.kind)?;
        let about_predicate = matches!(self.kind, Kind::Truth | Kind::WhyNot | Kind::Collect);
        let fields = [
            ("predicate", self.predicate.is_some(), about_predicate),
            ("args", self.args.as_ref().is_some_and(|args| !args.is_empty()), about_predicate),
            ("deadline", self.deadline.is_some(), self.kind == Kind::Deadline),
            ("term", self.term.is_some(), self.kind == Kind::Calc),
        ];
        if let Some((field, ..)) = fields.iter().find(|(_, given, read)| *given && !read) {
            return Err(Refusal::new(format!("the kind {kind} takes no {field}; remove it or set kind")).at(*field));
        }
        let missing = |field: &str| Refusal::new(format!("the kind {kind} needs {field}")).at(field);
        let predicate = || self.predicate.as_deref().ok_or_else(|| missing("predicate"));
        let args = self.args.as_deref().unwrap_or_default();
        Ok(match self.kind {
            Kind::Truth => Question::Truth(check_ground(vocabulary, predicate()?, args)?),
            Kind::WhyNot => Question::WhyNot(check_ground(vocabulary, predicate()?, args)?),
            Kind::Collect => check_collect(vocabulary, predicate()?, args)?,
            Kind::Deadline => {
                let deadline = self.deadline.as_ref().ok_or_else(|| missing("deadline"))?;
                Question::Deadline {
                    date: read_date(&deadline.date, "deadline.date")?,
                    days: deadline.days,
                    unit: deadline.unit,
                }
            }
            Kind::Calc => Question::Calc(self.term.as_ref().ok_or_else(|| missing("term"))?),
            Kind::Positions => Question::Positions,
        })
    }
}

/// `path` is where the list stands in the request.
pub fn check_facts(vocabulary: &impl Vocabulary, facts: &[Fact], path: &str) -> Result<Vec<Ground>> {
    let check =
        |(index, fact)| check_fact(vocabulary, fact).map_err(|refusal| refusal.within(format!("{path}[{index}]")));
    facts.iter().enumerate().map(check).collect()
}

pub fn check_fact(vocabulary: &impl Vocabulary, fact: &Fact) -> Result<Ground> {
    Ok(Ground { negated: fact.negated, ..check_ground(vocabulary, &fact.predicate, &fact.args)? })
}

pub fn check_ground(vocabulary: &impl Vocabulary, predicate: &str, args: &[Argument]) -> Result<Ground> {
    let relation = find_relation(vocabulary, predicate)?;
    Ok(Ground { relation, negated: false, args: vocabulary.signature(relation).read(args)?.into() })
}

pub fn find_relation(vocabulary: &impl Vocabulary, predicate: &str) -> Result<usize> {
    vocabulary.find(&normalize(predicate)).ok_or_else(|| {
        let shown: String = predicate.chars().take(80).collect();
        let refusal =
            Refusal::fact(format!("the package has no predicate {shown:?}; law_packages lists those that it has"));
        refusal.at("predicate").suggest(predicate, vocabulary.names())
    })
}

fn check_collect<'a>(vocabulary: &impl Vocabulary, predicate: &str, args: &[Argument]) -> Result<Question<'a>> {
    let relation = find_relation(vocabulary, predicate)?;
    let args = vocabulary.signature(relation).read_pattern(args)?;
    match (0..args.len()).filter(|&index| args[index].is_none()).collect::<Vec<_>>()[..] {
        [free] => Ok(Question::Collect { relation, args, free }),
        _ => Err(Refusal::fact("collect needs exactly one argument written as \"?name\"").at("args")),
    }
}

impl Signature {
    pub fn read(&self, args: &[Argument]) -> Result<Vec<Value>> {
        self.check_arity(args)?;
        args.iter().enumerate().map(|(index, argument)| self.read_one(index, argument)).collect()
    }

    /// Gives `None` for each argument written `"?name"`.
    pub fn read_pattern(&self, args: &[Argument]) -> Result<Vec<Option<Value>>> {
        self.check_arity(args)?;
        let read = |(index, argument): (usize, &Argument)| {
            argument.variable().is_none().then(|| self.read_one(index, argument))
        };
        args.iter().enumerate().map(read).map(Option::transpose).collect()
    }

    fn check_arity(&self, args: &[Argument]) -> Result<()> {
        if args.len() == self.parameters.len() {
            return Ok(());
        }
        let refusal = Refusal::fact(format!("{self} takes {} arguments, not {}", self.parameters.len(), args.len()));
        Err(Refusal { nearest: vec![self.to_string()], ..refusal.at("args") })
    }

    fn read_one(&self, index: usize, argument: &Argument) -> Result<Value> {
        let parameter = &self.parameters[index];
        parameter.kind.read(&argument.0).map_err(|refusal| {
            let hint = if argument.variable().is_some() { "; only the kind collect takes \"?name\"" } else { "" };
            let message = format!("{} of {}: {}{hint}", parameter.name, self.name, refusal.message);
            Refusal { message, ..refusal.at(format!("args[{index}]")) }
        })
    }
}

impl Argument {
    /// The name in `"?name"`.
    pub fn variable(&self) -> Option<&str> {
        self.0.as_str()?.trim().strip_prefix('?')
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|it| format!("{}: {}", it.name, it.kind)).collect();
        write!(formatter, "{}({})", self.name, parameters.join(", "))
    }
}

/// Only `YYYY-MM-DD`: any other order of day and month would be a guess.
pub fn read_date(text: &str, path: &str) -> Result<Date> {
    let date = Some(text.trim())
        .filter(|text| text.len() == 10 && text.as_bytes()[4] == b'-')
        .and_then(|text| text.parse().ok());
    date.ok_or_else(|| Refusal::fact(format!("{text:?} is not a real date written as YYYY-MM-DD")).at(path))
}

fn check_zone(name: &str) -> Result<()> {
    if tz::db().get(name).is_ok_and(|zone| zone.iana_name() == Some(name)) {
        return Ok(());
    }
    let known: Vec<_> = tz::db().available().map(|zone| zone.to_string()).collect();
    let refusal = Refusal::fact(format!("{name:?} is not an IANA time zone, such as Europe/Berlin"));
    Err(refusal.at("context.timezone").suggest(name, known.iter().map(String::as_str)))
}

fn read_day(text: &str, zone: &str, path: &str) -> Result<Date> {
    match text.parse::<jiff::Timestamp>() {
        Ok(instant) => Ok(instant.in_tz(zone)?.date()),
        Err(_) => read_date(text, path)
            .map_err(|refusal| Refusal { message: refusal.message.clone() + ", or an RFC 3339 instant", ..refusal }),
    }
}
