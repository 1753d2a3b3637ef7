//! The cells that people name: finding them, and what the sheet calls them.

use std::collections::{BTreeMap, BTreeSet};

use answerd_plugin::{Refusal, Result, heading};
use ironcalc::base::types::Workbook;

use crate::place::{Area, At, sheet_named};
use crate::value::{Value, cell_at, is_computed};

/// Of inputs, and of outputs.
const MOST_IN_FORM: usize = 200;
/// How many cells away a label may stand.
const REACH: i32 = 6;
const LONGEST_LABEL: usize = 200;

pub struct Cells {
    /// The defined names of single cells. One that belongs to a sheet has that sheet's name in front if it needs it.
    names: Vec<(String, At)>,
    first_names: BTreeMap<At, usize>,
    pub inputs: Offered,
    pub outputs: Offered,
}

#[derive(Default)]
pub struct Offered {
    pub cells: Vec<At>,
    /// The owner chose them, and no others can be named.
    pub are_picked: bool,
}

impl Cells {
    /// `inputs` and `outputs` are the owner's lists. Without them, the named cells of visible sheets are offered.
    pub fn new(workbook: &Workbook, inputs: Option<&str>, outputs: Option<&str>) -> Result<Self> {
        let names = named_cells(workbook);
        let first_names = names.iter().enumerate().rev().map(|(index, (_, at))| (*at, index)).collect();
        let mut cells = Self { names, first_names, inputs: Offered::default(), outputs: Offered::default() };

        let computes = |at: &At| cell_at(workbook, *at).is_some_and(|cell| is_computed(&cell));
        let mut named: Vec<_> = cells.first_names.keys().copied().filter(|at| !at.is_hidden(workbook)).collect();
        named.sort_by_key(|at| (at.sheet, at.row, at.column));
        let (computed, entered): (Vec<_>, Vec<_>) = named.into_iter().partition(computes);
        cells.inputs = cells.offer(inputs, entered, workbook).map_err(|refusal| refusal.at("inputs"))?;
        cells.outputs = cells.offer(outputs, computed, workbook).map_err(|refusal| refusal.at("outputs"))?;

        if let Some(at) = cells.inputs.cells.iter().find(|at| computes(at)) {
            return Err(formula_as_input(*at, workbook).at("inputs"));
        }
        Ok(cells)
    }

    /// By a defined name or an address.
    pub fn find(&self, text: &str, workbook: &Workbook) -> Result<At> {
        self.find_area(text, workbook)?.single().ok_or_else(|| Refusal::new(format!("{text} is more than one cell")))
    }

    /// Its defined name, or else its address.
    pub fn id_of(&self, at: At, workbook: &Workbook) -> String {
        self.first_names.get(&at).map_or_else(|| at.address(workbook), |&index| self.names[index].0.clone())
    }

    /// The nearest text to its left, or else above it, or else its name in words.
    pub fn label_of(&self, at: At, workbook: &Workbook) -> Option<String> {
        let is_label = |other: &At| !self.inputs.cells.contains(other) && !self.outputs.cells.contains(other);
        let nearest = |steps: &mut dyn Iterator<Item = At>| {
            let (other, value) = steps.map(|it| (it, Value::at(workbook, it))).find(|(_, it)| *it != Value::Empty)?;
            let Value::Text(text) = value else { return None };
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let label: String = text.trim_end_matches([':', ' ']).chars().take(LONGEST_LABEL).collect();
            // A sign such as € or = names nothing.
            (is_label(&other) && label.contains(char::is_alphabetic)).then_some(label)
        };
        let left = (at.column - REACH..at.column).rev().filter(|&column| column > 0);
        let above = (at.row - 2..at.row).rev().filter(|&row| row > 0);
        nearest(&mut left.map(|column| At { column, ..at }))
            .or_else(|| nearest(&mut above.map(|row| At { row, ..at })))
            .or_else(|| self.first_names.get(&at).map(|&index| heading(&self.names[index].0)))
    }

    fn offer(&self, list: Option<&str>, mut named: Vec<At>, workbook: &Workbook) -> Result<Offered> {
        let Some(list) = list else {
            named.truncate(MOST_IN_FORM);
            return Ok(Offered { cells: named, are_picked: false });
        };

        let mut cells = Vec::new();
        for item in items_of(list) {
            cells.extend(self.find_area(item, workbook)?.cells().take(MOST_IN_FORM + 1));
            if cells.len() > MOST_IN_FORM {
                return Err(Refusal::new(format!("pick at most {MOST_IN_FORM} cells")));
            }
        }
        let mut seen = BTreeSet::new();
        cells.retain(|at| seen.insert(*at));
        Ok(Offered { cells, are_picked: true })
    }

    fn find_area(&self, text: &str, workbook: &Workbook) -> Result<Area> {
        let text = text.trim();
        let lower = text.to_lowercase();
        if let Some((_, at)) = self.names.iter().find(|(name, _)| name.to_lowercase() == lower) {
            return Ok(Area::around(*at, *at));
        }

        let sheets = 0..workbook.worksheets.len() as u32;
        let visible: Vec<_> = sheets.filter(|&sheet| !Area::whole(sheet).first.is_hidden(workbook)).collect();
        let only_sheet = if let [only] = visible[..] { Some(only) } else { None };
        Area::read(text, only_sheet, workbook).ok_or_else(|| match text.rsplit_once('!') {
            Some((sheet, _)) if sheet_named(sheet, workbook).is_none() => {
                let known = visible.iter().map(|&sheet| &*workbook.worksheets[sheet as usize].name);
                Refusal::new(format!("the workbook has no sheet {sheet}")).suggest(sheet, known)
            }
            _ => {
                let example = At { sheet: visible.first().copied().unwrap_or(0), column: 2, row: 2 }.address(workbook);
                let known = self.names.iter().filter(|(_, at)| !at.is_hidden(workbook)).map(|(name, _)| &**name);
                Refusal::new(format!(
                    "{text:?} is neither the defined name of a cell, nor an address such as {example}"
                ))
                .suggest(text, known)
            }
        })
    }
}

impl Offered {
    pub fn allows(&self, at: At) -> bool {
        !self.are_picked || self.cells.contains(&at)
    }
}

pub fn formula_as_input(at: At, workbook: &Workbook) -> Refusal {
    Refusal::new(format!("{} is computed by a formula, so it cannot be an input", at.address(workbook)))
}

fn named_cells(workbook: &Workbook) -> Vec<(String, At)> {
    let mut counts = BTreeMap::<_, u32>::new();
    for defined in &workbook.defined_names {
        *counts.entry(defined.name.to_lowercase()).or_default() += 1;
    }

    let mut names = Vec::new();
    // A spreadsheet's own names, such as that of the print area, start so.
    for defined in workbook.defined_names.iter().filter(|defined| !defined.name.starts_with("_xl")) {
        let Some(at) = Area::read(&defined.formula, None, workbook).and_then(Area::single) else { continue };
        let owner = workbook.worksheets.iter().find(|sheet| Some(sheet.sheet_id) == defined.sheet_id);
        if owner.is_none() || counts[&defined.name.to_lowercase()] == 1 {
            names.push((defined.name.clone(), at));
        }
        names.extend(owner.map(|sheet| (format!("{}!{}", sheet.name, defined.name), at)));
    }
    names
}

/// Commas, semicolons and line breaks part them, except within a sheet's quoted name.
fn items_of(list: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = move |letter: char| {
        is_quoted ^= letter == '\'';
        !is_quoted && ",;\n".contains(letter)
    };
    list.split(parts).filter(|item| !item.trim().is_empty())
}
