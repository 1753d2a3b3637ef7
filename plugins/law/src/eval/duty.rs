//! The duties that a case raises, and whether each is met.

use std::collections::BTreeMap;

use answerd_law_ask::{Ground, Truth, Value};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::{AtomId, Evaluation, Flow, Frame, Premise};
use crate::model::{Duty, Pattern, Span};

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
    pub grounds: Vec<AtomId>,
}

impl<'a> Evaluation<'a> {
    /// In order of name and parties. `wanted` picks duties by name.
    pub fn positions(&mut self, wanted: impl Fn(&str) -> bool) -> Flow<Vec<Position<'a>>> {
        let (law, date) = (self.law, self.legal_time);
        let mut positions = Vec::new();
        for duty in law.duties.iter().filter(|duty| duty.about.is_in_force(date) && wanted(&duty.about.name)) {
            self.derive(duty.reads().into_iter().map(|literal| literal.relation))?;
            let mut raised = BTreeMap::new();
            self.solve(&duty.conditions, &mut Frame::new(&duty.about), &mut |frame| {
                let parties: Vec<_> = duty.parties.iter().filter_map(|&slot| frame.bindings[slot].clone()).collect();
                let end = |end: Option<_>| end.map_or(Ok(None), |end| self.date(end, frame));
                let window =
                    duty.window.as_ref().map(|it| Ok((end(it.from.as_ref())?, end(it.until.as_ref())?))).transpose()?;
                // Instances differ by their parties, and by what exactly is required of them.
                raised
                    .entry((parties, window, self.known_arguments(&duty.requires, frame)?))
                    .or_insert_with(|| frame.clone());
                Ok(false)
            })?;
            for ((parties, window, args), frame) in raised {
                let (window, required) = (
                    window.map(|(from, until)| Span { from, until }),
                    Pattern { relation: duty.requires.relation, args },
                );
                let grounds = frame.premises.iter().flat_map(Premise::atoms).copied().collect();
                let mut position =
                    Position { duty, parties, frame, window, required, status: DutyStatus::Undetermined, grounds };
                self.judge(&mut position)?;
                positions.push(position);
            }
        }
        Ok(positions)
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
                grounds.extend(acts.iter().map(|(_, act)| *act).chain(disputed));
                (timely, untimely)
            }
            None => {
                let args = required.args.iter().flatten().cloned().collect();
                let (truth, involved) =
                    self.truth(&Ground { relation: required.relation, negated: duty.requires.negated, args });
                grounds.extend(involved);
                (truth == Truth::TrueOnly, truth == Truth::FalseOnly)
            }
        };
        for breach in &duty.breaches {
            violated |= self.solve(breach, frame, &mut |frame| {
                grounds.extend(frame.premises.iter().flat_map(Premise::atoms));
                Ok(true)
            })?;
        }
        position.status = match (met, violated) {
            (true, false) => DutyStatus::Met,
            (false, true) => DutyStatus::Violated,
            _ => DutyStatus::Undetermined,
        };
        Ok(())
    }
}
