//! The duties that a case raises, and whether each is met.

use std::collections::BTreeMap;

use answerd_law_ask::{Ground, Truth, Value};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::{AtomId, Basis, Evaluation, Flow, Frame, Premise};
use crate::model::{Duty, Pattern, Span, Term, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DutyStatus {
    Violated,
    Undetermined,
    Met,
}

/// One instance of a duty.
pub struct Position<'a> {
    pub duty: &'a Duty,
    pub parties: Vec<Value>,
    pub frame: Frame<'a>,
    pub window: Option<Span>,
    pub required: Pattern,
    pub status: DutyStatus,
    /// What raised it, and what decided it.
    pub grounds: Basis,
}

impl<'a> Evaluation<'a> {
    /// In order of name and parties. `wanted` picks duties by name.
    pub fn positions(&mut self, wanted: impl Fn(&str) -> bool) -> Flow<Vec<Position<'a>>> {
        let law = self.law;
        let date = self.legal_time;
        let mut positions = Vec::new();
        for duty in law.duties.iter().filter(|duty| duty.about.is_in_force(date) && wanted(&duty.about.name)) {
            self.derive(duty.reads().into_iter().map(|literal| literal.relation))?;
            for mut position in self.raise(duty)? {
                self.judge(&mut position)?;
                positions.push(position);
            }
        }
        Ok(positions)
    }

    /// The instances of a duty. One that a disputed fact would raise is listed too, since leaving it out would read as
    /// compliance.
    fn raise(&self, duty: &'a Duty) -> Flow<Vec<Position<'a>>> {
        let mut raised = BTreeMap::<_, Position>::new();
        let mut start = Frame::new(&duty.about);
        start.accepts_doubt = true;
        self.solve(&duty.conditions, &mut start, &mut |frame| {
            let Some(position) = self.unless_in_doubt(self.instance(duty, frame), frame)? else { return Ok(false) };
            // Instances differ by their parties, and by what exactly is required of them.
            let window = position.window.map(|span| (span.from, span.until));
            let key = (position.parties.clone(), window, position.required.args.clone());
            if raised.get(&key).is_none_or(|known| self.is_in_doubt(&known.frame.premises)) {
                raised.insert(key, position);
            }
            Ok(false)
        })?;
        Ok(raised.into_values().collect())
    }

    fn instance(&self, duty: &'a Duty, frame: &Frame<'a>) -> Flow<Position<'a>> {
        let end = |end: &Option<Term>| end.as_ref().map_or(Ok(None), |end| self.date(end, frame));
        let span = |window: &Window| Ok(Span { from: end(&window.from)?, until: end(&window.until)? });
        Ok(Position {
            duty,
            parties: duty.parties.iter().filter_map(|&slot| frame.bindings[slot].clone()).collect(),
            frame: Frame { accepts_doubt: false, ..frame.clone() },
            window: duty.window.as_ref().map(span).transpose()?,
            required: Pattern { relation: duty.requires.relation, args: self.known_arguments(&duty.requires, frame)? },
            status: DutyStatus::Undetermined,
            grounds: Basis::of(&frame.premises),
        })
    }

    fn judge(&self, position: &mut Position) -> Flow<()> {
        let Position { duty, frame, grounds, required, .. } = position;
        let (met, mut violated) = match position.window.zip(duty.window.as_ref()) {
            Some((span, window)) => {
                let mut acts: Vec<(Date, AtomId)> = Vec::new();
                self.solve_literal(&duty.requires, frame, &mut |frame| {
                    if let (Some(Value::Date(day)), Some(Premise::Atom(act))) =
                        (&frame.bindings[window.day], frame.premises.last())
                    {
                        acts.push((*day, *act));
                    }
                    Ok(false)
                })?;
                let disputed = self.disputed(required.relation, &required.args);
                let timely = acts.iter().any(|(day, _)| span.contains(*day));
                let untimely = !timely && !acts.is_empty() && disputed.is_empty();
                grounds.atoms.extend(acts.iter().map(|(_, act)| *act).chain(disputed));
                (timely, untimely)
            }
            None => {
                let args = required.args.iter().flatten().cloned().collect();
                let (truth, involved) =
                    self.truth(&Ground { relation: required.relation, negated: duty.requires.negated, args })?;
                grounds.add(&involved);
                (truth == Truth::TrueOnly, truth == Truth::FalseOnly)
            }
        };

        let own = frame.premises.len();
        let mut is_disputed = false;
        for breach in &duty.breaches {
            violated |= self.solve(breach, &mut Frame { accepts_doubt: true, ..frame.clone() }, &mut |frame| {
                grounds.add_premises(&frame.premises);
                let is_in_doubt = self.is_in_doubt(&frame.premises[own..]);
                is_disputed |= is_in_doubt;
                Ok(!is_in_doubt)
            })?;
        }
        position.status = match (met, violated) {
            (true, false) if !is_disputed => DutyStatus::Met,
            (false, true) if !self.is_in_doubt(&position.frame.premises) => DutyStatus::Violated,
            _ => DutyStatus::Undetermined,
        };
        Ok(())
    }
}
