//! `law_loophole`: the smallest changes of fact that make a duty or a violation fall away.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use answerd_law_ask::wording::{MOST_SHOWN, capitalize};
use answerd_law_ask::{Case, Fact, Ground, Language, Truth, check_facts};
use answerd_plugin::view::{Mark, Step};
use answerd_plugin::{Refusal, Reply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject::{Absent, Outcome, Target};
use super::{Answered, compute, count, search_status, verdict};
use crate::eval::{DutyStatus, Evaluation, Flow};
use crate::explain::Words;
use crate::model::{Law, Subject};

/// Finds the smallest sets of changes, among those that you give, after which a predicate no longer holds or a duty is no
/// longer violated. It is a drafter's test of a rule.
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
    #[schemars(length(min = 1, max = 30))]
    changes: Vec<Alteration>,
    /// The most changes to combine. The default is all of them.
    #[schemars(range(min = 1, max = 30))]
    max_changes: Option<u32>,
    /// The most combinations to try. The default is 10000.
    #[schemars(range(min = 1, max = 200_000))]
    max_cases: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct Alteration {
    id: String,
    /// Each takes the place of any fact that it contradicts.
    #[serde(default)]
    add: Vec<Fact>,
    /// Each must be one of the case's facts.
    #[serde(default)]
    remove: Vec<Fact>,
}

#[derive(Serialize, JsonSchema)]
pub struct Loopholes {
    before: Outcome,
    /// Smallest first. None contains another.
    loopholes: Vec<Loophole>,
    tried: usize,
    exhaustive: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Loophole {
    changes: Vec<String>,
    after: Outcome,
    /// The rules that the new outcome rests on.
    rules: BTreeSet<Rc<str>>,
}

struct Edit {
    add: Vec<Ground>,
    remove: Vec<Ground>,
}

pub fn law_loophole(law: &Law, request: Request) -> Answered<Loopholes> {
    let checked = request.case.check(law)?;
    let subject = request
        .target
        .check(law, &request.target.args, checked.legal_time)
        .map_err(|refusal| refusal.within("target"))?;
    if matches!(subject, Subject::Values(_)) {
        return Err(Refusal::fact("a target has no open argument").at("target.args"));
    }
    let edits = edits(law, &request.changes, &checked.facts)?;
    compute(law, Language::En, |budget| {
        let words = Words::english(law);
        // The outcome after some changes, and the rules that it rests on.
        let observe = |chosen: u32| -> Flow<(Outcome, BTreeSet<Rc<str>>)> {
            let facts = members(chosen).fold(checked.facts.clone(), |facts, index| edits[index].apply(law, facts));
            budget.spend(facts.len())?;
            let mut evaluation = Evaluation::new(law, checked.legal_time, &facts, budget);
            subject.observe(&mut evaluation).map(|(outcome, grounds)| (outcome, grounds.rules(&evaluation)))
        };
        let (before, mut cited) = observe(0)?;
        let binds = matches!(
            before,
            Outcome::Truth(Truth::TrueOnly) | Outcome::Duty(DutyStatus::Violated | DutyStatus::Undetermined)
        );
        let largest = if binds { request.max_changes.unwrap_or(30).min(edits.len() as u32) } else { 0 };
        let (mut found, mut tried, mut exhaustive) = (Vec::<(u32, Loophole)>::new(), 0, true);
        for chosen in (1..=largest).flat_map(|size| subsets(edits.len() as u32, size)) {
            let is_covered = found.iter().any(|(smaller, _)| chosen & smaller == *smaller);
            let outcome =
                budget.spend(1 + found.len()).and_then(|()| (!is_covered).then(|| observe(chosen)).transpose());
            match outcome {
                Err(halt) if !halt.is_limit() => return Err(halt.into()),
                Ok(None) => continue,
                Ok(Some((after, rules))) if tried < request.max_cases.unwrap_or(10_000) as usize => {
                    tried += 1;
                    if escapes(&before, &after) {
                        cited.extend(rules.iter().cloned());
                        found.push((
                            chosen,
                            Loophole {
                                changes: members(chosen).map(|index| request.changes[index].id.clone()).collect(),
                                after,
                                rules,
                            },
                        ));
                    }
                }
                _ => {
                    exhaustive = false;
                    break;
                }
            }
        }
        // Larger sets were left out, and one of them might have worked.
        let combined = found.iter().filter(|(chosen, _)| chosen.count_ones() == 1).count();
        exhaustive &= !binds || largest as usize >= edits.len() - combined;

        let (target, now) = (subject.words(words), before.words());
        let (value, view) = match (binds, found.len(), exhaustive) {
            (false, ..) => (
                "NOT_APPLICABLE",
                verdict(format!("There is nothing to escape. On these facts: {target}: {now}."), None),
            ),
            (_, 0, true) => {
                ("NONE", verdict(format!("No combination of these changes removes this: {target}."), Mark::No))
            }
            (_, 0, false) => (
                "INCOMPLETE",
                verdict(
                    format!(
                        "The search stopped after {} without removing this: {target}.",
                        count(tried, "combination")
                    ),
                    Mark::Unknown,
                ),
            ),
            (_, ways, _) => {
                ("FOUND", verdict(format!("Found {} to remove this: {target}.", count(ways, "way")), Mark::Yes))
            }
        };
        let view = if exhaustive {
            view
        } else {
            view.notice("NOT_EXHAUSTIVE", "Not every combination was tried, so there may be other ways.")
        };
        let way = |(chosen, way): &(u32, Loophole)| {
            let step = Step::new(way.changes.join(" + ")).note(format!("before: {now} · after: {}", way.after.words()));
            let step = members(*chosen).fold(step, |step, index| edits[index].describe(words, step));
            way.rules.iter().fold(step, |step, rule| step.detail(format!("By the rule {rule}"), None))
        };
        let offered =
            request.changes.iter().zip(&edits).map(|(change, edit)| edit.describe(words, Step::new(&change.id)));
        let view =
            view.steps("The smallest changes that work", Language::En.shorten(found.iter().map(way), found.len()));
        let view = words.case(
            view.checklist("The changes that were offered", offered.collect()),
            (&request.case, &checked),
            |_| true,
        );
        let rules = law
            .rules
            .iter()
            .filter(|rule| rule.about.is_in_force(checked.legal_time) && cited.contains(&rule.about.name));
        let view = words.sources(view, rules.flat_map(|rule| rule.about.anchors.clone()).collect::<BTreeSet<_>>());
        let loopholes: Vec<_> = found.into_iter().map(|(_, way)| way).collect();
        let shown = loopholes[..loopholes.len().min(MOST_SHOWN)].to_vec();
        let reply =
            Reply::new(Loopholes { before, loopholes, tried, exhaustive }).status(search_status(value != "INCOMPLETE"));
        Ok(reply.answer("value", value).answer("exhaustive", exhaustive).answer("loopholes", shown).view(view))
    })
}

/// A conflict is no escape.
fn escapes(before: &Outcome, after: &Outcome) -> bool {
    match after {
        Outcome::Truth(truth) => matches!(truth, Truth::FalseOnly | Truth::Neither),
        Outcome::Duty(status) => *before == Outcome::Duty(DutyStatus::Violated) && *status != DutyStatus::Violated,
        Outcome::Absent(Absent::NotRaised) => true,
        Outcome::Values(_) => false,
    }
}

fn edits(law: &Law, changes: &[Alteration], facts: &[Ground]) -> Result<Vec<Edit>> {
    let mut ids = HashSet::new();
    let mut edit = |change: &Alteration| {
        let edit =
            Edit { add: check_facts(law, &change.add, "add")?, remove: check_facts(law, &change.remove, "remove")? };
        match edit.remove.iter().position(|fact| !facts.contains(fact)) {
            _ if !ids.insert(change.id.clone()) => Err(Refusal::new("two changes have this id").at("id")),
            Some(index) => Err(Refusal::fact("the case has no such fact to remove").at(format!("remove[{index}]"))),
            None if edit.add.is_empty() && edit.remove.is_empty() => {
                Err(Refusal::new("a change adds or removes a fact").at("add"))
            }
            None => Ok(edit),
        }
    };
    changes
        .iter()
        .enumerate()
        .map(|(index, change)| edit(change).map_err(|refusal| refusal.within(format!("changes[{index}]"))))
        .collect()
}

impl Edit {
    fn apply(&self, law: &Law, mut facts: Vec<Ground>) -> Vec<Ground> {
        let replaces = |new: &Ground, old: &Ground| {
            let key = ..law.relations[new.relation].key;
            new.relation == old.relation
                && (new.args == old.args || (new.args[key] == old.args[key] && !new.negated && !old.negated))
        };
        facts.retain(|old| !self.remove.contains(old) && !self.add.iter().any(|new| replaces(new, old)));
        facts.extend(self.add.iter().cloned());
        facts
    }

    fn describe(&self, words: Words, step: Step) -> Step {
        let added = self.add.iter().map(|fact| capitalize(&words.ground(fact)));
        let removed = self.remove.iter().map(|fact| format!("No longer stated: {}", words.ground(fact)));
        added.chain(removed).fold(step, |step, text| step.detail(text, None))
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
