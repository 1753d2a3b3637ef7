//! The conditions on a verdict: what the package says that it presumes, and the exceptions that the facts leave open.

use std::collections::BTreeSet;

use answerd_law_ask::say;
use answerd_law_ask::wording::some_of;

use super::Grounds;
use crate::eval::{AtomId, Evaluation, Flow, Frame};
use crate::model::{Pattern, Proviso};
use crate::words::Words;

/// More would bury the claim. A notice and the result have the rest.
const MOST_IN_VERDICT: usize = 12;
const MOST_OPEN_FACTS: usize = 3;

#[derive(Default)]
pub struct Provisos {
    /// In the words of provisions.
    said: Vec<String>,
    /// Facts that were not given, and that could change the answer.
    pub could_change: BTreeSet<Pattern>,
    /// Those of them that no provision has put into words.
    unsaid: BTreeSet<Pattern>,
    /// What is known for or against the exceptions.
    pub evidence: Vec<AtomId>,
}

impl Provisos {
    /// Adds those of a provision that applied. `against` holds what could still set it aside.
    pub fn add(&mut self, evaluation: &Evaluation, words: Words, frame: &Frame, against: Grounds) -> Flow<()> {
        self.evidence.extend(against.basis.atoms);
        let open: Vec<_> = against.missing.into_iter().chain(against.basis.assumed).collect();
        let is_presumed = self.say(evaluation, words, frame, !open.is_empty())?;

        // When none of its presumptions applies, the provision says that its exceptions would change nothing here.
        let has_own_words = frame.about.provisos.iter().any(|proviso| proviso.is_presumption);
        if !has_own_words {
            self.assume(&open);
        } else if is_presumed {
            self.could_change.extend(open);
        }
        Ok(())
    }

    /// Adds a provision's own words, its presumptions only if `is_open`. Gives whether one of those was said.
    pub fn say(&mut self, evaluation: &Evaluation, words: Words, frame: &Frame, is_open: bool) -> Flow<bool> {
        let mut is_presumed = false;
        for Proviso { label, when, is_presumption } in &frame.about.provisos {
            if is_open || !is_presumption {
                let applies = evaluation.solve(when, &mut frame.clone(), &mut |frame| {
                    self.said.extend(words.label(label, frame));
                    Ok(true)
                })?;
                is_presumed |= applies && *is_presumption;
            }
        }
        Ok(is_presumed)
    }

    pub fn assume(&mut self, facts: &[Pattern]) {
        self.could_change.extend(facts.iter().cloned());
        self.unsaid.extend(facts.iter().cloned());
    }

    /// The conditions on the verdict, without repeats.
    pub fn in_words(&self, words: Words) -> Vec<String> {
        let language = words.language;
        let mut all = self.said.clone();
        let mut unknown = Vec::new();
        for fact in &self.unsaid {
            match words.presumption(fact) {
                Some(presumption) => all.push(presumption),
                None if words.law.relations[fact.relation].closed => all.push(completeness(fact, words)),
                None => unknown.push(words.pattern(fact, false)),
            }
        }

        let mut seen = BTreeSet::new();
        all.retain(|proviso| seen.insert(proviso.clone()));
        if all.len() > MOST_IN_VERDICT {
            let rest = all.split_off(MOST_IN_VERDICT).len();
            all.push(say!(
                language,
                "{rest} more such conditions hold",
                "выполнены ещё условия, всего {rest}",
                "{rest} weitere solche Bedingungen gelten"
            ));
        }
        if !unknown.is_empty() {
            let facts = some_of(unknown, MOST_OPEN_FACTS);
            all.push(say!(
                language,
                "no exception applies (it is not known whether {facts})",
                "не действует исключение (неизвестно: {facts})",
                "keine Ausnahme greift (unbekannt ist: {facts})"
            ));
        }
        all
    }
}

/// What taking the facts of a closed relation as complete means.
fn completeness(fact: &Pattern, words: Words) -> String {
    if !fact.args.contains(&None) {
        return words.pattern(fact, true);
    }
    let kind = words.pattern(fact, false);
    say!(
        words.language,
        "the case leaves out no fact of the kind “{kind}”",
        "в деле указаны все факты вида «{kind}»",
        "der Fall nennt alle Tatsachen der Art „{kind}“"
    )
}
