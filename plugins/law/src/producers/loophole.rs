//! `law_loophole`: the smallest changes of fact that make a duty or a violation fall away.

use std::collections::BTreeSet;
use std::rc::Rc;

use answerd_law_ask::wording::MOST_SHOWN;
use answerd_law_ask::{Case, Ground, Language, Truth, Value, clean_name};
use answerd_plugin::{Refusal, Reply, Result};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edits::{self, Alteration, Edit};
use super::subject::{Absent, Outcome, Target};
use super::{Answered, Inquiry, levers, search_status};
use crate::eval::{DutyStatus, Evaluation, Flow, Setting};
use crate::model::{Law, Subject};
use crate::views;
use crate::words::{Statement, Words};

/// A set of changes is the bits of a `u32`.
const MOST_CHANGES: usize = 30;

/// Finds the smallest sets of changes after which a predicate no longer holds or a duty is no longer violated. It is a
/// drafter's test of a rule. Without changes of your own, it tries the facts that the package says a party controls.
///
/// answer.value is FOUND, NONE (every combination was tried), INCOMPLETE (a limit was reached first) or NOT_APPLICABLE
/// (there is nothing to escape on the facts as they are).
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(flatten)]
    case: Case,
    /// A predicate that holds, or a duty that is violated or undetermined. An undetermined duty falls away only when
    /// it is no longer raised.
    target: Target,
    #[serde(default)]
    #[schemars(length(max = MOST_CHANGES))]
    changes: Vec<Alteration>,
    /// Without changes: the party whose facts may change. The default is any party.
    actor: Option<String>,
    /// The most changes to combine. The default is all of them.
    #[schemars(range(min = 1, max = MOST_CHANGES))]
    max_changes: Option<u32>,
    /// The most combinations to try. The default is 10000.
    #[schemars(range(min = 1, max = 200_000))]
    max_cases: Option<u32>,
    /// The language of the view. The default is en.
    #[serde(default)]
    language: Language,
}

#[derive(Serialize, JsonSchema)]
pub struct Loopholes {
    pub before: Outcome,
    /// Smallest first. None contains another.
    pub loopholes: Vec<Loophole>,
    pub tried: usize,
    pub exhaustive: bool,
    /// Those that the search chose, when the request had none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Chosen>,
    #[serde(skip)]
    pub rules_before: BTreeSet<usize>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Loophole {
    pub changes: Vec<String>,
    pub after: Outcome,
    /// The rules that the new outcome rests on.
    rules: BTreeSet<Rc<str>>,
    #[serde(skip)]
    pub rule_indexes: BTreeSet<usize>,
    #[serde(skip)]
    set: u32,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Chosen {
    id: String,
    add: Vec<Statement>,
    remove: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Found,
    None,
    Incomplete,
    NotApplicable,
}

/// A case, and what its actor would escape.
pub struct Scene<'a> {
    pub law: &'a Law,
    pub date: Date,
    pub facts: &'a [Ground],
    pub target: &'a Subject,
    pub setting: &'a Setting<'a>,
}

pub fn law_loophole(law: &Law, request: Request) -> Answered<Loopholes> {
    let checked = request.case.check(law)?;
    let inquiry = Inquiry::of_case(law, request.language, &request.case, &checked)?;
    let date = checked.legal_time;
    let target = request.target.check(law, &request.target.args, date).map_err(|refusal| refusal.within("target"))?;
    if matches!(target, Subject::Values(_)) {
        return Err(Refusal::fact("a target has no open argument").at("target.args"));
    }
    let offered = edits::check(law, &request.changes, &checked.facts)?;
    let actor = request.actor(law, &checked.facts)?;

    Ok(inquiry.answer(|inquiry, setting| {
        let scene = Scene { law, date, facts: &checked.facts, target: &target, setting };
        let mut levers = if offered.is_empty() { levers::find(&scene, actor.as_ref())? } else { Vec::new() };
        let has_all = levers.len() <= MOST_CHANGES;
        levers.truncate(MOST_CHANGES);
        let edits = if offered.is_empty() { &levers } else { &offered };
        let mut found = scene.search(edits, &request)?;
        found.exhaustive &= has_all;
        found.changes = levers.iter().map(|edit| Chosen::new(edit, inquiry.words)).collect();

        let view = views::loophole::draft(&found, &target, edits, inquiry.words).finish(inquiry);
        Ok(found.into_reply().view(view))
    }))
}

impl Request {
    /// The party whose facts may change, if one is named. Also checks that the search has changes to try.
    fn actor(&self, law: &Law, facts: &[Ground]) -> Result<Option<Value>> {
        if self.changes.is_empty() && law.relations.iter().all(|relation| relation.controller.is_none()) {
            let message = "the package marks no fact as `controlled_by` a party, so give the changes to try";
            return Err(Refusal::new(message).at("changes"));
        }
        let Some(name) = &self.actor else { return Ok(None) };
        if !self.changes.is_empty() {
            return Err(Refusal::new("an actor picks the changes to try, so give either it or changes").at("actor"));
        }

        let actor = Value::Text(clean_name(name));
        if facts.iter().all(|fact| !fact.args.contains(&actor)) {
            return Err(Refusal::fact("no fact of the case names this party").at("actor"));
        }
        Ok(Some(actor))
    }
}

impl Scene<'_> {
    /// The target's outcome on other facts, and which relations then have an established statement or denial.
    pub fn conclusions(&self, facts: &[Ground]) -> Flow<(Outcome, BTreeSet<(usize, bool)>)> {
        self.setting.budget.spend(facts.len())?;
        let mut evaluation = Evaluation::new(self.law, self.date, facts, self.setting);
        let (outcome, _) = self.target.observe(&mut evaluation)?;
        let established = evaluation.atoms.iter().filter(|atom| atom.established).map(|atom| &atom.statement);
        Ok((outcome, established.map(|statement| (statement.relation, statement.negated)).collect()))
    }

    /// Tries the sets of changes, smallest first.
    fn search(&self, edits: &[Edit], request: &Request) -> Flow<Loopholes> {
        let (before, rules_before) = self.observe(edits, 0)?;
        let mut found =
            Loopholes { before, loopholes: Vec::new(), tried: 0, exhaustive: true, changes: Vec::new(), rules_before };
        if !found.before.binds() {
            return Ok(found);
        }

        let largest = request.max_changes.map_or(edits.len(), |most| edits.len().min(most as usize));
        for set in (1..=largest as u32).flat_map(|size| subsets(edits.len() as u32, size)) {
            match self.try_set(edits, set, request, &mut found) {
                Err(halt) if !halt.is_limit() => return Err(halt),
                Err(_) => found.exhaustive = false,
                Ok(()) => {}
            }
            if !found.exhaustive {
                break;
            }
        }

        // Larger sets were left out, and one of them might have worked.
        let enough_alone = found.loopholes.iter().filter(|way| way.set.count_ones() == 1).count();
        found.exhaustive &= largest >= edits.len() - enough_alone;
        Ok(found)
    }

    fn try_set(&self, edits: &[Edit], set: u32, request: &Request, found: &mut Loopholes) -> Flow<()> {
        self.setting.budget.spend(1 + found.loopholes.len())?;
        if found.loopholes.iter().any(|smaller| set & smaller.set == smaller.set) {
            return Ok(());
        }
        if found.tried == request.max_cases.unwrap_or(10_000) as usize {
            found.exhaustive = false;
            return Ok(());
        }

        let (after, rule_indexes) = self.observe(edits, set)?;
        found.tried += 1;
        // Among changes that nobody proposed, one that merely leaves the matter open is no finding.
        let escapes = if request.changes.is_empty() { Outcome::surely_escapes } else { Outcome::escapes };
        if escapes(&after, &found.before) {
            let changes = members(set).map(|index| edits[index].id.clone()).collect();
            let rules = rule_indexes.iter().map(|&rule| self.law.rules[rule].about.name.clone()).collect();
            found.loopholes.push(Loophole { changes, after, rules, rule_indexes, set });
        }
        Ok(())
    }

    /// The outcome after a set of changes, and the rules that it rests on.
    fn observe(&self, edits: &[Edit], set: u32) -> Flow<(Outcome, BTreeSet<usize>)> {
        let mut facts = self.facts.to_vec();
        for index in members(set) {
            edits[index].apply(self.law, &mut facts);
        }
        self.setting.budget.spend(facts.len())?;

        let mut evaluation = Evaluation::new(self.law, self.date, &facts, self.setting);
        let (outcome, grounds) = self.target.observe(&mut evaluation)?;
        Ok((outcome, grounds.rules(&evaluation)))
    }
}

impl Outcome {
    /// Whether there is anything to escape.
    fn binds(&self) -> bool {
        matches!(self, Self::Truth(Truth::TrueOnly) | Self::Duty(DutyStatus::Violated | DutyStatus::Undetermined))
    }

    /// Whether what bound `before` has fallen away. A conflict is no escape.
    fn escapes(&self, before: &Self) -> bool {
        match self {
            Self::Truth(truth) => matches!(truth, Truth::FalseOnly | Truth::Neither),
            Self::Duty(status) => *before == Self::Duty(DutyStatus::Violated) && *status != DutyStatus::Violated,
            Self::Absent(Absent::NotRaised) => true,
            Self::Values(_) => false,
        }
    }

    pub fn surely_escapes(&self, before: &Self) -> bool {
        self.escapes(before) && !self.is_undetermined()
    }
}

impl Loopholes {
    pub fn status(&self) -> Status {
        match self.loopholes.len() {
            _ if !self.before.binds() => Status::NotApplicable,
            0 if self.exhaustive => Status::None,
            0 => Status::Incomplete,
            _ => Status::Found,
        }
    }

    fn into_reply(self) -> Reply<Self> {
        let status = self.status();
        let exhaustive = self.exhaustive;
        let shown = self.loopholes[..self.loopholes.len().min(MOST_SHOWN)].to_vec();
        let changes = self.changes.clone();

        let reply = Reply::new(self).status(search_status(status != Status::Incomplete));
        let reply = reply.answer("value", status).answer("exhaustive", exhaustive).answer("loopholes", shown);
        if changes.is_empty() { reply } else { reply.answer("changes", changes) }
    }
}

impl Loophole {
    /// The indexes of its changes.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        members(self.set)
    }
}

impl Chosen {
    fn new(edit: &Edit, words: Words) -> Self {
        let statements =
            |facts: &[Ground]| facts.iter().map(|fact| words.statement(&fact.into(), fact.negated)).collect();
        Self { id: edit.id.clone(), add: statements(&edit.add), remove: statements(&edit.remove) }
    }
}

fn members(set: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |index| set >> index & 1 == 1)
}

/// Every set of `size` out of `count`, as bits, by Gosper's method.
fn subsets(count: u32, size: u32) -> impl Iterator<Item = u32> {
    let next = |&set: &u32| {
        let carried = set + (set & set.wrapping_neg());
        Some(carried | ((set ^ carried) >> 2 >> set.trailing_zeros()))
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |&set| set < 1 << count)
}
