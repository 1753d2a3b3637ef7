//! Other people's text, kept as text; and a view as plain lines.

use std::borrow::Cow;
use std::fmt::Write;

use answerd_plugin::view::{Block, Mark, Step, View};
use serde::Serialize;

/// Whether a character could move the cursor, start an escape sequence, or reorder the text around it.
pub fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that is safe in a terminal: unsafe characters become escapes.
pub fn inert(text: &str) -> Cow<'_, str> {
    escaped(text, is_unsafe)
}

pub fn escaped(text: &str, must_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&must_escape) {
        return text.into();
    }
    text.chars()
        .map(|letter| if must_escape(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() })
        .collect()
}

pub fn shortened(mut text: String, most: usize) -> String {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most - '…'.len_utf8()));
        text.push('…');
    }
    text
}

/// The JSON name of an enum's variant.
pub fn name_of(variant: &impl Serialize) -> String {
    answerd_document::json::to_value(variant).as_str().unwrap_or_default().to_owned()
}

/// A view for a terminal or a model. Every line starts with our own words or signs, so none can pose as another.
pub fn view(view: &View) -> String {
    let mut out = String::new();
    let mut line = |text: std::fmt::Arguments| _ = writeln!(out, "{}", inert(&text.to_string()));
    for block in &view.blocks {
        match block {
            Block::Verdict { text, mark } => line(format_args!("Verdict: {}{text}", sign(*mark))),
            Block::Text { text } => line(format_args!("  {text}")),
            Block::Notice { text, .. } => line(format_args!("Notice: {text}")),
            Block::Facts { items } => list(&mut line, "Facts, as the asker states them", items),
            Block::Steps { title, items } | Block::Checklist { title, items } | Block::Timeline { title, items } => {
                list(&mut line, title, items)
            }
            Block::Table { title, columns, rows } => {
                line(format_args!("# {title}"));
                [columns].into_iter().chain(rows).for_each(|cells| line(format_args!("  {}", cells.join(" | "))));
            }
            Block::Diff { title, changes } => {
                line(format_args!("# {title}"));
                for change in changes {
                    line(format_args!("  {}", change.label));
                    change.before.iter().for_each(|text| line(format_args!("    - {text}")));
                    change.after.iter().for_each(|text| line(format_args!("    + {text}")));
                }
            }
            Block::Source(source) => {
                line(format_args!("Source: {} {}", source.citation, source.url.as_deref().unwrap_or_default()));
                line(format_args!("  {}:", if source.verbatim { "Quoted" } else { "Summary" }));
                source.text.lines().for_each(|text| line(format_args!("  > {text}")));
            }
        }
    }
    out
}

fn list(line: &mut impl FnMut(std::fmt::Arguments), title: &str, items: &[Step]) {
    line(format_args!("# {title}"));
    for item in items {
        let note = item.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        line(format_args!("  - {}{}{note}", sign(item.mark), item.text));
        item.details.iter().for_each(|detail| line(format_args!("      {}{}", sign(detail.mark), detail.text)));
    }
}

fn sign(mark: Option<Mark>) -> &'static str {
    match mark {
        Some(Mark::Yes) => "[yes] ",
        Some(Mark::No) => "[no] ",
        Some(Mark::Unknown) => "[undetermined] ",
        Some(Mark::Conflict) => "[conflict] ",
        None => "",
    }
}
