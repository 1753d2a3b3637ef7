//! Cells and areas, and how they are written.

use std::collections::BTreeSet;

use ironcalc::base::expressions::utils::{number_to_column, parse_reference_a1, quote_name};
use ironcalc::base::types::{SheetState, Workbook};

pub const LAST_ROW: i32 = 1 << 20;
pub const LAST_COLUMN: i32 = 1 << 14;

/// Rows and columns count from 1. Cells sort by column, so that a long column is one range of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct At {
    pub sheet: u32,
    pub column: i32,
    pub row: i32,
}

/// Both corners are in it, and on one sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub first: At,
    pub last: At,
}

impl At {
    /// Reads `B2` or `$B$2`.
    pub fn read(sheet: u32, text: &str) -> Option<Self> {
        let reference = parse_reference_a1(&text.to_ascii_uppercase())?;
        Some(Self { sheet, column: reference.column, row: reference.row })
    }

    /// `Sheet1!B2`.
    pub fn address(self, workbook: &Workbook) -> String {
        let sheet = quote_name(&workbook.worksheets[self.sheet as usize].name);
        format!("{sheet}!{}{}", number_to_column(self.column).unwrap_or_default(), self.row)
    }

    pub fn is_hidden(self, workbook: &Workbook) -> bool {
        workbook.worksheets[self.sheet as usize].state != SheetState::Visible
    }
}

impl Area {
    /// The smallest that holds both.
    pub fn around(one: At, other: At) -> Self {
        let first = At { column: one.column.min(other.column), row: one.row.min(other.row), ..one };
        let last = At { column: one.column.max(other.column), row: one.row.max(other.row), ..one };
        Self { first, last }
    }

    pub fn whole(sheet: u32) -> Self {
        Self { first: At { sheet, column: 1, row: 1 }, last: At { sheet, column: LAST_COLUMN, row: LAST_ROW } }
    }

    /// Reads `B2` or `B2:C9`, on the sheet that it names or else on `sheet`.
    pub fn read(text: &str, sheet: Option<u32>, workbook: &Workbook) -> Option<Self> {
        let (sheet, cells) = match text.rsplit_once('!') {
            Some((name, cells)) => (sheet_named(name, workbook)?, cells),
            None => (sheet?, text),
        };
        let (first, last) = cells.split_once(':').unwrap_or((cells, cells));
        Some(Self::around(At::read(sheet, first)?, At::read(sheet, last)?))
    }

    pub fn single(self) -> Option<At> {
        (self.first == self.last).then_some(self.first)
    }

    pub fn contains(self, at: At) -> bool {
        let Self { first, last } = self;
        at.sheet == first.sheet
            && (first.column..=last.column).contains(&at.column)
            && (first.row..=last.row).contains(&at.row)
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = At> {
        let Self { first, last } = self;
        (first.row..=last.row)
            .flat_map(move |row| (first.column..=last.column).map(move |column| At { column, row, ..first }))
    }

    /// Those of `cells` that it holds. It takes a step for each of them, and for each column that has any.
    pub fn among(self, cells: &BTreeSet<At>) -> impl Iterator<Item = At> {
        let Self { first, last } = self;
        let mut from = first;
        std::iter::from_fn(move || {
            while from <= last {
                let next = *cells.range(from..=last).next()?;
                if self.contains(next) {
                    from = At { row: next.row + 1, ..next };
                    return Some(next);
                }
                from = At { column: next.column + i32::from(next.row > last.row), ..first };
            }
            None
        })
    }
}

/// In any letter case, with or without quotation marks.
pub fn sheet_named(name: &str, workbook: &Workbook) -> Option<u32> {
    let quoted = name.strip_prefix('\'').and_then(|name| name.strip_suffix('\''));
    let name = quoted.map_or_else(|| name.to_owned(), |name| name.replace("''", "'")).to_lowercase();
    workbook.worksheets.iter().position(|sheet| sheet.name.to_lowercase() == name).map(|index| index as u32)
}
