//! Reads the words of a file. Line breaks and indentation mean nothing; `#` starts a comment.

use std::rc::Rc;

use answerd_law_ask::read_date;
use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;

use super::{At, File, Label, Name};

pub const DECLARATIONS: [&str; 12] = [
    "package",
    "edition",
    "source",
    "entity",
    "choice",
    "relation",
    "rule",
    "duty",
    "procedure",
    "calendar",
    "deadline_policy",
    "example",
];

/// These begin a declaration too. Like every keyword that is in neither list, they can also be names.
pub const UNRESERVED_DECLARATIONS: [&str; 6] = ["import", "table", "word", "leaves_out", "prompt", "menu"];

/// Beside [`DECLARATIONS`], the words that cannot be names, since they may follow an expression.
const RESERVED: [&str; 32] = [
    "and",
    "breached",
    "deadline",
    "default",
    "during",
    "ends",
    "exactly",
    "expect",
    "false",
    "from",
    "given",
    "holiday",
    "if",
    "label",
    "month_end",
    "normally",
    "not",
    "on",
    "or",
    "overrides",
    "requires",
    "states",
    "step",
    "then",
    "to",
    "true",
    "under",
    "unless",
    "until",
    "weekend",
    "where",
    "workday",
];

pub struct Cursor {
    file: Rc<File>,
    /// Always at a word or at the end.
    offset: usize,
    /// Where the last word ended.
    last_end: usize,
    /// How deeply the present expression is nested.
    pub depth: usize,
    /// The greatest depth reached in the chain that is being read.
    pub deepest: usize,
    /// Whether an `else` may follow, which is then no unit.
    pub awaits_else: bool,
}

impl Cursor {
    pub fn new(path: &str, text: &str, part: usize) -> Self {
        let file = File::new(path, text, part);
        let mut cursor = Self { file, offset: 0, last_end: 0, depth: 0, deepest: 0, awaits_else: false };
        cursor.advance(0);
        cursor
    }

    pub fn whole<T>(mut self, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(&mut self)?;
        if self.is_done() { Ok(value) } else { Err(self.expected("the end")) }
    }

    pub fn is_done(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn at(&self) -> At {
        At { file: self.file.clone(), offset: self.offset }
    }

    pub fn rest(&self) -> &str {
        &self.file.text[self.offset..]
    }

    pub fn text_since(&self, start: &At) -> &str {
        &self.file.text[start.offset..self.last_end]
    }

    pub fn is_at_declaration(&self) -> bool {
        is_declaration(self.peek())
    }

    /// Goes on after a mistake in the declaration at `start`: at the next line that begins one, and is indented no further.
    pub fn skip_declaration(&mut self, start: &At) {
        let text = self.file.text.clone();
        let indent = start.offset - text[..start.offset].rfind('\n').map_or(0, |end| end + 1);
        let begins_declaration = |&line_start: &usize| {
            let line = text[line_start..].lines().next().unwrap_or_default();
            line.len() - line.trim_start().len() <= indent && line.split_whitespace().next().is_some_and(is_declaration)
        };
        let mut line_starts = text[start.offset..].match_indices('\n').map(|(index, _)| start.offset + index + 1);

        self.offset = line_starts.find(begins_declaration).unwrap_or(text.len());
        self.depth = 0;
        self.deepest = 0;
        self.awaits_else = false;
        self.advance(0);
    }

    /// What follows the bracket that closes the one at the cursor.
    pub fn after_brackets(&self) -> Self {
        let mut ahead = Self { file: self.file.clone(), ..*self };
        let mut open = 0;
        while let Some(letter) = ahead.rest().chars().next() {
            if letter == '"' && ahead.string().is_ok() {
                continue;
            }
            ahead.advance(letter.len_utf8());
            open += i32::from(letter == '(') - i32::from(letter == ')');
            if open == 0 {
                break;
            }
        }
        ahead
    }

    pub fn is_on_same_line(&self) -> bool {
        !self.file.text[self.last_end..self.offset].contains('\n')
    }

    /// The next run of letters, digits and underscores, which may be empty.
    pub fn peek(&self) -> &str {
        self.run(|letter| letter.is_alphanumeric() || letter == '_')
    }

    pub fn run(&self, belongs: impl Fn(char) -> bool) -> &str {
        let rest = self.rest();
        &rest[..rest.find(|letter| !belongs(letter)).unwrap_or(rest.len())]
    }

    /// Takes `length` bytes as a word, and moves to the next one.
    pub fn take(&mut self, length: usize) -> Name {
        let name = Name { text: self.rest()[..length].into(), at: self.at() };
        self.advance(length);
        name
    }

    /// Passes a keyword or a symbol if it comes next.
    pub fn eat(&mut self, word: &str) -> bool {
        let found =
            if word.starts_with(char::is_alphabetic) { self.peek() == word } else { self.rest().starts_with(word) };
        if found {
            self.advance(word.len());
        }
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Reads what follows `word`, if that comes next.
    pub fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(word).then(|| read(self)).transpose()
    }

    pub fn is_at_name(&self) -> bool {
        let word = self.peek();
        word.starts_with(|letter: char| !letter.is_numeric())
            && !RESERVED.contains(&word)
            && !DECLARATIONS.contains(&word)
    }

    pub fn name(&mut self) -> Result<Name> {
        if self.is_at_name() { Ok(self.take(self.peek().len())) } else { Err(self.expected("a name")) }
    }

    /// A name that may also hold `/`, `.` and `-`, such as `article/82` or `1.0.0`.
    pub fn path(&mut self) -> Result<Name> {
        match self.run(|letter| letter.is_alphanumeric() || "_/.-".contains(letter)).len() {
            0 => Err(self.expected("a name")),
            length => Ok(self.take(length)),
        }
    }

    pub fn is_at_date(&self) -> bool {
        let shape = self.run(|letter| letter.is_ascii_digit() || letter == '-');
        shape.split('-').map(str::len).next() == Some(4) && shape.matches('-').count() >= 2
    }

    pub fn date(&mut self) -> Result<Date> {
        let text = self.run(|letter| letter.is_ascii_digit() || letter == '-');
        let date = read_date(text, "").map_err(|_| self.expected("a real date written as YYYY-MM-DD"))?;
        self.advance(text.len());
        Ok(date)
    }

    /// It may run over several lines; each run of white space becomes one space. `\"` is a quotation mark.
    pub fn string(&mut self) -> Result<Name> {
        let at = self.at();
        let mut text = String::new();
        let mut letters =
            self.rest().strip_prefix('"').ok_or_else(|| self.expected("a text in \"quotes\""))?.char_indices();
        let length = loop {
            match letters.next() {
                Some((index, '"')) => break index + 2,
                Some((_, '\\')) => text.extend(letters.next().map(|(_, letter)| letter)),
                Some((_, letter)) => text.push(letter),
                None => return Err(at.error("this text has no closing quote")),
            }
        };
        self.advance(length);
        Ok(Name { text: text.split_whitespace().collect::<Vec<_>>().join(" ").into(), at })
    }

    /// `"text"`, or texts that each follow their language: `en "text" de "Text"`.
    pub fn label(&mut self) -> Result<Label> {
        let mut texts = Vec::new();
        if !self.is_at_language() {
            texts.push(("en".into(), self.string()?));
        }
        while self.is_at_language() {
            let language = self.take(2);
            if texts.iter().any(|(known, _)| *known == language.text) {
                return Err(language.at.error(format!("this label already has a text in `{}`", language.text)));
            }
            texts.push((language.text, self.string()?));
        }
        Ok(Label(texts))
    }

    pub fn is_at_label(&self) -> bool {
        self.rest().starts_with('"') || self.is_at_language()
    }

    /// The first of `keywords` that comes next, which it passes.
    pub fn clause(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| self.eat(keyword))
    }

    /// Any number of clauses that start with `keyword`.
    pub fn each<T>(&mut self, keyword: &str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| self.after(keyword, &read).transpose()).collect()
    }

    /// Reads what follows `word`, which must come next.
    pub fn past<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(word)?;
        read(self)
    }

    /// Reads what stands in brackets, if they come next.
    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.after("(", |cursor| read(cursor).and_then(|inner| cursor.expect(")").map(|()| inner)))
    }

    /// One or more, with `separator` between them.
    pub fn list<T>(&mut self, separator: &str, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        const LONGEST: usize = 256;
        let mut items = vec![read(self)?];
        while self.eat(separator) {
            if items.len() == LONGEST {
                return Err(self.at().error(format!("a list may have at most {LONGEST} items")));
            }
            items.push(read(self)?);
        }
        Ok(items)
    }

    pub fn expected(&self, what: &str) -> Refusal {
        let word = self.run(|letter| !letter.is_whitespace()).chars().take(24).collect::<String>();
        let found = match self.peek() {
            _ if word.is_empty() => "the end of the text".to_owned(),
            _ if word.starts_with(['“', '”', '„', '«', '\'', '‘']) => {
                format!("`{word}`; texts stand in straight double quotes")
            }
            reserved if RESERVED.contains(&reserved) || DECLARATIONS.contains(&reserved) => {
                format!("the keyword `{reserved}`")
            }
            _ => format!("`{word}`"),
        };
        self.at().error(format!("expected {what}, found {found}"))
    }

    fn is_at_language(&self) -> bool {
        let word = self.peek();
        word.len() == 2
            && self.is_at_name()
            && word.bytes().all(|letter| letter.is_ascii_lowercase())
            && self.rest()[2..].trim_start().starts_with('"')
    }

    fn advance(&mut self, length: usize) {
        self.last_end = self.offset + length;
        let mut rest = self.file.text[self.last_end..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next).trim_start();
        }
        self.offset = self.file.text.len() - rest.len();
    }
}

fn is_declaration(word: &str) -> bool {
    DECLARATIONS.contains(&word) || UNRESERVED_DECLARATIONS.contains(&word)
}
