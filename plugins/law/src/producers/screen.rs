//! `law_screen`: from the facts of a case to what can be asked about it.

use std::collections::BTreeSet;
use std::rc::Rc;

use answerd_law_ask::{Case, Checked, Ground, Language, Parameter, Truth, Value};
use answerd_plugin::Reply;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parties::Parties;
use super::{Answered, Inquiry, duties};
use crate::eval::{Evaluation, Flow, Frame, Setting};
use crate::explain::{Analysis, Grounds, Standing};
use crate::model::{Duty, Law, Pattern};
use crate::views;
use crate::words::{Statement, Words};

const MOST_CANDIDATES: usize = 100;

/// Lists the questions and duties that the facts of a case touch, each with the facts that it still needs. It gives no
/// verdict: put a question to law_ask, and a duty to compliance.
///
/// answer.candidates has those that need least first.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    case: Case,
    /// The language of the view. The default is en.
    #[serde(default)]
    language: Language,
}

#[derive(Serialize, JsonSchema)]
pub struct Screened {
    pub candidates: Vec<Candidate>,
    /// There are more than these.
    pub truncated: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Candidate {
    pub kind: Kind,
    /// Of the predicate or the duty.
    pub name: Rc<str>,
    /// An open argument is written "?name".
    args: Vec<serde_json::Value>,
    pub text: String,
    /// Not every one of them may be needed: some can decide it alone.
    pub needs: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Question,
    Duty,
}

struct Screen<'a> {
    words: Words<'a>,
    case: &'a Checked,
    setting: &'a Setting<'a>,
    parties: Parties<'a>,
    evaluation: Evaluation<'a>,
    candidates: Vec<Candidate>,
}

pub fn law_screen(law: &Law, request: Request) -> Answered<Screened> {
    let checked = request.case.check(law)?;
    let inquiry = Inquiry::of_case(law, request.language, &request.case, &checked)?;

    Ok(inquiry.answer(|inquiry, setting| {
        let mut candidates = Screen::new(inquiry.words, &checked, setting).run()?;
        candidates.sort_by_key(|candidate| candidate.needs.len());
        let truncated = candidates.len() > MOST_CANDIDATES;
        candidates.truncate(MOST_CANDIDATES);

        let screened = Screened { candidates: candidates.clone(), truncated };
        let view = views::screen::view(&screened, inquiry);
        Ok(Reply::new(screened).answer("candidates", candidates).answer("truncated", truncated).view(view))
    }))
}

impl<'a> Screen<'a> {
    fn new(words: Words<'a>, case: &'a Checked, setting: &'a Setting) -> Self {
        let evaluation = Evaluation::new(words.law, case.legal_time, &case.facts, setting);
        Self { words, case, setting, parties: Parties::of(words.law, &case.facts), evaluation, candidates: Vec::new() }
    }

    fn run(mut self) -> Flow<Vec<Candidate>> {
        let law = self.words.law;
        let date = self.case.legal_time;
        let questions =
            (0..law.relations.len()).filter(|&it| law.is_question(it) && law.rules_for(it, date).next().is_some());
        for relation in questions {
            let signature = &law.relations[relation].signature;
            for args in self.subjects(&signature.parameters, [relation]) {
                let goal = Pattern { relation, args };
                let needs = self.guarded(|evaluation| needs_of_question(evaluation, &goal))?;
                self.add(
                    Kind::Question,
                    &signature.name,
                    &signature.parameters,
                    &goal.args,
                    self.words.pattern(&goal, false),
                    needs,
                );
            }
        }

        for duty in law.duties.iter().filter(|duty| duty.about.is_in_force(date)) {
            let parameters = duty.signature().parameters;
            for parties in self.subjects(&parameters, duty.reads().iter().map(|literal| literal.relation)) {
                let frame = Frame::for_parties(duty, &parties);
                let needs = self.guarded(|evaluation| needs_of_duty(evaluation, duty, &frame))?;
                self.add(Kind::Duty, &duty.about.name, &parameters, &parties, self.words.title(&frame), needs);
            }
        }
        Ok(self.candidates)
    }

    /// The parties of each fact on which one of `relations` depends, as arguments for `parameters`.
    fn subjects(
        &self,
        parameters: &[Parameter],
        relations: impl IntoIterator<Item = usize>,
    ) -> Vec<Vec<Option<Value>>> {
        let cone = self.words.law.cone(relations);
        let touching = self.case.facts.iter().filter(|fact| cone.contains(&fact.relation));
        let all: BTreeSet<_> = touching.map(|fact| self.parties.fill(parameters, fact)).collect();

        // One that names only some of another's parties is the same matter.
        let all: Vec<_> = all.into_iter().rev().take(MOST_CANDIDATES + 1).collect();
        let is_part_of = |part: &[Option<Value>], whole: &[Option<Value>]| {
            part != whole && part.iter().zip(whole).all(|(a, b)| a.is_none() || a == b)
        };
        all.iter().rev().filter(|part| !all.iter().any(|whole| is_part_of(part, whole))).cloned().collect()
    }

    /// Runs `work`, and starts a fresh evaluation if it stops on an error. Such a question is still one to ask, and
    /// asking it will tell why.
    fn guarded(&mut self, work: impl FnOnce(&mut Evaluation<'a>) -> Needs) -> Needs {
        match work(&mut self.evaluation) {
            Err(halt) if !halt.is_limit() => {
                self.evaluation = Evaluation::new(self.words.law, self.case.legal_time, &self.case.facts, self.setting);
                Ok(Some(BTreeSet::new()))
            }
            outcome => outcome,
        }
    }

    fn add(
        &mut self,
        kind: Kind,
        name: &Rc<str>,
        parameters: &[Parameter],
        args: &[Option<Value>],
        text: String,
        needs: Option<BTreeSet<Pattern>>,
    ) {
        let Some(needs) = needs else { return };
        self.candidates.push(Candidate {
            kind,
            name: name.clone(),
            args: parameters.iter().zip(args).map(|(parameter, value)| parameter.write(value.as_ref())).collect(),
            text,
            needs: self.words.by_weight(&needs),
        });
    }
}

/// The facts that something still needs, or `None` if it cannot arise in this case.
type Needs = Flow<Option<BTreeSet<Pattern>>>;

fn needs_of_question(evaluation: &mut Evaluation, goal: &Pattern) -> Needs {
    evaluation.derive([goal.relation])?;
    let is_decided = match goal.args.iter().cloned().collect() {
        Some(args) => evaluation.truth(&Ground { relation: goal.relation, negated: false, args })?.0 != Truth::Neither,
        None => !evaluation.established(goal.relation, &goal.args).is_empty(),
    };
    if is_decided || !evaluation.disputed(goal.relation, &goal.args).is_empty() {
        return Ok(Some(BTreeSet::new()));
    }

    let mut grounds = Grounds::default();
    grounds.add_missing(evaluation, goal)?;
    Ok(Some(grounds.missing).filter(|missing| !missing.is_empty()))
}

/// `frame` has the parties that are known.
fn needs_of_duty(evaluation: &mut Evaluation, duty: &Duty, frame: &Frame) -> Needs {
    let mut positions = evaluation.positions(|name| name == &*duty.about.name)?;
    let is_meant = |slot: &usize, party: &Value| frame.bindings[*slot].as_ref().is_none_or(|known| known == party);
    positions.retain(|position| duty.parties.iter().zip(&position.parties).all(|(slot, party)| is_meant(slot, party)));
    if !positions.is_empty() {
        let mut missing = BTreeSet::new();
        for position in &positions {
            missing.extend(duties::grounds_of(evaluation, position)?.missing);
        }
        return Ok(Some(missing));
    }

    // It is not raised yet, so it needs what would raise it as well as what would decide it.
    let analysis = Analysis::of(evaluation, &duty.conditions, frame.clone())?;
    let mut grounds = Grounds::default();
    if analysis.standing() == Standing::Unsatisfied
        || !grounds.add_missing_for(evaluation, &duty.conditions, &analysis)?
    {
        return Ok(None);
    }
    let args = evaluation.known_arguments(&duty.requires, &analysis.frame)?;
    grounds.missing.extend(
        needs_of_question(evaluation, &Pattern { relation: duty.requires.relation, args })?.into_iter().flatten(),
    );
    Ok(Some(grounds.missing))
}
