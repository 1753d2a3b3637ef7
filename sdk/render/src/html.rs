//! Elements as HTML.

use crate::{Element, Output, inert, is_unsafe};

/// For each byte, whether a character that starts with it can be markup or unsafe.
const MAY_BE_ESCAPED: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, ..b' ' | b'&' | b'<' | b'>' | b'"' | 0x7f | 0xc2 | 0xe2);
        byte += 1;
    }
    table
};

/// What `write` lays out.
pub fn to_html(write: impl FnOnce(&mut Element)) -> String {
    let mut html = String::new();
    write_html(&mut html, write);
    html
}

/// The same, appended to `html`.
pub fn write_html(html: &mut String, write: impl FnOnce(&mut Element)) {
    write(&mut Element::root(&mut Html { html, place: Place::Content }));
}

struct Html<'a> {
    html: &'a mut String,
    place: Place,
}

/// What was written last.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Tag,
    /// Its closing quote is still to come, as is that of any other attribute.
    Class,
    Attribute,
    Content,
}

impl Html<'_> {
    fn start_content(&mut self) {
        match std::mem::replace(&mut self.place, Place::Content) {
            Place::Tag => self.html.push('>'),
            Place::Class | Place::Attribute => self.html.push_str("\">"),
            Place::Content => {}
        }
    }
}

impl Output for Html<'_> {
    fn open(&mut self, tag: &'static str) {
        self.start_content();
        self.html.push('<');
        self.html.push_str(tag);
        self.place = Place::Tag;
    }

    fn class(&mut self, class: &str) {
        match std::mem::replace(&mut self.place, Place::Class) {
            Place::Tag => self.html.push_str(" class=\""),
            Place::Class => self.html.push(' '),
            Place::Attribute | Place::Content => panic!("classes come first"),
        }
        write_escaped(class, self.html);
    }

    fn attribute(&mut self, name: &'static str, value: &str) {
        match std::mem::replace(&mut self.place, Place::Attribute) {
            Place::Tag => self.html.push(' '),
            Place::Class | Place::Attribute => self.html.push_str("\" "),
            Place::Content => panic!("attributes come before content"),
        }
        self.html.push_str(name);
        self.html.push_str("=\"");
        write_escaped(value, self.html);
    }

    fn text(&mut self, text: &str) {
        self.start_content();
        write_escaped(text, self.html);
    }

    fn close(&mut self, tag: &'static str) {
        self.start_content();
        self.html.push_str("</");
        self.html.push_str(tag);
        self.html.push('>');
    }
}

fn write_escaped(text: &str, html: &mut String) {
    let mut written = 0;
    for (at, _) in text.bytes().enumerate().filter(|&(_, byte)| MAY_BE_ESCAPED[usize::from(byte)]) {
        let letter = text[at..].chars().next().expect("a character starts here");
        let end = at + letter.len_utf8();
        let escaped = match letter {
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            '"' => "&quot;",
            _ if is_unsafe(letter) => &inert(&text[at..end], &['\t', '\n', '\r']),
            _ => continue,
        };
        html.push_str(&text[written..at]);
        html.push_str(escaped);
        written = end;
    }
    html.push_str(&text[written..]);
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
