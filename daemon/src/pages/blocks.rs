//! A view's blocks as HTML.

use answerd_plugin::view::{Block, Change, Mark, Source, Step, is_web_address};
use maud::{Markup, html};

use super::{Language, Plain};

/// Longer lists start folded.
const MOST_UNFOLDED: usize = 12;

pub fn block(block: &Block, language: Language) -> Markup {
    match block {
        Block::Verdict { text, mark } => html! {
            p.verdict data-mark=[mark.map(|mark| crate::text::name_of(&mark))] { (sign(*mark, language)) span { (Plain(text)) } }
        },
        Block::Text { text } => html! { p.text { (Plain(text)) } },
        Block::Notice { text, .. } => {
            html! { p.notice { strong lang=(language.tag()) { (language.pick("Note", "Внимание", "Hinweis")) } " " (Plain(text)) } }
        }
        Block::Facts { items } => html! { ul.facts { (steps(items, language)) } },
        Block::Steps { title, items } => folded(title, items.len(), html! { ol.steps { (steps(items, language)) } }),
        Block::Checklist { title, items } => {
            folded(title, items.len(), html! { ul.checklist { (steps(items, language)) } })
        }
        Block::Timeline { title, items } => {
            folded(title, items.len(), html! { ol.timeline { (steps(items, language)) } })
        }
        Block::Diff { title, changes } => {
            folded(title, changes.len(), html! { @for it in changes { (change(it, language)) } })
        }
        Block::Table { title, columns, rows } => folded(title, rows.len(), table(title, columns, rows)),
        Block::Source(it) => source(it, language),
    }
}

fn folded(title: &str, length: usize, content: Markup) -> Markup {
    html! { details.block open[length <= MOST_UNFOLDED] { summary { (Plain(title)) " " span.count { "(" (length) ")" } } (content) } }
}

fn steps(items: &[Step], language: Language) -> Markup {
    html! {
        @for step in items {
            li {
                p.step { (sign(step.mark, language)) span { (Plain(&step.text)) } }
                @if let Some(note) = &step.note { p.note { (Plain(note)) } }
                @if !step.details.is_empty() {
                    ul.details { @for detail in &step.details { li { (sign(detail.mark, language)) span { (Plain(&detail.text)) } } } }
                }
            }
        }
    }
}

fn sign(mark: Option<Mark>, language: Language) -> Markup {
    let Some(mark) = mark else { return html! {} };
    let (word, symbol) = match mark {
        Mark::Yes => ("yes", "✓"),
        Mark::No => ("no", "✗"),
        Mark::Unknown => ("unknown", "?"),
        Mark::Conflict => ("conflict", "!"),
    };
    html! { span class={ "mark " (word) } { span aria-hidden="true" { (symbol) } " " span.word lang=(language.tag()) { (language.mark(mark)) } } " " }
}

fn table(title: &str, columns: &[String], rows: &[Vec<String>]) -> Markup {
    html! {
        // It may scroll sideways, so the keyboard must be able to reach it.
        div.scroll tabindex="0" role="group" aria-label=(Plain(title)) {
            table {
                thead { tr { @for column in columns { th scope="col" { (Plain(column)) } } } }
                tbody { @for row in rows { tr { @for cell in row { td { (Plain(cell)) } } } } }
            }
        }
    }
}

fn change(change: &Change, language: Language) -> Markup {
    // What both sides share at either end is left plain, so the eye goes to the difference.
    let words = |text: &'_ Option<String>| -> Vec<String> {
        text.iter().flat_map(|text| text.split_inclusive(' ')).map(str::to_owned).collect()
    };
    let (before, after) = (words(&change.before), words(&change.after));
    let head = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let parts = |words: &[String]| {
        [&words[..head], &words[head..words.len() - tail], &words[words.len() - tail..]].map(<[String]>::concat)
    };
    html! {
        div.change {
            p.label { (Plain(&change.label)) }
            @if change.before.is_some() {
                @let [head, own, tail] = parts(&before);
                p.before { strong lang=(language.tag()) { (language.pick("Before", "Было", "Vorher")) } " " span { (Plain(&head)) del { (Plain(&own)) } (Plain(&tail)) } }
            }
            @if change.after.is_some() {
                @let [head, own, tail] = parts(&after);
                p.after { strong lang=(language.tag()) { (language.pick("After", "Стало", "Nachher")) } " " span { (Plain(&head)) ins { (Plain(&own)) } (Plain(&tail)) } }
            }
        }
    }
}

fn source(source: &Source, language: Language) -> Markup {
    let kind = match source.verbatim {
        true => language.pick("as the package quotes it", "цитата из пакета", "Wortlaut laut Paket"),
        false => language.pick(
            "summary, not the official text",
            "изложение, не официальный текст",
            "Zusammenfassung, kein amtlicher Text",
        ),
    };
    html! {
        figure.source {
            figcaption {
                @match source.url.as_deref().filter(|url| is_web_address(url)) {
                    Some(url) => a href=(url) rel="nofollow noopener noreferrer" { (Plain(&source.citation)) },
                    None => (Plain(&source.citation)),
                }
                " " span.note lang=(language.tag()) { "(" (kind) ")" }
            }
            @if source.verbatim { blockquote { (Plain(&source.text)) } } @else { p { (Plain(&source.text)) } }
        }
    }
}
