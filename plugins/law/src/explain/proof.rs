//! The supports that a conclusion rests on, with those that they defeated.

use std::rc::Rc;

use answerd_law_ask::say;
use answerd_law_ask::wording::capitalize;
use answerd_plugin::view::{Mark, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Statement, Words};
use crate::eval::{AtomId, Evaluation, Frame, Origin, Premise, SupportId};

#[derive(Serialize, JsonSchema)]
pub struct ProofStep {
    #[serde(flatten)]
    pub statement: Statement,
    /// The index of the request's fact that states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rc<str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Rc<str>>,
    /// The indexes of earlier steps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub premises: Vec<usize>,
    /// Why this step does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defeated: Option<String>,
}

pub fn steps(evaluation: &Evaluation, roots: &[AtomId]) -> Vec<SupportId> {
    let (mut steps, mut visited, mut open) = (Vec::new(), FxHashSet::default(), roots.to_vec());
    let mut aggregates = FxHashSet::default();
    while let Some(id) = open.pop() {
        if !visited.insert(id) {
            continue;
        }
        let atom = &evaluation.atoms[id];
        let rivals = evaluation.rivals(atom.statement.relation, &atom.statement.args);
        open.extend(rivals.iter().filter(|&&rival| evaluation.contradict(id, rival)));
        // One support shows that it stands. That it falls takes all of them.
        for index in standing_support(evaluation, id).map_or(0..atom.supports.len(), |index| index..index + 1) {
            let support = &atom.supports[index];
            steps.push((id, index));
            for premise in support.premises.iter().chain(support.exceptions.iter().flatten()) {
                if matches!(premise, Premise::Atom(_)) || aggregates.insert(premise.atoms().as_ptr()) {
                    open.extend(premise.atoms());
                }
            }
        }
    }
    steps.sort_by_key(|&step| evaluation.support(step).sequence);
    steps
}

pub fn describe(evaluation: &Evaluation, words: Words, steps: &[SupportId]) -> Vec<ProofStep> {
    let position: FxHashMap<AtomId, usize> =
        steps.iter().enumerate().map(|(position, &(atom, _))| (atom, position)).collect();
    let describe = |&step: &SupportId| {
        let (statement, support) = (&evaluation.atoms[step.0].statement, evaluation.support(step));
        let rule = evaluation.rule_of(support);
        ProofStep {
            statement: words.statement(&statement.into(), statement.negated),
            fact: if let Origin::Fact(index) = support.origin { Some(index) } else { None },
            rule: rule.map(|rule| rule.about.name.clone()),
            anchors: rule.map(|rule| words.anchors(&rule.about)).unwrap_or_default(),
            premises: support.premises.iter().flat_map(Premise::atoms).map(|atom| position[atom]).collect(),
            defeated: why_defeated(evaluation, words, step),
        }
    };
    steps.iter().map(describe).collect()
}

/// A rule's step for a reader: its conclusion, its provision, and each condition as it held.
pub fn show(evaluation: &Evaluation, words: Words, step: SupportId, described: &ProofStep) -> Step {
    let (atom, support) = (&evaluation.atoms[step.0], evaluation.support(step));
    let mut shown = Step::new(capitalize(&described.statement.text));
    let Some(rule) = evaluation.rule_of(support) else { return shown };
    let mut frame = Frame::given(&rule.about, support.bindings.iter().cloned());
    for condition in &rule.conditions {
        shown = shown.detail(words.condition(condition, &frame), Mark::Yes);
    }
    for decider in rule.deciders.chunks(1) {
        let holds = evaluation.solve(decider, &mut frame, &mut |_| Ok(true)).ok();
        shown = shown.detail(words.condition(&decider[0], &frame), holds.map(Mark::from));
    }
    shown = match &described.defeated {
        Some(why) => shown.mark(Mark::No).detail(why, None),
        None if !atom.established => shown.mark(Mark::Conflict),
        None => shown,
    };
    shown.note(words.heading(&frame))
}

fn standing_support(evaluation: &Evaluation, atom: AtomId) -> Option<usize> {
    evaluation.atoms[atom].supports.iter().position(|support| !support.is_defeated())
}

pub fn why_defeated(evaluation: &Evaluation, words: Words, step: SupportId) -> Option<String> {
    let (support, language) = (evaluation.support(step), words.language);
    if let Some(exception) = support.exceptions.first() {
        let premises = exception
            .iter()
            .flat_map(Premise::atoms)
            .take(8)
            .map(|&atom| words.ground(&evaluation.atoms[atom].statement));
        let because: String = premises
            .enumerate()
            .map(|(index, text)| format!("{} {text}", if index == 0 { ":" } else { ";" }))
            .collect();
        return Some(say!(
            language,
            "Set aside by an exception{because}",
            "Не применяется в силу исключения{because}",
            "Durch eine Ausnahme verdrängt{because}"
        ));
    }
    Some(match evaluation.rule_of(evaluation.support(support.beaten_by?)).map(|rule| &rule.about.name) {
        Some(name) => say!(
            language,
            "Overridden by the rule {name}",
            "Вытеснено правилом {name}",
            "Verdrängt durch die Regel {name}"
        ),
        None => say!(
            language,
            "Overridden by a stated fact",
            "Вытеснено заявленным фактом",
            "Verdrängt durch eine angegebene Tatsache"
        ),
    })
}
