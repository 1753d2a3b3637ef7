//! What a cell holds, and how the sheet shows it.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate};
use ironcalc::base::Model;
use ironcalc::base::expressions::token::Error;
use ironcalc::base::formatter::dates::{date_to_serial_number, from_excel_date};
use ironcalc::base::types::{Cell, FormulaValue, SpillValue, Workbook};

use crate::format;
use crate::place::At;

/// JSON carries no larger number.
const LARGEST_NUMBER: f64 = ((1u64 << 53) - 1) as f64;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    Number(f64),
    Text(String),
    Boolean(bool),
    Error(Error),
}

pub fn cell_at(workbook: &Workbook, at: At) -> Option<Cow<'_, Cell>> {
    workbook.worksheets.get(at.sheet as usize)?.cell(at.row, at.column)
}

/// Whether it has a formula, or is filled by one.
pub fn is_computed(cell: &Cell) -> bool {
    cell.has_formula() || matches!(cell, Cell::SpillCell { .. })
}

pub fn computed_cells(workbook: &Workbook) -> impl Iterator<Item = (At, Cow<'_, Cell>)> {
    let sheets = (0..).zip(&workbook.worksheets).filter(|(_, sheet)| !sheet.shared_formulas.is_empty());
    sheets.flat_map(|(sheet, content)| {
        let computed = content.sheet_data.cells().filter(|(.., cell)| is_computed(cell));
        computed.map(move |(row, column, cell)| (At { sheet, column, row }, cell))
    })
}

pub fn format_at(model: &Model, at: At) -> String {
    model.get_style_for_cell(at.sheet, at.row, at.column).map(|style| style.num_fmt).unwrap_or_default()
}

/// The number by which a spreadsheet knows the day `YYYY-MM-DD`.
pub fn serial_of(date: &str) -> Option<f64> {
    let day = NaiveDate::parse_from_str(date, "%Y-%m-%d").ok().filter(|_| date.len() == 10)?;
    date_to_serial_number(day.day(), day.month(), day.year()).ok().map(f64::from)
}

pub fn date_of(serial: f64) -> Option<String> {
    from_excel_date(serial as i64).ok().map(|day| day.to_string())
}

impl Value {
    pub fn at(workbook: &Workbook, at: At) -> Self {
        cell_at(workbook, at).map_or(Self::Empty, |cell| Self::of(&cell, workbook))
    }

    pub fn of(cell: &Cell, workbook: &Workbook) -> Self {
        match cell {
            Cell::EmptyCell { .. } => Self::Empty,
            Cell::BooleanCell { v, .. } | Cell::SpillCell { v: SpillValue::Boolean(v), .. } => Self::Boolean(*v),
            Cell::NumberCell { v, .. } | Cell::SpillCell { v: SpillValue::Number(v), .. } => Self::Number(*v),
            Cell::ErrorCell { ei, .. } | Cell::SpillCell { v: SpillValue::Error(ei), .. } => Self::Error(ei.clone()),
            Cell::SpillCell { v: SpillValue::Text(text), .. } => Self::Text(text.clone()),
            Cell::SharedString { si, .. } => {
                Self::Text(workbook.shared_strings.get(*si as usize).cloned().unwrap_or_default())
            }
            Cell::CellFormula { v, .. } | Cell::ArrayFormula { v, .. } => match v {
                FormulaValue::Unevaluated => Self::Empty,
                FormulaValue::Boolean(holds) => Self::Boolean(*holds),
                FormulaValue::Number(number) => Self::Number(*number),
                FormulaValue::Text(text) => Self::Text(text.clone()),
                FormulaValue::Error { ei, .. } => Self::Error(ei.clone()),
            },
        }
    }

    /// A text stays a text, whatever it looks like.
    pub fn write(&self, model: &mut Model, At { sheet, column, row }: At) -> Result<(), String> {
        match self {
            Self::Number(number) => model.update_cell_with_number(sheet, row, column, *number),
            Self::Text(text) => model.update_cell_with_text(sheet, row, column, text),
            Self::Boolean(holds) => model.update_cell_with_bool(sheet, row, column, *holds),
            Self::Empty => model.workbook.worksheet_mut(sheet)?.cell_clear_contents(row, column),
            Self::Error(error) => Err(format!("{error} cannot be entered")),
        }
    }

    /// `other` is the saved one. Numbers agree to 1 part in 10 million, small ones to a billionth, and large ones
    /// to less than a cent as far as their digits reach.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => {
                let size = one.abs().max(other.abs());
                (one - other).abs() <= (size * 1e-7).clamp(1e-9, 0.001).max(size * 1e-12)
            }
            // Google Sheets saves an error as its text.
            (Self::Error(error), Self::Text(text)) => error.to_string() == *text,
            _ => self == other,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Empty | Self::Error(_) => serde_json::Value::Null,
            Self::Number(number) if number.abs() > LARGEST_NUMBER => format!("{number:e}").into(),
            Self::Number(number) if number.fract() == 0.0 => (*number as i64).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Boolean(holds) => (*holds).into(),
        }
    }

    /// In a cell's format, with the separators of `language` where the engine has them.
    pub fn shown(&self, format: &str, language: &str) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.clone(),
            Self::Boolean(holds) => holds.to_string().to_uppercase(),
            Self::Error(error) => error.to_string(),
            Self::Number(number) => format::shown(*number, format, language),
        }
    }
}
