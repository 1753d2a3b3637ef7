//! A view's blocks as elements.

use std::collections::HashSet;

use answerd_plugin::view::{Block, Change, Mark, Source, Step, View};

use crate::{Element, Words, name_of};

/// Longer lists start folded.
const MOST_UNFOLDED: usize = 12;

/// Lays out the blocks of one view.
pub struct Blocks<'a> {
    words: &'a Words,
    language: Option<&'a str>,
    stated: Stated,
    style: Style,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub may_fold: bool,
    /// Whether a verdict's mark is put into words below it.
    pub marks_verdicts: bool,
}

/// What the asker stated, in lower case. Reasoning that repeats it must not make it look checked.
pub struct Stated(HashSet<String>);

impl Stated {
    pub fn among(blocks: &[Block]) -> Self {
        let mut stated = HashSet::new();
        for block in blocks {
            if let Block::Facts { items } = block {
                stated.extend(items.iter().map(|fact| fact.text.to_lowercase()));
            }
        }
        Self(stated)
    }

    pub fn is_repeated_by(&self, text: &str, mark: Option<Mark>) -> bool {
        mark == Some(Mark::Yes) && self.0.contains(&text.to_lowercase())
    }
}

impl<'a> Blocks<'a> {
    pub fn new(view: Option<&'a View>, words: &'a Words, style: Style) -> Self {
        let language = view.and_then(|view| view.language.as_deref());
        Self { words, language, stated: Stated::among(view.map_or(&[], |view| &view.blocks)), style }
    }

    /// Some of the view's blocks, in an element that has its language.
    pub fn write(&self, parent: &mut Element, blocks: &[&Block]) {
        let mut worded = parent.child("div").maybe("lang", self.language);
        for block in blocks {
            self.block(&mut worded, block);
        }
    }

    fn block(&self, parent: &mut Element, block: &Block) {
        match block {
            Block::Verdict { text, mark } => self.verdict(parent, text, *mark),
            Block::Text { text } => {
                parent.theirs("p.text", text, None);
            }
            Block::Notice { text, .. } => {
                let mut notice = parent.child("p.notice");
                self.ours(notice.child("strong"), "view.notice");
                notice.text(" ").theirs("span", text, None);
            }
            Block::Facts { items } => self.steps(parent.child("ul.facts"), items, true),
            Block::Steps { title, items } => self.list(parent, "ol.steps", title, items),
            Block::Checklist { title, items } => self.list(parent, "ul.checklist", title, items),
            Block::Timeline { title, items } => self.list(parent, "ol.timeline", title, items),
            Block::Table { title, columns, rows } => {
                table(&mut self.folded(parent, title, rows.len()), title, columns, rows);
            }
            Block::Diff { title, changes } => {
                let mut diff = self.folded(parent, title, changes.len());
                changes.iter().for_each(|change| self.change(&mut diff, change));
            }
            Block::Source(source) => self.source(parent, source),
            Block::Technical { items } => {
                let open = (!self.style.may_fold).then_some("");
                let mut details = parent.child("details.block.technical").maybe("open", open);
                self.ours(details.child("summary"), "view.technical");
                self.steps(details.child("ul.checklist"), items, false);
            }
        }
    }

    /// The mark is a sentence with a subject of its own. A bare "no" would be read as a reply to the publisher's question.
    fn verdict(&self, parent: &mut Element, text: &str, mark: Option<Mark>) {
        let mut verdict = parent.child("div.verdict");
        verdict.theirs("p", text, None);
        if let Some(mark) = mark.as_ref().filter(|_| self.style.marks_verdicts).map(name_of) {
            self.ours(verdict.child("p.test").class(&mark), &format!("test.{mark}"));
        }
    }

    fn list(&self, parent: &mut Element, name: &'static str, title: &str, items: &[Step]) {
        self.steps(self.folded(parent, title, items.len()).child(name), items, false);
    }

    fn steps(&self, mut list: Element, steps: &[Step], are_claims: bool) {
        for step in steps {
            let mut item = list.child("li");
            self.marked(item.child("p.step"), &step.text, step.mark, are_claims);
            if let Some(note) = &step.note {
                item.theirs("p.note", note, None);
            }
            if !step.details.is_empty() {
                let mut details = item.child("ul.details");
                step.details.iter().for_each(|it| self.marked(details.child("li"), &it.text, it.mark, are_claims));
            }
        }
    }

    fn marked(&self, mut line: Element, text: &str, mark: Option<Mark>, is_claim: bool) {
        if let Some(mark) = mark {
            if is_claim {
                self.ours(line.child("span.mark.stated"), &format!("stated.{}", name_of(&mark)));
            } else if self.stated.is_repeated_by(text, Some(mark)) {
                self.ours(line.child("span.mark.stated"), "mark.stated");
            } else {
                let name = name_of(&mark);
                self.ours(line.child("span.mark").class(&name), &format!("mark.{name}"));
            }
            line.text(" ");
        }
        line.theirs("span", text, None);
    }

    /// What both sides share at either end is left plain, so the eye goes to the difference.
    fn change(&self, parent: &mut Element, Change { label, before, after }: &Change) {
        let [old, new] =
            [before, after].map(|text| text.iter().flat_map(|text| text.split_inclusive(' ')).collect::<Vec<_>>());
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();

        let mut change = parent.child("div.change");
        change.theirs("p.label", label, None);
        let mut side = |name: &str, tag, all: &[&str]| {
            let end = all.len() - tail;
            let mut line = change.child("p").class(name);
            self.ours(line.child("strong"), &format!("view.{name}"));
            let mut text = line.text(" ").child("span").attribute("dir", "auto");
            text.text(&all[..head].concat()).child(tag).text(&all[head..end].concat());
            text.text(&all[end..].concat());
        };
        if before.is_some() {
            side("before", "del", &old);
        }
        if after.is_some() {
            side("after", "ins", &new);
        }
    }

    fn source(&self, parent: &mut Element, Source { citation, text, verbatim, url }: &Source) {
        let (kind, tag) = if *verbatim { ("view.quoted", "blockquote") } else { ("view.summarised", "p") };
        let mut figure = parent.child("figure.source");
        let mut caption = figure.child("figcaption");
        if let Some(url) = url {
            let mut link = caption.child("a").attribute("href", url).attribute("rel", "nofollow noopener noreferrer");
            link.theirs("span", citation, None);
        } else {
            caption.theirs("span", citation, None);
        }
        let kind = self.words.text(kind);
        caption.text(" ").child("span.note").attribute("lang", self.words.tag()).text("(").text(kind).text(")");
        drop(caption);
        figure.theirs(tag, text, None);
    }

    /// Opens the block, and writes its summary.
    fn folded<'e>(&self, parent: &'e mut Element, title: &str, length: usize) -> Element<'e> {
        let is_open = !self.style.may_fold || length <= MOST_UNFOLDED;
        let mut details = parent.child("details.block").maybe("open", is_open.then_some(""));
        details.child("summary").theirs("span", title, None).text(" ").child("span.count").text(&format!("({length})"));
        details
    }

    /// Our own words, inside a view that may be in another language.
    fn ours(&self, element: Element, key: &str) {
        element.attribute("lang", self.words.tag()).text(self.words.text(key));
    }
}

fn table(parent: &mut Element, title: &str, columns: &[String], rows: &[Vec<String>]) {
    // It may scroll sideways, so the keyboard must be able to reach it.
    let mut scroll =
        parent.child("div.scroll").attribute("tabindex", "0").attribute("role", "group").attribute("aria-label", title);
    let mut table = scroll.child("table");
    headings(table.child("thead").child("tr"), columns);

    let mut body = table.child("tbody");
    for cells in rows {
        let mut row = body.child("tr");
        for cell in cells {
            row.theirs("td", cell, None);
        }
    }
}

fn headings(mut row: Element, columns: &[String]) {
    for column in columns {
        row.child("th").attribute("scope", "col").attribute("dir", "auto").text(column);
    }
}
