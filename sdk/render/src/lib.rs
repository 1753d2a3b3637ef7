//! Shows answerd's documents and reports as HTML, text or JSON, in the reader's language.
//!
//! Each layout makes a tree of [`Element`]s, from which both HTML and text are written. `sdk/web/src/render` is the same
//! in JavaScript, file for file, and the corpus in `tests/bundles` holds the two to the same output.

mod blocks;
pub mod document;
mod element;
pub mod report;
mod text;
mod value;
mod words;

pub use blocks::Stated;
pub use element::{Element, Part, inert, is_unsafe};
use element::{Output, element, theirs};
pub use value::value_html;
pub use words::Words;

/// The JSON name of an enum's variant.
pub fn name_of(variant: &impl serde::Serialize) -> String {
    answerd_document::json::to_value(variant).as_str().unwrap_or_default().to_owned()
}
