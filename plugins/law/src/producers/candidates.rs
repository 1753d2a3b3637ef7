//! One rule on a case, condition by condition: `rule_application`, and each entry of a `why_not`.

use std::rc::Rc;

use answerd_law_ask::wording::capitalize;
use answerd_law_ask::{Argument, Case, Language, Vocabulary, say};
use answerd_plugin::Reply;
use answerd_plugin::view::{Mark, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answered, compute, named, verdict};
use crate::eval::{Evaluation, Flow, Origin};
use crate::explain::{Analysis, Explanation, Grounds, Standing, Statement, Words, why_defeated};
use crate::model::{Condition, Law, Pattern};

/// Applies one named rule to a case, and reports each of its conditions as satisfied, unsatisfied or undetermined.
///
/// answer.value is APPLIES, DEFEATED (its conditions hold, and an exception or a stronger rule sets it aside),
/// DOES_NOT_APPLY, UNDETERMINED or NOT_IN_FORCE. law_rules lists the names of rules.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    rule: String,
    /// The arguments of the rule's conclusion, with "?name" for any that you leave open. The default leaves all open.
    args: Option<Vec<Argument>>,
    #[serde(flatten)]
    case: Case,
}

#[derive(Serialize, JsonSchema)]
pub struct Application {
    #[serde(flatten)]
    candidate: Candidate,
    #[serde(flatten)]
    explanation: Explanation,
}

#[derive(Serialize, JsonSchema)]
pub struct Candidate {
    rule: Rc<str>,
    anchors: Vec<Rc<str>>,
    status: Status,
    /// Those after `if`, then those after `exactly when`.
    conditions: Vec<Checked>,
    exceptions: Vec<Checked>,
    /// What it concludes, when its conditions hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    conclusion: Option<Statement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defeated: Option<String>,
    #[serde(skip)]
    shown: Step,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Checked {
    text: String,
    status: Standing,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Status {
    Applies,
    Defeated,
    DoesNotApply,
    Undetermined,
    NotInForce,
}

pub fn rule_application(law: &Law, request: Request) -> Answered<Application> {
    let checked = request.case.check(law)?;
    let rule = named(&law.rules, |rule| &rule.about, "rule", &request.rule, checked.legal_time)?;
    let (index, relation) =
        (law.rules.iter().position(|it| std::ptr::eq(it, rule)).expect("it is one of them"), rule.conclusion.relation);
    let args = request.args.as_ref().map(|args| law.signature(relation).read_pattern(args)).transpose()?;
    let goal = Pattern { relation, args: args.unwrap_or_else(|| vec![None; rule.conclusion.args.len()]) };
    compute(law, Language::En, |budget| {
        let (mut evaluation, words) =
            (Evaluation::new(law, checked.legal_time, &checked.facts, budget), Words::english(law));
        evaluation.derive([relation])?;
        let mut grounds = Grounds::default();
        let candidate = Candidate::of(&evaluation, words, index, &goal, &mut grounds)?;
        let candidate = candidate.ok_or_else(|| {
            answerd_plugin::Refusal::fact("the rule's conclusion is about other arguments").at("args")
        })?;
        let concluded = candidate.conclusion.as_ref().map_or("", |conclusion| &conclusion.text);
        let outcome = match candidate.status {
            Status::Applies => format!("applies: {concluded}"),
            Status::Defeated => "is set aside, although its conditions hold".to_owned(),
            Status::DoesNotApply => "does not apply".to_owned(),
            Status::Undetermined => "may apply; the facts do not say".to_owned(),
            Status::NotInForce => format!("is not in force on {}", checked.legal_time),
        };
        let conditions =
            candidate.shown.details.iter().map(|detail| Step::new(capitalize(&detail.text)).mark(detail.mark));
        let view =
            verdict(format!("The rule {} {outcome}.", rule.about.name), candidate.shown.mark).text(words.rule(rule));
        let explanation = grounds.explain(&evaluation, words)?;
        let view = explanation.complete(
            view.checklist("Conditions", conditions.collect()),
            &evaluation,
            words,
            (&request.case, &checked),
        );
        let (status, conditions) = (candidate.status, candidate.conditions.clone());
        Ok(Reply::new(Application { candidate, explanation })
            .answer("value", status)
            .answer("conditions", conditions)
            .view(view))
    })
}

impl Candidate {
    /// `None` when the rule is about other subjects than the goal. What it shows is added to `grounds`.
    pub fn of(
        evaluation: &Evaluation,
        words: Words,
        index: usize,
        goal: &Pattern,
        grounds: &mut Grounds,
    ) -> Flow<Option<Self>> {
        let (rule, language) = (&words.law.rules[index], words.language);
        let Some(analysis) = Analysis::of_rule(evaluation, rule, goal)? else { return Ok(None) };
        let frame = &analysis.frame;
        let deciders = Analysis::of(evaluation, &rule.deciders, frame.clone())?;
        let check =
            |(condition, check): (&Condition, _)| Checked { text: words.condition(condition, frame), status: check };
        let standings = analysis.checks.iter().chain(&deciders.checks).map(|check| check.standing);
        let conditions: Vec<_> = rule.conditions.iter().chain(&rule.deciders).zip(standings).map(check).collect();
        grounds.atoms.extend(analysis.evidence());
        grounds.cite(&rule.about);
        let mut exceptions = Vec::new();
        for exception in &rule.exceptions {
            let found = Analysis::of(evaluation, exception, frame.clone())?;
            grounds.atoms.extend(found.evidence());
            exceptions.push(Checked { text: words.conditions(exception, &found.frame), status: found.standing() });
        }

        let (mut conclusion, mut defeated) = (None, None);
        let status = match analysis.standing() {
            _ if !rule.about.is_in_force(evaluation.legal_time) => Status::NotInForce,
            Standing::Unsatisfied => Status::DoesNotApply,
            Standing::Undetermined => Status::Undetermined,
            Standing::Satisfied => {
                let concluded =
                    Pattern { relation: goal.relation, args: evaluation.known_arguments(&rule.conclusion, frame)? };
                let negated = rule.conclusion.negated == (deciders.standing() == Standing::Satisfied);
                let args: Vec<_> = concluded.args.iter().flatten().cloned().collect();
                let mut rivals =
                    evaluation.rivals(goal.relation, &args).iter().map(|&atom| (atom, &evaluation.atoms[atom]));
                if let Some((id, atom)) =
                    rivals.find(|(_, atom)| *atom.statement.args == args && atom.statement.negated == negated)
                {
                    let own = (0..atom.supports.len()).filter(|&it| atom.supports[it].origin == Origin::Rule(index));
                    defeated = own.map(|support| why_defeated(evaluation, words, (id, support))).min().flatten();
                    grounds.atoms.push(id);
                }
                conclusion = Some(words.statement(&concluded, negated));
                if defeated.is_some() { Status::Defeated } else { Status::Applies }
            }
        };

        let mark = match status {
            Status::Applies => Mark::Yes,
            Status::Undetermined => Mark::Unknown,
            _ => Mark::No,
        };
        let mut shown = Step::new(capitalize(&words.title(frame))).mark(mark).note(words.citation(&rule.about));
        shown = conditions.iter().fold(shown, |shown, it| shown.detail(&it.text, Mark::from(it.status)));
        for Checked { text, status } in &exceptions {
            shown = shown.detail(
                say!(language, "exception: {text}", "исключение: {text}", "Ausnahme: {text}"),
                Mark::from(*status),
            );
        }
        let concludes = conclusion
            .as_ref()
            .map(|Statement { text, .. }| say!(language, "It concludes: {text}", "Вывод: {text}", "Ergebnis: {text}"));
        shown = concludes.iter().chain(&defeated).fold(shown, |shown, text| shown.detail(text, None));
        Ok(Some(Self {
            rule: rule.about.name.clone(),
            anchors: words.anchors(&rule.about),
            status,
            conditions,
            exceptions,
            conclusion,
            defeated,
            shown,
        }))
    }

    pub fn step(&self) -> Step {
        self.shown.clone()
    }
}
