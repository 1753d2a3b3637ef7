//! Computing every formula again, and comparing it with the value that was saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ironcalc::base::Model;
use ironcalc::base::expressions::token::Error;
use ironcalc::base::types::{Cell, Workbook};

use crate::formula::Formulas;
use crate::markup::Markup;
use crate::place::At;
use crate::value::{Value, cell_at, computed_cells, serial_of};

/// Any day will do where the file does not say when it was saved.
const SOME_DAY: f64 = 45_000.0;

#[derive(Default)]
pub struct Checked {
    /// How many cells are computed.
    pub count: usize,
    /// Nothing that rests on one of these is answered.
    pub faults: BTreeMap<At, Cause>,
    /// The faults that rest on no other.
    pub origins: BTreeSet<At>,
    /// There is nothing to compare these with.
    pub unchecked: BTreeSet<At>,
    pub uses_clock: bool,
}

#[derive(Clone)]
pub enum Cause {
    Differs {
        saved: Value,
        computed: Value,
    },
    UnknownFunction(String),
    OtherWorkbook,
    Random(String),
    ClockInLambda,
    Unreadable,
    /// An error that only this engine has. A formula around it could hide it.
    NotComputed(Error),
}

pub fn check(model: &mut Model, formulas: &Formulas, markup: &Markup) -> Checked {
    let workbook = &model.workbook;
    let saved: Vec<_> = computed_cells(workbook).map(|(at, cell)| (at, Value::of(&cell, workbook))).collect();
    let mut checked = Checked { count: saved.len(), unchecked: unsaved(&saved, markup), ..Checked::default() };
    let mut clocked = Vec::new();
    for (at, value) in &saved {
        let Some(formula) = formulas.at(workbook, *at) else { continue };
        checked.faults.extend(formula.trouble.clone().map(|cause| (*at, cause)));
        clocked.extend(formula.uses_clock.then_some((*at, value, formula.is_the_clock())));
    }
    checked.uses_clock = !clocked.is_empty();

    let shown_time = clocked.iter().find_map(|(at, value, is_the_clock)| match value {
        Value::Number(time) if *is_the_clock && !checked.unchecked.contains(at) => Some(*time),
        _ => None,
    });
    let saved_on = shown_time.or_else(|| serial_of(workbook.metadata.last_modified.get(..10)?));
    formulas.install(model);
    formulas.set_clock(model, saved_on.unwrap_or(SOME_DAY));
    model.evaluate();

    // When it was last computed is a guess. So a formula with the clock in it that differs is not known to be wrong,
    // and those that rest on it are compared on its saved value.
    let differs = |&(at, value, _): &(At, &Value, bool)| !Value::at(&model.workbook, at).agrees_with(value);
    clocked.retain(|it| differs(it) && !checked.unchecked.contains(&it.0) && !checked.faults.contains_key(&it.0));
    let pinned: Vec<_> = clocked.iter().filter_map(|&(at, value, _)| pin(model, at, value)).collect();
    if !pinned.is_empty() {
        model.evaluate();
    }
    checked.compare(&saved, &model.workbook);
    for (at, cell) in pinned {
        model.workbook.worksheets[at.sheet as usize].sheet_data.set_cell(at.row, at.column, cell);
        checked.unchecked.insert(at);
    }

    let faulty: BTreeSet<_> = checked.faults.keys().copied().collect();
    let rests_on_a_fault =
        |at: At| formulas.reads_of(&model.workbook, at).iter().any(|area| area.among(&faulty).any(|other| other != at));
    let is_origin =
        |at: &At| formulas.at(&model.workbook, *at).is_some_and(|it| it.trouble.is_some()) || !rests_on_a_fault(*at);
    checked.origins = faulty.iter().copied().filter(is_origin).collect();
    checked
}

impl Checked {
    fn compare(&mut self, saved: &[(At, Value)], workbook: &Workbook) {
        for (at, saved) in saved.iter().filter(|(at, _)| !self.unchecked.contains(at)) {
            let computed = Value::at(workbook, *at);
            if !computed.agrees_with(saved) {
                let differs = || Cause::Differs { saved: saved.clone(), computed: computed.clone() };
                self.faults.entry(*at).or_insert_with(|| Cause::behind(&computed).unwrap_or_else(differs));
            }
        }
    }
}

impl Cause {
    /// If this value is an error that no spreadsheet has.
    pub fn behind(value: &Value) -> Option<Self> {
        match value {
            Value::Error(error @ (Error::ERROR | Error::NIMPL | Error::CIRC)) => Some(Self::NotComputed(error.clone())),
            _ => None,
        }
    }
}

/// It follows a cell's address.
impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let plain = |value: &Value| match value {
            Value::Number(number) => number.to_string(),
            other => format!("“{:.60}”", other.shown("", "en")),
        };
        match self {
            Self::Differs { saved, computed } => {
                write!(formatter, "was saved as {}, and gives {} here", plain(saved), plain(computed))
            }
            Self::UnknownFunction(name) => {
                let name = name.trim_start_matches("_xlfn.").to_uppercase();
                write!(formatter, "calls {name:.60}, which is a macro or a function that the engine does not know")
            }
            Self::OtherWorkbook => write!(formatter, "has an external link, to another workbook"),
            Self::Random(name) => write!(formatter, "calls {name}, which gives another value each time"),
            Self::ClockInLambda => write!(formatter, "reads the clock inside a named LAMBDA; pass the date in"),
            Self::Unreadable => write!(formatter, "has a formula that the engine cannot read"),
            Self::NotComputed(Error::CIRC) => write!(formatter, "is part of a circular reference"),
            Self::NotComputed(error) => write!(formatter, "has a formula that the engine cannot compute ({error})"),
        }
    }
}

fn unsaved(saved: &[(At, Value)], markup: &Markup) -> BTreeSet<At> {
    let stands_in = |value: &Value| matches!(value, Value::Empty | Value::Number(0.0));
    if markup.wants_computing && saved.iter().all(|(_, value)| stands_in(value)) {
        return saved.iter().map(|(at, _)| *at).collect();
    }
    markup.unsaved.iter().copied().collect()
}

/// Puts a value in a formula's place, and gives the cell that was there.
fn pin(model: &mut Model, at: At, value: &Value) -> Option<(At, Cell)> {
    let cell = cell_at(&model.workbook, at)?.into_owned();
    let is_one_cell = matches!(cell, Cell::CellFormula { .. } | Cell::ArrayFormula { r: (1, 1), .. });
    (is_one_cell && value.write(model, at).is_ok()).then_some((at, cell))
}
