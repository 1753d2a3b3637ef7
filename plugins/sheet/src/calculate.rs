//! The producer: entering the inputs, computing, and reading the outputs.

use std::collections::BTreeMap;

use answerd_plugin::prelude::*;
use ironcalc::base::Model;
use ironcalc::base::types::{Cell, FormulaValue, Workbook};
use serde_json::Value as Json;

use crate::book::Book;
use crate::cells::{Offered, formula_as_input};
use crate::entry::Entry;
use crate::place::At;
use crate::precedents::Precedents;
use crate::value::{Value, cell_at, is_computed, serial_of};
use crate::view;
use crate::words::Language;

/// Computes an Excel workbook on other inputs.
///
/// A cell is a defined name or `Sheet!A1`. law_packages lists a workbook's inputs and outputs.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// Values by cell. A date is `YYYY-MM-DD`. Other cells keep their saved values.
    #[serde(default)]
    pub inputs: BTreeMap<String, Json>,
    /// The cells to give. The default is the workbook's own outputs.
    pub outputs: Option<Vec<String>>,
    /// What `TODAY()` gives.
    #[schemars(extend("format" = "date"))]
    pub date: Option<String>,
    pub language: Option<Language>,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    values: BTreeMap<String, Json>,
}

/// What a run found, for its view.
#[derive(Default)]
pub struct Computed {
    pub entered: Vec<At>,
    /// With the name by which each is given.
    pub outputs: Vec<(String, At)>,
    /// The workbook's own outputs that are left out, each with why.
    pub refused: Vec<(At, String)>,
    pub unchecked: Option<At>,
    /// If an output rests on it.
    pub date: Option<String>,
}

pub fn sheet_calculate(book: &Book, request: Request) -> Result<Reply<Results>> {
    let model = &mut *book.model.borrow_mut();
    let wanted = wanted_outputs(book, request.outputs.as_deref(), &model.workbook)?;
    let entered = enter_all(book, model, &request.inputs)?;
    if let Some(date) = &request.date {
        let today = serial_of(date).ok_or_else(|| Refusal::new("give a date, such as 2026-09-01").at("date"))?;
        book.formulas.set_clock(model, today);
    }
    model.evaluate();

    let computed = Computed { entered, ..judge(book, &model.workbook, wanted, &request)? };
    let value_of = |(name, at): &(String, At)| Ok((name.clone(), answer_at(*at, name, &model.workbook)?));
    let values: BTreeMap<_, _> = computed.outputs.iter().map(value_of).collect::<Result<_>>()?;
    let view = view::view(book, model, &computed, request.language.unwrap_or_default());
    Ok(Reply::new(Results { values: values.clone() }).answer("value", values).view(view).listing_notices())
}

fn wanted_outputs(book: &Book, named: Option<&[String]>, workbook: &Workbook) -> Result<Vec<(String, At)>> {
    let cells = &book.cells;
    let Some(named) = named.filter(|named| !named.is_empty()) else {
        if cells.outputs.cells.is_empty() {
            return Err(Refusal::new("the workbook names no outputs, so list the cells that you want").at("outputs"));
        }
        return Ok(cells.outputs.cells.iter().map(|&at| (cells.id_of(at, workbook), at)).collect());
    };
    let find = |(index, name): (usize, &String)| {
        let at = find_among(&cells.outputs, name, book, workbook).map_err(|it| it.at(format!("outputs[{index}]")))?;
        Ok((name.clone(), at))
    };
    named.iter().enumerate().map(find).collect()
}

fn enter_all(book: &Book, model: &mut Model, inputs: &BTreeMap<String, Json>) -> Result<Vec<At>> {
    let mut entered = BTreeMap::new();
    for (name, given) in inputs.iter().filter(|(_, given)| !given.is_null()) {
        let here = |refusal: Refusal| refusal.at(format!("inputs.{name}"));
        let at = find_among(&book.cells.inputs, name, book, &model.workbook).map_err(here)?;
        if let Some(other) = entered.insert((at.sheet, at.row, at.column), name) {
            return Err(here(Refusal::new(format!("{other} is the same cell; give it once"))));
        }
        if cell_at(&model.workbook, at).is_some_and(|cell| is_computed(&cell)) {
            return Err(here(formula_as_input(at, &model.workbook)));
        }
        Entry::at(at, model, &book.validations).read(given).map_err(here)?.write(model, at)?;
    }
    Ok(entered.into_keys().map(|(sheet, row, column)| At { sheet, column, row }).collect())
}

fn find_among(offered: &Offered, name: &str, book: &Book, workbook: &Workbook) -> Result<At> {
    let at = book.cells.find(name, workbook)?;
    if offered.allows(at) {
        return Ok(at);
    }
    let ids: Vec<_> = offered.cells.iter().map(|&at| book.cells.id_of(at, workbook)).collect();
    Err(Refusal::new(format!("the workbook's owner offers only {}", ids.join(", "))))
}

/// An output that was asked for by name must be sound. Of the workbook's own, those that are not are left out.
fn judge(book: &Book, workbook: &Workbook, wanted: Vec<(String, At)>, request: &Request) -> Result<Computed> {
    let are_named = request.outputs.as_ref().is_some_and(|named| !named.is_empty());
    let refusal = |name: &str, why: &str| Refusal::fact(format!("{name} is not answered: {why}"));
    let mut precedents = Precedents::new(workbook, &book.formulas, &book.checked);
    let mut computed = Computed::default();
    for (index, (name, at)) in wanted.into_iter().enumerate() {
        match precedents.follow(at) {
            Ok(()) => computed.outputs.push((name, at)),
            Err(why) if are_named => return Err(refusal(&name, &why).at(format!("outputs[{index}]"))),
            Err(why) => computed.refused.push((at, why)),
        }
    }
    if let ([], [(at, why), ..]) = (&computed.outputs[..], &computed.refused[..]) {
        return Err(refusal(&book.cells.id_of(*at, workbook), why));
    }

    if let Some(at) = precedents.clocked {
        let no_date =
            || Refusal::new(format!("{} uses today's date; give it as date", at.address(workbook))).at("date");
        computed.date = Some(request.date.clone().ok_or_else(no_date)?);
    }
    Ok(Computed { unchecked: precedents.unchecked, ..computed })
}

fn answer_at(at: At, name: &str, workbook: &Workbook) -> Result<Json> {
    let error = match Value::at(workbook, at) {
        Value::Error(error) => error,
        value => return Ok(value.to_json()),
    };
    let address = at.address(workbook);
    let origin = match cell_at(workbook, at).as_deref() {
        Some(Cell::CellFormula { v: FormulaValue::Error { d, .. }, .. }) if !d.o.is_empty() && d.o != address => {
            format!(", which comes from {}", d.o)
        }
        _ => String::new(),
    };
    Err(Refusal::fact(format!("there is no answer for {name}: on these inputs, {address} is {error}{origin}")))
}
