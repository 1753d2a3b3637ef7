//! Why an evaluation came out as it did: proofs, missing facts, and both in words.

mod analysis;
mod proof;
mod words;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use analysis::{Analysis, Standing};
use answerd_law_ask::wording::capitalize;
use answerd_law_ask::{Case, Checked, Ground, Language, say};
use answerd_plugin::view::{Block, Mark, Step, View};
pub use proof::{ProofStep, why_defeated};
use schemars::JsonSchema;
use serde::Serialize;
pub use words::{Statement, Words, spaced};

use crate::eval::{AtomId, Evaluation, Flow, Origin, SupportId};
use crate::model::{Pattern, Provision};

/// What an answer rests on, gathered while answering.
#[derive(Default)]
pub struct Grounds {
    pub atoms: Vec<AtomId>,
    /// Facts that would decide what is undetermined.
    pub missing: BTreeSet<Pattern>,
    /// Sources to show beside those of the proof.
    pub anchors: BTreeSet<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// Each step comes after those that it rests on.
    pub proof: Vec<ProofStep>,
    /// Facts that would decide what is undetermined. An open argument is written "?name".
    pub missing: Vec<Statement>,
    /// Facts that were not given, and that could bring in an exception.
    pub could_change: Vec<Statement>,
    #[serde(skip)]
    steps: Vec<SupportId>,
    /// The steps of what bears on an exception. A fact that rules one out is needed, though it is in no proof.
    #[serde(skip)]
    against: Vec<SupportId>,
    #[serde(skip)]
    anchors: BTreeSet<usize>,
}

impl Grounds {
    pub fn of(atoms: Vec<AtomId>) -> Self {
        Self { atoms, ..Self::default() }
    }

    pub fn cite(&mut self, provision: &Provision) {
        self.anchors.extend(&provision.anchors);
    }

    pub fn explain(mut self, evaluation: &Evaluation, words: Words) -> Flow<Explanation> {
        let steps = proof::steps(evaluation, &self.atoms);
        let mut could_change = Self::default();
        for &step in &steps {
            if let Some(rule) = evaluation.rule_of(evaluation.support(step)) {
                self.cite(&rule.about);
                could_change.add_open_exceptions(evaluation, rule, step)?;
            }
        }
        let statements =
            |patterns: BTreeSet<Pattern>| patterns.iter().map(|pattern| words.statement(pattern, false)).collect();
        Ok(Explanation {
            proof: proof::describe(evaluation, words, &steps),
            could_change: statements(&could_change.missing - &self.missing),
            missing: statements(self.missing),
            against: proof::steps(evaluation, &could_change.atoms),
            steps,
            anchors: self.anchors,
        })
    }

    /// The names of the rules in the proof.
    pub fn rules(&self, evaluation: &Evaluation) -> BTreeSet<Rc<str>> {
        let steps = proof::steps(evaluation, &self.atoms).into_iter();
        steps.filter_map(|step| Some(evaluation.rule_of(evaluation.support(step))?.about.name.clone())).collect()
    }
}

impl Explanation {
    /// The names of the rules that prevail in the proof.
    pub fn rules(&self) -> BTreeSet<Rc<str>> {
        self.proof.iter().filter(|step| step.defeated.is_none()).filter_map(|step| step.rule.clone()).collect()
    }

    /// Completes a view that begins with its verdict: notices, missing facts, reasoning, the case's facts and sources.
    pub fn complete(&self, mut view: View, evaluation: &Evaluation, words: Words, case: (&Case, &Checked)) -> View {
        let language = words.language;
        view = self.presumed(view, language);
        let missing = self
            .missing
            .iter()
            .map(|fact| Step::new(capitalize(&fact.text)).mark(Mark::Unknown).note(&*fact.predicate));
        let title = say!(language, "Facts that would decide it", "Недостающие факты", "Fehlende Tatsachen");
        view = view.checklist(title, language.shorten(missing, self.missing.len()));
        view = view.steps(language.reasoning(), self.reasoning(evaluation, words));

        let used = self.used_facts(evaluation);
        self.sources(words.case(view, case, |index| used.contains(&index)), words)
    }

    /// Adds the notice that is due when an exception may yet apply.
    pub fn presumed(&self, mut view: View, language: Language) -> View {
        if !self.could_change.is_empty() {
            let facts: Vec<_> = self.could_change.iter().take(8).map(|fact| &*fact.text).collect();
            let facts = facts.join("; ") + if self.could_change.len() > facts.len() { "; …" } else { "" };
            let text = say!(
                language,
                "This holds unless an exception applies. It is not known whether: {facts}.",
                "Вывод верен, если не действует исключение. Неизвестно: {facts}.",
                "Das gilt, sofern keine Ausnahme greift. Unbekannt ist: {facts}."
            );
            view = view.notice("PRESUMED", text);
        }
        view
    }

    /// The indexes of the case's facts that the answer needs.
    pub fn used_facts(&self, evaluation: &Evaluation) -> BTreeSet<usize> {
        let supports = self.steps.iter().chain(&self.against).flat_map(|&(atom, _)| &evaluation.atoms[atom].supports);
        supports
            .filter_map(|support| if let Origin::Fact(index) = support.origin { Some(index) } else { None })
            .collect()
    }

    pub fn reasoning(&self, evaluation: &Evaluation, words: Words) -> Vec<Step> {
        let by_rule: Vec<_> =
            self.steps.iter().zip(&self.proof).filter(|(_, described)| described.rule.is_some()).collect();
        words.language.shorten(
            by_rule.iter().map(|(step, described)| proof::show(evaluation, words, **step, described)),
            by_rule.len(),
        )
    }

    pub fn sources(&self, view: View, words: Words) -> View {
        words.sources(view, self.anchors.iter().copied())
    }
}

impl Words<'_> {
    /// Adds the date of law and the facts, with the notices that they call for.
    pub fn case(self, mut view: View, (case, checked): (&Case, &Checked), used: impl Fn(usize) -> bool) -> View {
        let language = self.language;
        let leading =
            view.blocks.iter().take_while(|it| matches!(it, Block::Verdict { .. } | Block::Text { .. })).count();
        view.blocks.insert(leading, Block::Text { text: language.law_as_of(checked.legal_time) });
        if !self.law.covers(checked.legal_time) {
            view = language.outside_editions(view, checked.legal_time);
        }
        language.facts(view, case, |index| self.ground(&checked.facts[index]), used)
    }

    pub fn sources(self, view: View, anchors: impl IntoIterator<Item = usize>) -> View {
        let mut anchors: Vec<_> = anchors.into_iter().collect();
        // Shorter first, so that article/9 stands before article/10.
        anchors.sort_by_key(|&anchor| (self.law.sources[anchor].anchor.len(), &self.law.sources[anchor].anchor));
        anchors.into_iter().map(|anchor| Block::Source(self.source(anchor))).fold(view, View::block)
    }
}

/// Whether the case itself states one of these atoms.
pub fn is_given(evaluation: &Evaluation, atoms: &[AtomId]) -> bool {
    let is_fact =
        |atom: &crate::eval::Atom| atom.supports.iter().any(|support| matches!(support.origin, Origin::Fact(_)));
    atoms.iter().any(|&atom| is_fact(&evaluation.atoms[atom]))
}

/// The same statement with its values open, since any value of a single-valued relation would settle it.
pub fn by_key(evaluation: &Evaluation, statement: &Ground) -> Pattern {
    let mut pattern = Pattern::from(statement);
    pattern.args[evaluation.law.relations[statement.relation].key..].fill(None);
    pattern
}
