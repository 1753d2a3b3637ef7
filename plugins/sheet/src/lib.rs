//! The plugin `answerd.sheet`: answers from Excel workbooks, by IronCalc.
//!
//! The engine is not the application that saved the file. So loading computes every formula again, and nothing is
//! answered that rests on a cell where the two differ.

mod book;
mod calculate;
mod cells;
mod check;
mod entry;
mod file;
mod form;
mod format;
mod formula;
mod markup;
mod mend;
mod place;
mod precedents;
mod value;
mod view;
mod words;

use book::Book;
use calculate::sheet_calculate;

answerd_plugin::plugin!(name = "answerd.sheet"; package = Book; sheet_calculate);

/// The engine asks a browser whether its time zone exists. It is only ever given UTC.
#[unsafe(no_mangle)]
extern "C" fn answerd_stub_ic_tz_validate(_name: *const u8, _length: usize) -> u32 {
    1
}
