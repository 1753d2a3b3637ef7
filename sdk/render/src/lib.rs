//! Shows answerd's documents and reports as HTML, text or JSON, in the reader's language.
//!
//! Each layout writes [`Element`]s, which become HTML in [`to_html`] and text in [`to_text`]. `sdk/web/src/render`
//! has the same layouts in JavaScript, and the corpus in `tests/bundles` holds the two to the same output.

mod blocks;
pub mod document;
mod element;
mod html;
mod inert;
mod lines;
mod outline;
pub mod report;
mod text;
mod tree;
mod value;
mod words;

use answerd_document::json::name_of;
use blocks::Stated;
pub use element::Element;
use element::Output;
pub use html::{to_html, write_html};
pub use inert::{inert, is_unsafe};
pub use lines::view_lines;
pub use outline::Outline;
pub use text::to_text;
pub use value::value_list;
pub use words::Words;
