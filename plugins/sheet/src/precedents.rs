//! What outputs rest on, however many formulas lie between.

use std::collections::{BTreeMap, BTreeSet};

use ironcalc::base::types::{Cell, FormulaValue, Workbook};

use crate::check::{Cause, Checked};
use crate::formula::Formulas;
use crate::place::{Area, At};
use crate::value::{Value, computed_cells};

/// A search through a workbook that has just been computed. It meets each cell once, for however many outputs.
pub struct Precedents<'a> {
    workbook: &'a Workbook,
    formulas: &'a Formulas,
    checked: &'a Checked,
    /// The faults that only these inputs bring out.
    failed: BTreeMap<At, Cause>,
    unmet: BTreeSet<At>,
    /// The first that has been met of each kind.
    pub clocked: Option<At>,
    pub unchecked: Option<At>,
}

impl<'a> Precedents<'a> {
    pub fn new(workbook: &'a Workbook, formulas: &'a Formulas, checked: &'a Checked) -> Self {
        let failure = |(at, cell): (At, std::borrow::Cow<Cell>)| match *cell {
            Cell::CellFormula { v: FormulaValue::Error { .. }, .. }
            | Cell::ArrayFormula { v: FormulaValue::Error { .. }, .. } => {
                Some((at, Cause::behind(&Value::of(&cell, workbook))?))
            }
            _ => None,
        };
        let failed: BTreeMap<_, _> = computed_cells(workbook).filter_map(failure).collect();

        let has_nothing_to_find =
            failed.is_empty() && checked.faults.is_empty() && checked.unchecked.is_empty() && !checked.uses_clock;
        let unmet = match has_nothing_to_find {
            true => BTreeSet::new(),
            false => computed_cells(workbook).map(|(at, _)| at).chain(checked.faults.keys().copied()).collect(),
        };
        Self { workbook, formulas, checked, failed, unmet, clocked: None, unchecked: None }
    }

    /// Fails with a sentence on why the output is not answered, and then leaves the search as it was.
    pub fn follow(&mut self, output: At) -> Result<(), String> {
        let met = self.meet_all_below(output);
        let cause_at = |at: &At| Some((*at, self.checked.faults.get(at).or(self.failed.get(at))?));
        if let Some((at, cause)) =
            met.iter().filter_map(cause_at).min_by_key(|(at, _)| !self.checked.origins.contains(at))
        {
            let address = at.address(self.workbook);
            let why = if at == output {
                format!("{address} {cause}")
            } else {
                format!("it rests on {address}, which {cause}")
            };
            self.unmet.extend(met);
            return Err(why);
        }

        let uses_clock = |at: &At| self.formulas.at(self.workbook, *at).is_some_and(|formula| formula.uses_clock);
        self.clocked = self.clocked.or_else(|| met.iter().copied().find(uses_clock));
        self.unchecked = self.unchecked.or_else(|| met.iter().copied().find(|at| self.checked.unchecked.contains(at)));
        Ok(())
    }

    fn meet_all_below(&mut self, output: At) -> Vec<At> {
        let mut met = Vec::new();
        let mut areas = vec![Area::around(output, output)];
        while let Some(area) = areas.pop() {
            for at in area.among(&self.unmet).collect::<Vec<_>>() {
                self.unmet.remove(&at);
                areas.extend(self.formulas.reads_of(self.workbook, at));
                met.push(at);
            }
        }
        met
    }
}
