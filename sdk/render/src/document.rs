//! A whole document as elements. What was computed and what is claimed never share a box.

use answerd_document::verify::{Signed, Verified};
use answerd_document::{Calculation, Code, Content, Credits, Provenance, Publisher, json, released};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::{Block, View};
use serde::Deserialize;

use crate::blocks::{Blocks, Style};
use crate::value::value_list;
use crate::{Element, Output, Words, element, name_of, theirs};

/// The labels that the command line of release 0.1.0 made up, each before the calculation's number.
const MADE_UP_LABELS: [&str; 3] = ["Calculation", "Расчёт", "Berechnung"];

/// A public page leaves a request of more bytes than this to the verifier and to `answer.json`.
const LONGEST_SERVED_REQUEST: usize = 64 << 10;

/// The bundled plugins cut a longer list of facts short, and then only the request has them all.
const MOST_FACTS_IN_WORDS: usize = 100;

pub fn verified(verified: Verified, words: &Words) -> Element {
    let Signed { document, code, .. } = verified.signed();
    Layout::new(&document.content, code, Basis::Verified, words).document()
}

/// Nothing in it is called computed.
pub fn unconfirmed(signed: &Signed, words: &Words) -> Element {
    Layout::new(&signed.document.content, &signed.code, Basis::Unconfirmed, words).document()
}

/// HTML, as the daemon that computed it serves it.
pub fn served(content: &Content, words: &Words) -> String {
    Layout::new(content, &code_of(content), Basis::Served, words).document().to_html()
}

/// HTML with nothing folded, and with `stamp` in every box that could be cropped out as if it were published.
pub fn preview(content: &Content, stamp: &str, words: &Words) -> String {
    Layout::new(content, &code_of(content), Basis::Preview { stamp }, words).document().to_html()
}

/// Why the document is believed.
#[derive(Clone, Copy, PartialEq)]
enum Basis<'a> {
    Verified,
    Unconfirmed,
    Served,
    Preview { stamp: &'a str },
}

struct Layout<'a> {
    content: &'a Content,
    code: &'a [Vec<Code>],
    basis: Basis<'a>,
    words: &'a Words,
    /// `None` for a malformed view, which only a calculation that was not run again can have.
    views: Vec<Option<View>>,
}

/// The blocks that lead a view, and all its notices, are the verdict's box. The rest explains it.
#[derive(Default)]
struct Sorted<'a> {
    verdict: Vec<&'a Block>,
    facts: Vec<&'a Block>,
    reasoning: Vec<&'a Block>,
}

impl<'a> Layout<'a> {
    fn new(content: &'a Content, code: &'a [Vec<Code>], basis: Basis<'a>, words: &'a Words) -> Self {
        let read = |it: &Calculation| View::deserialize(&it.view).ok().filter(|view| view.check().is_ok());
        Self { content, code, basis, words, views: content.calculations.iter().map(read).collect() }
    }

    fn document(&self) -> Element {
        let Content { language, question, calculations, assistant, .. } = self.content;
        let basis = match self.basis {
            Basis::Verified => "verified",
            Basis::Unconfirmed => "unconfirmed",
            Basis::Served => "served",
            Basis::Preview { .. } => "preview",
        };
        let asked = element("header.question.claimed")
            .child(element("p.kicker").child(self.words.text("document.question")))
            .child(theirs("h1", question, Some(language)));
        element("div.document")
            .attribute("data-basis", basis)
            .child(asked)
            .children(self.content.publisher.as_ref().map(|publisher| self.publisher(publisher)))
            .children((calculations.len() > 1).then(|| self.overview()))
            .children((0..calculations.len()).map(|index| self.calculation(index)))
            .children(assistant.summary.as_ref().map(|text| self.prose("summary", "h2.kicker", text)))
    }

    fn publisher(&self, Publisher { name, contact }: &Publisher) -> Element {
        element("section.publisher.claimed")
            .child(element("p.kicker").child(self.words.text("document.publisher")))
            .child(theirs("p.name", name, None))
            .children((!contact.is_empty()).then(|| theirs("p", contact, None)))
            .child(element("p.note").child(self.words.text("document.publisherNote")))
    }

    /// Each calculation's verdicts with the sentences that qualify them, such as the date of law, and a count of its notes.
    fn overview(&self) -> Element {
        let item = |(index, view): (usize, &Option<View>)| {
            let link = element("a").attribute("href", format!("#calculation-{}", index + 1));
            let mut item = element("li").child(match self.label(index) {
                Some(label) => {
                    let whose = format!("{}: ", self.words.text("document.label"));
                    link.child(whose).child(theirs("span", label, Some(&self.content.language)))
                }
                None => link.child(self.numbered(index)),
            });
            let Some(view) = view else { return item };

            let layout = self.blocks(index);
            let leading = Sorted::from(&view.blocks[..]).verdict;
            let (notices, rest): (Vec<_>, Vec<_>) =
                leading.into_iter().partition(|it| matches!(it, Block::Notice { .. }));
            let verdicts = rest.into_iter().map(|block| layout.block(block));
            item = item.child(element("div").maybe("lang", view.language.as_deref()).children(verdicts));
            let notes = self.words.say("document.noticeCount", &[("count", &notices.len().to_string())]);
            item.children((!notices.is_empty()).then(|| element("p.notes").child(notes)))
        };

        let title = self.words.text("document.overview");
        element("nav.overview")
            .attribute("aria-label", title)
            .child(element("p.kicker").child(title))
            .child(element("ol").children(self.views.iter().enumerate().map(item)))
            .children(self.disclaimers(self.code.iter().flatten()).map(|text| element("p.note").child(text)))
    }

    fn blocks(&self, index: usize) -> Blocks<'a> {
        let blocks = self.views[index].as_ref().map_or(&[][..], |view| &view.blocks);
        let style = Style {
            may_fold: !matches!(self.basis, Basis::Preview { .. }),
            marks_verdicts: !self.has_plain_verdicts(index),
            output: self.output(),
        };
        Blocks::new(blocks, self.words, style)
    }

    /// Whether its plugin is bundled. The verdicts of those are sentences that say all that a mark and a status would.
    fn has_plain_verdicts(&self, index: usize) -> bool {
        self.code[index].first().is_some_and(|plugin| plugin.provenance == Provenance::Bundled)
    }

    fn calculation(&self, index: usize) -> Element {
        let calculation = &self.content.calculations[index];
        let view = self.views[index].as_ref();
        let blocks = view.map_or(&[][..], |view| &view.blocks);
        let Sorted { verdict, facts, reasoning } = Sorted::from(blocks);
        let layout = self.blocks(index);
        let worded = |blocks: &[&Block]| {
            let language = view.and_then(|view| view.language.as_deref());
            element("div").maybe("lang", language).children(blocks.iter().map(|block| layout.block(block)))
        };

        let result = element("section.computed.result")
            .child(self.computed_kicker("document.computed", "document.givenResult"))
            .children(self.status(calculation).filter(|_| !self.has_plain_verdicts(index)))
            .child(if view.is_some() { worded(&verdict) } else { value_list(&calculation.view, self.output()) })
            .child(self.attribution(calculation, &self.code[index]));
        let explanations = self.content.assistant.explanations.iter().filter(|it| it.calculation_id == calculation.id);
        let words_suffice = (1..=MOST_FACTS_IN_WORDS).contains(&count_of_facts(&facts));
        let inputs = element("section.inputs.claimed")
            .child(element("h3.kicker").child(self.words.text("document.stated")))
            .child(worded(&facts))
            .child(self.request(calculation, !words_suffice || matches!(self.basis, Basis::Preview { .. })));
        let reasoning = (!reasoning.is_empty()).then(|| {
            let kicker = self.computed_kicker("document.reasoning", "document.givenReasoning");
            element("section.computed.reasoning").child(kicker).child(worded(&reasoning))
        });

        element("article.calculation")
            .attribute("id", format!("calculation-{}", index + 1))
            .child(self.heading(index))
            .child(result)
            .children(explanations.map(|it| self.prose("explanation", "h3.kicker", &it.text)))
            .child(inputs)
            .children(reasoning)
    }

    fn heading(&self, index: usize) -> Element {
        let Some(label) = self.label(index) else { return element("h2.kicker").child(self.numbered(index)) };
        let whose = self.words.text("document.label");
        let kicker = match self.content.calculations.len() {
            1 => whose.to_owned(),
            _ => format!("{} · {whose}", self.numbered(index)),
        };
        let label = theirs("h2", label, Some(&self.content.language));
        element("header.claimed").child(element("p.kicker").child(kicker)).child(label)
    }

    /// `None` unless the publisher wrote one.
    fn label(&self, index: usize) -> Option<&str> {
        let label = &self.content.calculations[index].label;
        let is_made_up = MADE_UP_LABELS.iter().any(|word| *label == format!("{word} {}", index + 1));
        (!label.is_empty() && !is_made_up).then_some(label)
    }

    fn numbered(&self, index: usize) -> String {
        match self.content.calculations.len() {
            1 => self.words.text("document.calculation").to_owned(),
            _ => self.words.say("document.numbered", &[("number", &(index + 1).to_string())]),
        }
    }

    /// The heading of a box that the plugin filled, or that the document says it did.
    fn computed_kicker(&self, computed: &str, given: &str) -> Element {
        let key = if self.basis == Basis::Unconfirmed { given } else { computed };
        let kicker = element("h3.kicker").child(self.words.text(key));
        match self.basis {
            Basis::Preview { stamp } => kicker.child(" ").child(element("span.stamp").child(stamp)),
            _ => kicker,
        }
    }

    fn status(&self, calculation: &Calculation) -> Option<Element> {
        let status = calculation.answer["evaluationStatus"].as_str().filter(|status| *status != COMPUTED)?;
        Some(element("p.status").children(self.words.phrase("document.status", &[("status", status)])))
    }

    fn attribution(&self, calculation: &Calculation, code: &[Code]) -> Element {
        let mut named = element("p").child(theirs("code", &calculation.producer, None));
        for Code { kind, name, version, hash, provenance, .. } in code {
            // Only its hash tells code that no release bundled from any other of its name.
            let hash = (*provenance != Provenance::Bundled).then(|| format!(" {:.23}", hash.to_string()));
            let provenance = name_of(provenance);
            let whose = format!("({})", self.words.text(&format!("code.{provenance}")));
            named = named
                .child(format!(" · {} ", self.words.text(&format!("code.{}", name_of(kind)))))
                .child(theirs("code", &format!("{name} {version}"), None))
                .child(" ")
                .child(element("span").attribute("data-provenance", provenance).child(whose))
                .children(hash);
        }

        let disclaimers = self.disclaimers(code.iter()).map(|text| element("p").child(text));
        // A verifier knows where bundled code is from.
        let unbundled = calculation.credits().zip(code).filter(|(_, code)| code.provenance != Provenance::Bundled);
        let credits = unbundled.filter_map(|((name, credits), _)| Some(self.credits(name, credits?)));
        element("div.attribution").child(named).children(credits).children(disclaimers)
    }

    fn credits(&self, name: &str, Credits { author, license, source }: &Credits) -> Element {
        let mut line = element("p.credits").children(self.words.phrase("credits.claimed", &[("name", name)]));
        let claims = [("credits.author", author), ("credits.license", license), ("credits.source", source)];
        for (index, (key, text)) in claims.into_iter().filter(|(_, text)| !text.is_empty()).enumerate() {
            let before = if index == 0 { "" } else { ";" };
            line = line.child(format!("{before} {} ", self.words.text(key))).child(theirs("span", text, None));
        }
        line
    }

    /// The texts of the disclaimers that this code has, each once.
    fn disclaimers<'c>(&self, code: impl Iterator<Item = &'c Code>) -> impl Iterator<Item = &'a str> {
        let mut texts = Vec::new();
        for key in code.filter_map(|code| code.disclaimer.as_ref()) {
            if let Some(text) = self.words.find(&format!("disclaimer.{key}"))
                && !texts.contains(&text)
            {
                texts.push(text);
            }
        }
        texts.into_iter()
    }

    fn request(&self, calculation: &Calculation, is_open: bool) -> Element {
        if self.basis == Basis::Served && json::canonical(&calculation.request).len() > LONGEST_SERVED_REQUEST {
            return element("p.note.long-request").child(self.words.text("document.longRequest"));
        }
        element("details.request")
            .maybe("open", is_open.then_some(""))
            .child(element("summary").child(self.words.text("document.request")))
            .child(value_list(&calculation.request, self.output()))
    }

    fn output(&self) -> Output {
        match self.basis {
            Basis::Served | Basis::Preview { .. } => Output::Html,
            Basis::Verified | Basis::Unconfirmed => Output::Any,
        }
    }

    /// `kind` is `summary` or `explanation`.
    fn prose(&self, kind: &str, heading: &'static str, text: &str) -> Element {
        element("section")
            .class(kind)
            .class("claimed")
            .child(element(heading).child(self.words.text(&format!("document.{kind}"))))
            .child(theirs("p.prose", text, Some(&self.content.language)))
    }
}

impl<'a> From<&'a [Block]> for Sorted<'a> {
    fn from(blocks: &'a [Block]) -> Self {
        let mut sorted = Self::default();
        let mut is_leading = true;
        for block in blocks {
            is_leading &= matches!(block, Block::Verdict { .. } | Block::Text { .. } | Block::Notice { .. });
            match block {
                Block::Facts { .. } => sorted.facts.push(block),
                Block::Notice { .. } => sorted.verdict.push(block),
                _ if is_leading => sorted.verdict.push(block),
                _ => sorted.reasoning.push(block),
            }
        }
        sorted
    }
}

fn count_of_facts(blocks: &[&Block]) -> usize {
    blocks.iter().map(|block| if let Block::Facts { items } = block { items.len() } else { 0 }).sum()
}

fn code_of(content: &Content) -> Vec<Vec<Code>> {
    content.calculations.iter().map(|calculation| Code::of(calculation, released(), None)).collect()
}
