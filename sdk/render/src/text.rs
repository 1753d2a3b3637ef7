//! Elements as plain text. Only our own headings and findings start a line, so no other text can pose as one.

use crate::tree::{self, Node, Part};
use crate::{Element, inert};

const INLINE: [&str; 8] = ["a", "bdi", "code", "del", "ins", "span", "strong", "time"];
const INDENT: &str = "  ";

/// The widths of a finding's first two columns.
const COLUMNS: [usize; 2] = [13, 9];

/// What `write` lays out, safe to print in a terminal.
pub fn to_text(write: impl FnOnce(&mut Element)) -> String {
    let mut lines = Vec::new();
    add_content(&tree::of(write), INDENT, &mut lines);
    lines.iter().flat_map(|line| [line.trim_end_matches(' '), "\n"]).collect()
}

fn add_lines(element: &Node, margin: &str, lines: &mut Vec<String>) {
    let children = &element.children[..];
    match element.tag {
        _ if element.has_class("headline") => lines.push(one_line(children)),
        _ if element.has_class("kicker") => lines.extend([String::new(), format!("# {}", one_line(children))]),
        _ if element.has_class("finding") => add_finding(children, lines),
        "ol" | "ul" => {
            for (number, item) in (1..).zip(children.chunks(1)) {
                let sign = if element.tag == "ol" { format!("{number}. ") } else { "- ".to_owned() };
                add_item(item, margin, &sign, lines);
            }
        }
        "blockquote" => add_content(children, &format!("{margin}> "), lines),
        "tr" => lines.push(format!("{margin}{}", children.chunks(1).map(one_line).collect::<Vec<_>>().join(" | "))),
        _ => add_content(children, margin, lines),
    }
}

/// Each run of inline parts is a paragraph, and each other child has lines of its own.
fn add_content(children: &[Part], margin: &str, lines: &mut Vec<String>) {
    for run in children.chunk_by(|a, b| as_block(a).is_none() && as_block(b).is_none()) {
        if let Some(block) = as_block(&run[0]) {
            add_lines(block, margin, lines);
            continue;
        }
        let paragraph = text_of(run).replace("\r\n", "\n");
        if !paragraph.is_empty() {
            add_paragraph(&paragraph, margin, lines);
        }
    }
}

/// A bar shows that a line only continues the text above it.
fn add_paragraph(paragraph: &str, margin: &str, lines: &mut Vec<String>) {
    for (index, line) in paragraph.split('\n').enumerate() {
        let bar = if index > 0 { "| " } else { "" };
        lines.push(format!("{margin}{bar}{}", without_breaks(line)));
    }
}

/// An item of a list, with its sign before the first line and the others below its text.
fn add_item(item: &[Part], margin: &str, sign: &str, lines: &mut Vec<String>) {
    let inner = format!("{margin}{}", " ".repeat(sign.len()));
    let first = lines.len();
    add_content(item, &inner, lines);
    if lines.len() == first {
        lines.push(inner.clone());
    }
    lines[first].replace_range(margin.len()..inner.len(), sign);
}

/// A check's name, outcome and words in columns, and below them any technical cause.
fn add_finding(cells: &[Part], lines: &mut Vec<String>) {
    let [name, outcome] = [0, 1].map(|at| format!("{:<1$}", one_line(&cells[at..=at]) + " ", COLUMNS[at]));
    lines.push(format!("{name}{outcome}{}", one_line(&cells[2..3])));
    let below = " ".repeat(COLUMNS[0] + COLUMNS[1]);
    lines.extend(cells[3..].chunks(1).map(|cause| format!("{below}{}", one_line(cause))));
}

fn as_block(part: &Part) -> Option<&Node> {
    match part {
        Part::Element(element) if !INLINE.contains(&element.tag) => Some(element),
        _ => None,
    }
}

fn one_line(parts: &[Part]) -> String {
    without_breaks(&text_of(parts))
}

fn without_breaks(text: &str) -> String {
    inert(&text.replace('\t', " "), &[]).into_owned()
}

fn text_of(parts: &[Part]) -> String {
    let of_part = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Element(element) => {
            let text = text_of(&element.children);
            match &element.href {
                _ if element.has_class("mark") => format!("[{text}]"),
                Some(address) if address.starts_with("http") => format!("{text} <{address}>"),
                _ => text,
            }
        }
    };
    parts.iter().map(of_part).collect()
}
