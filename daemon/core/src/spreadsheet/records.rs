//! The rows of a CSV text, numbered as a spreadsheet numbers them.

pub struct Record {
    pub number: u64,
    /// Without the spaces around them.
    pub cells: Vec<String>,
    /// A quotation mark that is never closed has taken the rows below it into one cell.
    pub has_open_quote: bool,
}

/// Without a byte order mark, and without the line `sep=;`, which Excel reads and does not show.
pub fn without_preamble(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}');
    match text.split_once('\n') {
        Some((first, rest)) if first.starts_with("sep=") => rest,
        _ => text,
    }
}

/// The records of a text that are not empty.
pub fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let mut number = 1;
    // Where the last record's own text ended, before its line break.
    let mut end = 0;

    let all = std::iter::from_fn(move || {
        if !reader.read_record(&mut record).expect("text in memory is read without fault") {
            return None;
        }

        let span = &text[end..reader.position().byte() as usize];
        let own = span.trim_start_matches(['\r', '\n']);
        // The reader passes over empty lines, and a spreadsheet counts them.
        let breaks = &span[..span.len() - own.len()];
        number += (breaks.len() - breaks.matches("\r\n").count()) as u64;
        let own = own.trim_end_matches(['\r', '\n']);
        end += breaks.len() + own.len();

        let has_open_quote = quotes_in(own, delimiter) % 2 == 1 && record.iter().any(|it| it.contains(['\r', '\n']));
        Some(Record { number, cells: record.iter().map(cleaned).collect(), has_open_quote })
    });
    all.filter(|record| record.cells.iter().any(|text| !text.is_empty()))
}

/// How many quotation marks a record has, apart from those in a cell that does not start with one, as in `5" pipe`.
fn quotes_in(record: &str, delimiter: u8) -> usize {
    let mut count = 0;
    let mut is_plain_cell = false;
    for byte in record.bytes() {
        let is_quoted = count % 2 == 1;
        match byte {
            b'"' if !is_plain_cell => count += 1,
            _ if !is_quoted => is_plain_cell = byte != delimiter,
            _ => {}
        }
    }
    count
}

/// A line break within a cell is the same whichever system saved it.
fn cleaned(text: &str) -> String {
    text.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{feff}'))
        .replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_quoted_cell_can_be_left_open() {
        let is_open = |text| records(text, b',').next().unwrap().has_open_quote;
        assert!(!is_open("1,5\" pipe,\"a\nb\""));
        assert!(!is_open("1,\"a \"\"b\"\"\nc\""));
        assert!(is_open("1,5\" pipe,\"a\n2,b"));
    }
}
