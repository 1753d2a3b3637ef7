//! The supports that a conclusion rests on, with those that they defeated.

use std::rc::Rc;

use answerd_law_ask::say;
use answerd_law_ask::wording::capitalize;
use answerd_plugin::view::{Mark, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::eval::{AtomId, Evaluation, Frame, Origin, Premise, Support, SupportId};
use crate::model::{Aggregate, Condition, Fold};
use crate::words::{Statement, Words};

/// A total with more terms is not written out.
const MOST_TERMS: usize = 24;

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
    reach(evaluation, roots, |_| true)
}

/// Those on which the outcome depends. A step that is set aside would be so whatever became of its own premises.
pub fn decisive_steps(evaluation: &Evaluation, roots: &[AtomId]) -> Vec<SupportId> {
    reach(evaluation, roots, Support::is_possible)
}

fn reach(evaluation: &Evaluation, roots: &[AtomId], needs_premises: fn(&Support) -> bool) -> Vec<SupportId> {
    let mut steps = Vec::new();
    let mut visited = FxHashSet::default();
    let mut open = roots.to_vec();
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
            let premises = support.premises.iter().filter(|_| needs_premises(support));
            for premise in premises.chain(support.exceptions.iter().flatten()) {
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
        let statement = &evaluation.atoms[step.0].statement;
        let support = evaluation.support(step);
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
    let support = evaluation.support(step);
    let mut shown = Step::new(capitalize(&described.statement.text));
    let Some(rule) = evaluation.rule_of(support) else { return shown };

    let mut frame = Frame::given(&rule.about, support.bindings.iter().cloned());
    let mark = if support.rests_on_doubt { None } else { Some(Mark::Yes) };
    for condition in as_held(evaluation, &rule.conditions, &mut frame) {
        shown = shown.detail(words.condition(condition, &frame), mark);
        if let Condition::Aggregate(aggregate) = condition
            && let Some(terms) = terms(evaluation, words, aggregate, &frame)
        {
            shown = shown.detail(terms, None);
        }
    }
    for decider in rule.deciders.chunks(1) {
        let holds = evaluation.test(decider, &frame).ok().flatten();
        shown = shown.detail(words.condition(&decider[0], &frame), holds.map(Mark::from));
    }

    shown = match &described.defeated {
        Some(why) => shown.mark(Mark::No).detail(why, None),
        None if !evaluation.atoms[step.0].established => shown.mark(Mark::Conflict),
        None => shown,
    };
    shown.note(words.heading(&frame))
}

/// The conditions, with the alternative that held in the place of each `or`.
fn as_held<'c>(evaluation: &Evaluation, conditions: &'c [Condition], frame: &mut Frame) -> Vec<&'c Condition> {
    let mut held = Vec::new();
    for condition in conditions {
        let alternatives = if let Condition::Any(alternatives) = condition { &alternatives[..] } else { &[] };
        match alternatives.iter().find(|it| matches!(evaluation.solve(it, frame, &mut |_| Ok(true)), Ok(true))) {
            Some(alternative) => held.extend(as_held(evaluation, alternative, frame)),
            None => held.push(condition),
        }
    }
    held
}

/// `5 EUR + 7 EUR = 12 EUR`, for a sum of several terms.
fn terms(evaluation: &Evaluation, words: Words, aggregate: &Aggregate, frame: &Frame) -> Option<String> {
    let tally = evaluation.tally(aggregate, frame).ok()??;
    if aggregate.fold != Fold::Sum || tally.terms.len() < 2 {
        return None;
    }
    let terms: Vec<_> = tally.terms.iter().take(MOST_TERMS).map(|term| words.language.value(term)).collect();
    let more = if tally.terms.len() > MOST_TERMS { " + …" } else { "" };
    Some(format!("{}{more} = {}", terms.join(" + "), words.language.value(&tally.value)))
}

fn standing_support(evaluation: &Evaluation, atom: AtomId) -> Option<usize> {
    evaluation.atoms[atom].supports.iter().position(|support| !support.is_defeated())
}

pub fn why_defeated(evaluation: &Evaluation, words: Words, step: SupportId) -> Option<String> {
    let support = evaluation.support(step);
    let language = words.language;
    if let Some(exception) = support.exceptions.first() {
        let premises = exception.iter().flat_map(Premise::atoms).take(8);
        let premises: Vec<_> = premises.map(|&atom| words.ground(&evaluation.atoms[atom].statement)).collect();
        let because = if premises.is_empty() { String::new() } else { format!(": {}", premises.join("; ")) };
        return Some(match support.is_excepted {
            true => say!(
                language,
                "Set aside by an exception{because}",
                "Не применяется в силу исключения{because}",
                "Durch eine Ausnahme verdrängt{because}"
            ),
            false => say!(
                language,
                "Withheld, since an exception is in dispute{because}",
                "Не применяется, пока исключение спорно{because}",
                "Zurückgestellt, da eine Ausnahme streitig ist{because}"
            ),
        });
    }

    if let Some(stronger) = support.beaten_by {
        let by = origin(evaluation, words, stronger);
        return Some(match support.is_outranked {
            true => {
                say!(language, "Overridden by {by}", "Вытеснено; приоритет имеет {by}", "Verdrängt; Vorrang hat {by}")
            }
            false => say!(
                language,
                "Withheld, since it is in dispute whether {by} applies",
                "Не применяется, пока спорно, действует ли {by}",
                "Zurückgestellt, da streitig ist, ob {by} greift"
            ),
        });
    }
    support.rests_on_doubt.then(|| {
        say!(
            language,
            "Withheld, since it rests on something that is in dispute",
            "Не применяется: опирается на спорное утверждение",
            "Zurückgestellt, da es auf Streitigem beruht"
        )
    })
}

/// A standing statement that another contradicts, with where it comes from.
pub fn side_of_conflict(evaluation: &Evaluation, words: Words, atom: AtomId) -> Option<String> {
    let step = (atom, standing_support(evaluation, atom).filter(|_| evaluation.is_in_conflict(atom))?);
    Some(format!("{} ({})", words.ground(&evaluation.atoms[atom].statement), origin(evaluation, words, step)))
}

fn origin(evaluation: &Evaluation, words: Words, step: SupportId) -> String {
    let support = evaluation.support(step);
    match evaluation.rule_of(support) {
        Some(rule) => words.the_rule(&Frame::given(&rule.about, support.bindings.iter().cloned())),
        None => say!(words.language, "a stated fact", "заявленный факт", "eine angegebene Tatsache"),
    }
}
