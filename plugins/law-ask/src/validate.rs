//! Checks a whole request against a package's relations before anything runs.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;
use jiff::tz;

use crate::{Argument, Case, DeadlineUnit, Fact, Kind, Query, Signature, Value, check_spellings, normalize};

/// The relations of a package, numbered from 0.
pub trait Vocabulary {
    fn find(&self, name: &str) -> Option<usize>;
    fn signature(&self, relation: usize) -> &Signature;
    fn names(&self) -> Vec<&str>;

    /// Whether a sum or a count reads it, so that stating the same thing twice could mean two things.
    fn is_added_up(&self, _relation: usize) -> bool {
        false
    }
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
    let facts: Vec<_> = facts.iter().enumerate().map(check).collect::<Result<_>>()?;

    check_repeats(vocabulary, &facts, path)?;
    check_spellings(vocabulary, &facts, &[]).map_err(|refusal| refusal.within(path))?;
    Ok(facts)
}

/// Refuses a repeated fact that a total reads. Facts are a set, so it would be added up only once.
fn check_repeats(vocabulary: &impl Vocabulary, facts: &[Ground], path: &str) -> Result<()> {
    let mut seen = HashMap::new();
    for (index, fact) in facts.iter().enumerate() {
        if !fact.negated
            && vocabulary.is_added_up(fact.relation)
            && let Some(earlier) = seen.insert(fact, index)
        {
            let message = format!(
                "it repeats {path}[{earlier}], and a total would count the two as one. If there are two, let them differ \
                 in an argument, or state their total as one fact. If there is one, remove the repeat"
            );
            return Err(Refusal::fact(message).at(format!("{path}[{index}]")));
        }
    }
    Ok(())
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

impl Argument {
    /// The name in `"?name"`.
    pub fn variable(&self) -> Option<&str> {
        self.0.as_str()?.trim().strip_prefix('?')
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
