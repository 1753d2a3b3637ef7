//! Other people's text, kept as text; and a view as plain lines.

use std::borrow::Cow;
use std::fmt::Write;

use answerd_document::Instant;
use answerd_plugin::view::{Block, Mark, Step, View};
pub use answerd_render::name_of;

/// One line that is safe in a terminal: unsafe characters become escapes.
pub fn inert(text: &str) -> Cow<'_, str> {
    answerd_render::inert(text, &[])
}

pub fn shortened(mut text: String, most: usize) -> String {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most - '…'.len_utf8()));
        text.push('…');
    }
    text
}

/// A length of time in at most two units. Months and years are not used, since they vary.
pub fn duration(seconds: u64) -> String {
    let mut left = seconds;
    let mut parts = Vec::new();
    for (unit, length) in [("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)] {
        match left / length {
            0 => {}
            1 => parts.push(format!("1 {unit}")),
            count => parts.push(format!("{count} {unit}s")),
        }
        left %= length;
    }
    if parts.len() > 2 { format!("over {}", parts[0]) } else { parts.join(" ") }
}

/// How long a publication stands, from its TTL in seconds and its expiry: `for 90 days, until 2026-11-30 12:00 UTC`.
pub fn lifetime(limit: Option<(u64, Instant)>) -> String {
    match limit {
        Some((seconds, until)) => format!("for {}, until {}", duration(seconds), until.to_the_minute()),
        None => "until revoked".to_owned(),
    }
}

/// A view for a terminal or a model. Every line starts with our own words or signs, so none can pose as another.
pub fn view(view: &View) -> String {
    let mut out = String::new();
    let mut line = |text: std::fmt::Arguments| _ = writeln!(out, "{}", inert(&text.to_string()));
    let stated = answerd_render::Stated::among(&view.blocks);
    // A step that only repeats what the asker stated must not look checked.
    let reasoned = |text: &str, mark| if stated.is_repeated_by(text, mark) { "[as stated] " } else { sign(mark) };
    for block in &view.blocks {
        match block {
            Block::Verdict { text, mark } => line(format_args!("Verdict: {}{text}", sign(*mark))),
            Block::Text { text } => line(format_args!("  {text}")),
            Block::Notice { text, .. } => line(format_args!("Notice: {text}")),
            Block::Facts { items } => list(&mut line, "Facts, as the asker states them", items, |_, mark| sign(mark)),
            Block::Steps { title, items } | Block::Checklist { title, items } | Block::Timeline { title, items } => {
                list(&mut line, title, items, reasoned)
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

fn list(
    line: &mut impl FnMut(std::fmt::Arguments),
    title: &str,
    items: &[Step],
    sign: impl Fn(&str, Option<Mark>) -> &'static str,
) {
    line(format_args!("# {title}"));
    for item in items {
        let note = item.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        line(format_args!("  - {}{}{note}", sign(&item.text, item.mark), item.text));
        item.details
            .iter()
            .for_each(|detail| line(format_args!("      {}{}", sign(&detail.text, detail.mark), detail.text)));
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
