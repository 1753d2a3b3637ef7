//! A whole document as elements. What was computed and what is claimed never share a box.

use answerd_document::verify::{Signed, Verified};
use answerd_document::{Code, Content, Credits, Provenance, Publisher, released};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::Block;

use crate::blocks::{Blocks, Style};
use crate::outline::{Outline, Outlined};
use crate::{Element, Words, name_of, value_list};

/// The labels that the command line of release 0.1.0 made up, each before the calculation's number.
const MADE_UP_LABELS: [&str; 3] = ["Calculation", "Расчёт", "Berechnung"];

/// The bundled plugins cut a longer list of facts short, and then only the request has them all.
const MOST_FACTS_IN_WORDS: usize = 100;

pub fn verified(parent: &mut Element, verified: Verified, words: &Words) {
    let Signed { document, code, .. } = verified.signed();
    Layout { outline: &Outline::of(&document.content, code), basis: Basis::Verified, words }.document(parent);
}

/// Nothing in it is called computed.
pub fn unconfirmed(parent: &mut Element, Signed { document, code, .. }: &Signed, words: &Words) {
    Layout { outline: &Outline::of(&document.content, code), basis: Basis::Unconfirmed, words }.document(parent);
}

/// As the daemon that computed it serves it.
pub fn served(parent: &mut Element, outline: &Outline, words: &Words) {
    Layout { outline, basis: Basis::Served, words }.document(parent);
}

/// With nothing folded, and with `stamp` in every box that could be cropped out as if it were published.
pub fn preview(parent: &mut Element, content: &Content, stamp: &str, words: &Words) {
    let code: Vec<_> = content.calculations.iter().map(|it| Code::of(it, released(), None)).collect();
    Layout { outline: &Outline::of(content, &code), basis: Basis::Preview { stamp }, words }.document(parent);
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
    outline: &'a Outline<'a>,
    basis: Basis<'a>,
    words: &'a Words,
}

/// The blocks that lead a view, and all its notices, are the verdict's box. The rest explains it.
#[derive(Default)]
struct Sorted<'a> {
    verdict: Vec<&'a Block>,
    facts: Vec<&'a Block>,
    reasoning: Vec<&'a Block>,
}

impl<'a> Layout<'a> {
    fn document(&self, parent: &mut Element) {
        let Outline { language, question, publisher, assistant, calculations } = self.outline;
        let basis = match self.basis {
            Basis::Verified => "verified",
            Basis::Unconfirmed => "unconfirmed",
            Basis::Served => "served",
            Basis::Preview { .. } => "preview",
        };
        let document = &mut parent.child("div.document").attribute("data-basis", basis);

        let mut asked = document.child("header.question.claimed");
        asked.child("p.kicker").text(self.words.text("document.question"));
        asked.theirs("h1", question, Some(language));
        drop(asked);

        if let Some(publisher) = publisher {
            self.publisher(document, publisher);
        }
        if calculations.len() > 1 {
            self.overview(document);
        }
        for (number, calculation) in (1..).zip(calculations) {
            self.calculation(document, number, calculation);
        }
        if let Some(summary) = &assistant.summary {
            self.prose(document, "summary", "h2.kicker", summary);
        }
    }

    fn publisher(&self, parent: &mut Element, Publisher { name, contact }: &Publisher) {
        let mut section = parent.child("section.publisher.claimed");
        section.child("p.kicker").text(self.words.text("document.publisher"));
        section.theirs("p.name", name, None);
        if !contact.is_empty() {
            section.theirs("p", contact, None);
        }
        section.child("p.note").text(self.words.text("document.publisherNote"));
    }

    fn overview(&self, parent: &mut Element) {
        let calculations = &self.outline.calculations;
        let title = self.words.text("document.overview");
        let mut overview = parent.child("nav.overview").attribute("aria-label", title);
        overview.child("p.kicker").text(title);

        let mut list = overview.child("ol");
        for (number, calculation) in (1..).zip(calculations) {
            self.in_brief(&mut list.child("li"), number, calculation);
        }
        drop(list);

        for disclaimer in self.disclaimers(calculations) {
            overview.child("p.note").text(disclaimer);
        }
    }

    /// Its verdicts with the sentences that qualify them, such as the date of law, and a count of its notes.
    fn in_brief(&self, item: &mut Element, number: usize, calculation: &Outlined) {
        let mut link = item.child("a").attribute("href", &format!("#calculation-{number}"));
        match label_of(number, calculation) {
            Some(label) => {
                let whose = self.words.text("document.label");
                link.text(whose).text(": ").theirs("span", label, Some(&self.outline.language))
            }
            None => link.text(&self.numbered(number)),
        };
        drop(link);
        let Some(view) = calculation.view() else { return };

        let leading = Sorted::from(calculation).verdict;
        let (notices, rest): (Vec<_>, Vec<_>) = leading.into_iter().partition(|it| matches!(it, Block::Notice { .. }));
        Blocks::new(Some(view), self.words, self.style(calculation)).write(item, &rest);
        if !notices.is_empty() {
            let count = notices.len().to_string();
            item.child("p.notes").text(&self.words.say("document.noticeCount", &[("count", &count)]));
        }
    }

    fn style(&self, calculation: &Outlined) -> Style {
        Style { may_fold: !self.is_preview(), marks_verdicts: !has_plain_verdicts(calculation) }
    }

    fn calculation(&self, parent: &mut Element, number: usize, calculation: &Outlined) {
        let Sorted { verdict, facts, reasoning } = Sorted::from(calculation);
        let blocks = Blocks::new(calculation.view(), self.words, self.style(calculation));
        let article = &mut parent.child("article.calculation").attribute("id", &format!("calculation-{number}"));
        self.heading(article, number, calculation);

        let mut result = article.child("section.computed.result");
        self.computed_kicker(&mut result, "document.computed", "document.givenResult");
        self.status(&mut result, calculation);
        match &calculation.view {
            Ok(_) => blocks.write(&mut result, &verdict),
            Err(unread) => value_list(&mut result, unread),
        }
        self.attribution(&mut result, calculation);
        drop(result);

        for explanation in self.outline.assistant.explanations.iter().filter(|it| it.calculation_id == calculation.id) {
            self.prose(article, "explanation", "h3.kicker", &explanation.text);
        }

        let mut inputs = article.child("section.inputs.claimed");
        inputs.child("h3.kicker").text(self.words.text("document.stated"));
        blocks.write(&mut inputs, &facts);
        let words_suffice = (1..=MOST_FACTS_IN_WORDS).contains(&count_of_facts(&facts));
        self.request(&mut inputs, calculation, !words_suffice || self.is_preview());
        drop(inputs);

        if !reasoning.is_empty() {
            let mut section = article.child("section.computed.reasoning");
            self.computed_kicker(&mut section, "document.reasoning", "document.givenReasoning");
            blocks.write(&mut section, &reasoning);
        }
    }

    fn heading(&self, parent: &mut Element, number: usize, calculation: &Outlined) {
        let Some(label) = label_of(number, calculation) else {
            parent.child("h2.kicker").text(&self.numbered(number));
            return;
        };
        let whose = self.words.text("document.label");
        let mut header = parent.child("header.claimed");
        match self.outline.calculations.len() {
            1 => header.child("p.kicker").text(whose),
            _ => header.child("p.kicker").text(&self.numbered(number)).text(" · ").text(whose),
        };
        header.theirs("h2", label, Some(&self.outline.language));
    }

    fn numbered(&self, number: usize) -> String {
        match self.outline.calculations.len() {
            1 => self.words.text("document.calculation").to_owned(),
            _ => self.words.say("document.numbered", &[("number", &number.to_string())]),
        }
    }

    /// The heading of a box that the plugin filled, or that the document says it did.
    fn computed_kicker(&self, parent: &mut Element, computed: &str, given: &str) {
        let mut kicker = parent.child("h3.kicker");
        kicker.text(self.words.text(if self.basis == Basis::Unconfirmed { given } else { computed }));
        if let Basis::Preview { stamp } = self.basis {
            kicker.text(" ").child("span.stamp").text(stamp);
        }
    }

    fn status(&self, parent: &mut Element, calculation: &Outlined) {
        if let Some(status) = &calculation.status
            && status != COMPUTED
            && !has_plain_verdicts(calculation)
        {
            self.words.phrase(&mut parent.child("p.status"), "document.status", &[("status", status)]);
        }
    }

    fn attribution(&self, parent: &mut Element, calculation: &Outlined) {
        let attribution = &mut parent.child("div.attribution");
        let mut named = attribution.child("p");
        named.theirs("code", &calculation.producer, None);
        for (code, _) in &calculation.code {
            self.code(named.text(" · "), code);
        }
        drop(named);

        for (code, credits) in &calculation.code {
            // A verifier knows where bundled code is from.
            if let Some(credits) = credits.as_ref().filter(|_| code.provenance != Provenance::Bundled) {
                self.credits(attribution, &code.name, credits);
            }
        }
        for disclaimer in self.disclaimers(std::slice::from_ref(calculation)) {
            attribution.child("p").text(disclaimer);
        }
    }

    fn code(&self, line: &mut Element, Code { kind, name, version, hash, provenance, .. }: &Code) {
        line.text(self.words.text(&["code.", &name_of(kind)].concat())).text(" ");
        line.theirs("code", &[name, " ", version].concat(), None).text(" ");

        let whose = name_of(provenance);
        let in_words = self.words.text(&["code.", &whose].concat());
        line.child("span").attribute("data-provenance", &whose).text("(").text(in_words).text(")");
        // Only its hash tells code that no release bundled from any other of its name.
        if *provenance != Provenance::Bundled {
            line.text(&format!(" {:.23}", hash.to_string()));
        }
    }

    fn credits(&self, parent: &mut Element, name: &str, Credits { author, license, source }: &Credits) {
        let mut line = parent.child("p.credits");
        self.words.phrase(&mut line, "credits.claimed", &[("name", name)]);
        let claims = [("credits.author", author), ("credits.license", license), ("credits.source", source)];
        for (index, (key, text)) in claims.into_iter().filter(|(_, text)| !text.is_empty()).enumerate() {
            let before = if index == 0 { " " } else { "; " };
            line.text(before).text(self.words.text(key)).text(" ").theirs("span", text, None);
        }
    }

    /// The texts of the disclaimers that their code has, each once.
    fn disclaimers(&self, calculations: &[Outlined]) -> Vec<&'a str> {
        let mut texts = Vec::new();
        for key in calculations.iter().flat_map(|it| &it.code).filter_map(|(code, _)| code.disclaimer.as_ref()) {
            if let Some(text) = self.words.find(&["disclaimer.", key].concat())
                && !texts.contains(&text)
            {
                texts.push(text);
            }
        }
        texts
    }

    fn request(&self, parent: &mut Element, calculation: &Outlined, is_open: bool) {
        let Some(request) = &calculation.request else {
            parent.child("p.note.long-request").text(self.words.text("document.longRequest"));
            return;
        };
        let mut details = parent.child("details.request").maybe("open", is_open.then_some(""));
        details.child("summary").text(self.words.text("document.request"));
        value_list(&mut details, request);
    }

    /// `kind` is `summary` or `explanation`.
    fn prose(&self, parent: &mut Element, kind: &str, heading: &'static str, text: &str) {
        let mut section = parent.child("section").class(kind).class("claimed");
        section.child(heading).text(self.words.text(&format!("document.{kind}")));
        section.theirs("p.prose", text, Some(&self.outline.language));
    }

    fn is_preview(&self) -> bool {
        matches!(self.basis, Basis::Preview { .. })
    }
}

impl<'a> From<&'a Outlined<'_>> for Sorted<'a> {
    fn from(calculation: &'a Outlined) -> Self {
        let mut sorted = Self::default();
        let mut is_leading = true;
        for block in calculation.view().into_iter().flat_map(|view| &view.blocks) {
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

/// Whether its plugin is bundled. The verdicts of those are sentences that say all that a mark and a status would.
fn has_plain_verdicts(calculation: &Outlined) -> bool {
    calculation.code.first().is_some_and(|(plugin, _)| plugin.provenance == Provenance::Bundled)
}

/// `None` unless the publisher wrote one.
fn label_of<'a>(number: usize, Outlined { label, .. }: &'a Outlined) -> Option<&'a str> {
    let is_made_up = |word: &&str| label.strip_prefix(word).is_some_and(|rest| rest == format!(" {number}"));
    (!label.is_empty() && !MADE_UP_LABELS.iter().any(is_made_up)).then_some(label)
}

fn count_of_facts(blocks: &[&Block]) -> usize {
    blocks.iter().map(|block| if let Block::Facts { items } = block { items.len() } else { 0 }).sum()
}
