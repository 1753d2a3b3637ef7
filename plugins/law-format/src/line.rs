//! The lines of a file, each with the spaces between its words put right.

use crate::UnclosedText;

/// These stand between two spaces. `-` and `/` are left as they are, since dates and names hold them too.
const OPERATORS: [&str; 12] = ["->", "<=", ">=", "!=", "=", "<", ">", "≤", "≥", "≠", "+", "*"];

/// A line that is not blank.
#[derive(Default)]
pub struct Line {
    pub code: String,
    comment: String,
    pub follows_blank: bool,
    /// It begins inside a text.
    pub is_in_text: bool,
    /// How many brackets are open where it begins.
    pub open_brackets: usize,
    /// The position of the quote that opens a text which goes on in the next line.
    pub text_column: Option<usize>,
}

#[derive(Default)]
struct Reader {
    /// The line on which the present text began.
    text_since: Option<usize>,
    open_brackets: usize,
}

pub fn read(source: &str) -> Result<Vec<Line>, UnclosedText> {
    let mut reader = Reader::default();
    let mut lines = Vec::new();
    let mut follows_blank = false;
    for (index, written) in source.lines().enumerate() {
        let is_blank = written.trim().is_empty();
        if !is_blank {
            lines.push(Line { follows_blank, ..reader.line(written.trim(), index + 1) });
        }
        follows_blank = is_blank;
    }
    reader.text_since.map_or(Ok(lines), |line| Err(UnclosedText { line }))
}

impl Line {
    pub fn written(&self) -> String {
        format!("{} {}", self.code, self.comment).trim().to_owned()
    }

    pub fn first_word(&self) -> &str {
        self.code.split(' ').next().unwrap_or_default()
    }

    fn add_space(&mut self) {
        if !self.code.is_empty() && !self.code.ends_with(' ') {
            self.code.push(' ');
        }
    }

    fn remove_space(&mut self) {
        self.code.truncate(self.code.trim_end().len());
    }
}

impl Reader {
    fn line(&mut self, mut rest: &str, number: usize) -> Line {
        let is_in_text = self.text_since.is_some();
        let mut line = Line { is_in_text, open_brackets: self.open_brackets, ..Line::default() };
        while !rest.is_empty() {
            let taken = match self.text_since {
                Some(_) => self.in_text(rest, &mut line),
                None => self.in_code(rest, number, &mut line),
            };
            rest = &rest[taken..];
        }
        line.remove_space();
        line
    }

    /// Adds the start of `rest`, which is inside a text, to the line. Gives how many bytes that was.
    fn in_text(&mut self, rest: &str, line: &mut Line) -> usize {
        let length = rest.chars().take(if rest.starts_with('\\') { 2 } else { 1 }).map(char::len_utf8).sum();
        match &rest[..length] {
            space if space.trim().is_empty() => line.add_space(),
            "\"" => {
                line.code.push('"');
                line.text_column = None;
                self.text_since = None;
            }
            letters => line.code += letters,
        }
        length
    }

    /// Adds the start of `rest`, which is outside any text, to the line. Gives how many bytes that was.
    fn in_code(&mut self, rest: &str, number: usize, line: &mut Line) -> usize {
        if let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) {
            if !line.code.ends_with('(') {
                line.add_space();
            }
            line.code += operator;
            line.add_space();
            return operator.len();
        }

        let letter = rest.chars().next().expect("something is left");
        match letter {
            '#' => {
                line.comment = rest.to_owned();
                return rest.len();
            }
            '"' => {
                line.text_column = Some(line.code.chars().count());
                line.code.push(letter);
                self.text_since = Some(number);
            }
            ',' | ':' => {
                line.remove_space();
                line.code.extend([letter, ' ']);
            }
            '(' => {
                line.code.push(letter);
                self.open_brackets += 1;
            }
            ')' => {
                line.remove_space();
                line.code.push(letter);
                self.open_brackets = self.open_brackets.saturating_sub(1);
            }
            _ if letter.is_whitespace() && line.code.ends_with('(') => {}
            _ if letter.is_whitespace() => line.add_space(),
            _ => line.code.push(letter),
        }
        letter.len_utf8()
    }
}
