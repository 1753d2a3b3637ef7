//! A tree of elements, and its HTML.

use std::borrow::Cow;

#[derive(Clone, Debug)]
pub struct Element {
    pub(crate) tag: &'static str,
    pub(crate) attributes: Vec<(&'static str, String)>,
    pub(crate) children: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Always text, never markup.
    Text(String),
    Element(Element),
    /// An element that [`Output::Html`] has written already.
    Written(Html),
}

/// Markup that only this module can make, so that no text can be passed off as it.
#[derive(Clone, Debug)]
pub struct Html(Box<str>);

/// What a tree will be written as.
#[derive(Clone, Copy)]
pub enum Output {
    Any,
    /// The items of lists are written as they are made. A document may have millions, and as a tree they would take
    /// many times its size.
    Html,
}

impl Output {
    pub(crate) fn item(self, element: Element) -> Part {
        match self {
            Self::Any => element.into(),
            Self::Html => Part::Written(Html(element.to_html().into())),
        }
    }
}

/// `name` is a tag, with any classes after dots: `section.computed.result`.
pub fn element(name: &'static str) -> Element {
    let mut names = name.split('.');
    let element = Element { tag: names.next().unwrap_or_default(), attributes: Vec::new(), children: Vec::new() };
    names.fold(element, Element::class)
}

/// An element that holds someone else's text, which keeps its own direction.
pub fn theirs(name: &'static str, text: &str, language: Option<&str>) -> Element {
    element(name).maybe("lang", language).attribute("dir", "auto").child(text)
}

impl Element {
    pub fn class(mut self, class: &str) -> Self {
        match self.attributes.iter_mut().find(|(name, _)| *name == "class") {
            Some((_, classes)) => classes.extend([" ", class]),
            None => self.attributes.push(("class", class.to_owned())),
        }
        self
    }

    pub fn attribute(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.attributes.push((name, value.into()));
        self
    }

    /// An attribute that is left out without a value.
    pub fn maybe(self, name: &'static str, value: Option<&str>) -> Self {
        match value {
            Some(value) => self.attribute(name, value),
            None => self,
        }
    }

    pub fn child(mut self, part: impl Into<Part>) -> Self {
        self.children.push(part.into());
        self
    }

    pub fn children(mut self, parts: impl IntoIterator<Item: Into<Part>>) -> Self {
        self.children.extend(parts.into_iter().map(Into::into));
        self
    }

    pub fn to_html(&self) -> String {
        let mut html = String::new();
        self.write_html(&mut html);
        html
    }

    pub fn write_html(&self, html: &mut String) {
        html.extend(["<", self.tag]);
        for (name, value) in &self.attributes {
            html.extend([" ", name, "=\""]);
            write_escaped(value, html);
            html.push('"');
        }
        html.push('>');
        for child in &self.children {
            child.write_html(html);
        }
        html.extend(["</", self.tag, ">"]);
    }

    pub(crate) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == attribute).map(|(_, value)| value.as_str())
    }

    pub(crate) fn has_class(&self, class: &str) -> bool {
        self.get("class").is_some_and(|classes| classes.split(' ').any(|own| own == class))
    }
}

impl Part {
    pub fn write_html(&self, html: &mut String) {
        match self {
            Self::Text(text) => write_escaped(text, html),
            Self::Element(element) => element.write_html(html),
            Self::Written(written) => html.push_str(&written.0),
        }
    }
}

/// Whether a character could move a cursor, start an escape sequence, or reorder the text around it.
pub fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows unsafe characters as escapes, except those in `kept`.
pub fn inert<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let must_escape = |letter: char| is_unsafe(letter) && !kept.contains(&letter);
    if !text.contains(must_escape) {
        return text.into();
    }
    let shown = |letter| if must_escape(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() };
    text.chars().map(shown).collect()
}

fn write_escaped(text: &str, html: &mut String) {
    // Every character that is escaped or unsafe starts with one of these bytes.
    let is_doubtful = |byte: u8| matches!(byte, ..b' ' | b'&' | b'<' | b'>' | b'"' | 0x7f | 0xc2 | 0xe2);
    // Without a branch for each byte, this is much the quicker way for most text.
    if !text.bytes().fold(false, |any, byte| any | is_doubtful(byte)) {
        return html.push_str(text);
    }

    let mut rest = text;
    while let Some(at) = rest.bytes().position(is_doubtful) {
        let (letter, after) = rest[at..].split_at(rest[at..].ceil_char_boundary(1));
        html.push_str(&rest[..at]);
        match letter {
            "&" => html.push_str("&amp;"),
            "<" => html.push_str("&lt;"),
            ">" => html.push_str("&gt;"),
            "\"" => html.push_str("&quot;"),
            _ => html.push_str(&inert(letter, &['\t', '\n', '\r'])),
        }
        rest = after;
    }
    html.push_str(rest);
}

impl From<Element> for Part {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Part {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_character_that_is_unsafe_or_markup_is_written_as_itself() {
        for letter in '\0'..=char::MAX {
            let text = format!("é{letter}я");
            let mut html = String::new();
            write_escaped(&text, &mut html);
            let must_change = "&<>\"".contains(letter) || (is_unsafe(letter) && !"\t\n\r".contains(letter));
            assert_eq!(html != text, must_change, "{letter:?}");
            assert!(html.starts_with('é') && html.ends_with('я'));
        }
    }
}
