//! Names what a chat, a web page or a word processor has put into JSON or TOML, where a parser only says that it stopped.

const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

/// How many bytes around a parser's stop are looked at.
const NEARBY: usize = 200;

/// The likely reason why a parser stopped at this byte of `text`.
pub fn likely_cause(text: &[u8], at: usize) -> Option<String> {
    let at = at.min(text.len());
    let before = String::from_utf8_lossy(&text[at.saturating_sub(NEARBY)..at]);
    let rest = String::from_utf8_lossy(&text[at..text.len().min(at + NEARBY)]);
    let letter = rest.chars().next()?;

    // A curly quote at the end of a string does not close it, so the parser stops further on.
    let line_so_far = before.rsplit('\n').next().unwrap_or_default();
    let has_unpaired_quote = line_so_far.matches('”').count() > line_so_far.matches('“').count();

    Some(if rest.starts_with("```") {
        "remove the Markdown fence (```) around it".to_owned()
    } else if rest.starts_with("//") || rest.starts_with("/*") || letter == '#' {
        "remove the comment, which this format does not allow".to_owned()
    } else if CURLY_QUOTES.contains(&letter) || has_unpaired_quote {
        "it has curly quotes; type straight ones (\")".to_owned()
    } else if letter == '\'' {
        "it has single quotes; type double ones (\")".to_owned()
    } else if is_unseen(letter) {
        format!("it has a no-break or invisible space (U+{:04X}); type a plain one", u32::from(letter))
    } else {
        return None;
    })
}

fn is_unseen(letter: char) -> bool {
    (letter.is_whitespace() && !letter.is_ascii())
        || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}
