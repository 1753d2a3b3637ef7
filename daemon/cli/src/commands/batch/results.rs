//! The file of results: each row as it came, with its answer and its page.

use std::borrow::Cow;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use answerd_api::text::name_of;
use answerd_api::tools::{BatchPage, Gist, Row};
use answerd_core::spreadsheet::Sheet;
use answerd_storage::embedded::Disk;
use anyhow::{Context, Result, bail, ensure};

use super::ledger::Ledger;

const ANSWER_HEADINGS: [&str; 6] =
    ["answer", "answer_value", "answer_status", "answer_needs", "answer_may_need", "answer_notices"];
const PAGE_HEADINGS: [&str; 4] = ["public_url", SECRET_HEADING, "expires_at", "page_state"];
const SECRET_HEADING: &str = "revoke_secret";

/// It takes its name only once it is whole, so earlier results stay until then.
pub struct Results {
    writer: csv::Writer<File>,
    width: usize,
    path: PathBuf,
    unfinished: PathBuf,
}

/// Refuses a place where writing would lose something.
pub fn check_place(results: &Path, rows: &Path, publishes: bool) -> Result<()> {
    let Ok(existing) = results.canonicalize() else { return Ok(()) };
    ensure!(existing.is_file(), "--out must name a file, and {} is none", results.display());
    ensure!(rows.canonicalize().ok().is_none_or(|rows| rows != existing), "--out names the file of rows; give another");

    let mut header = Vec::new();
    BufReader::new(File::open(existing)?).read_until(b'\n', &mut header)?;
    let is_resumed = publishes && Ledger::path_beside(results).exists();
    if String::from_utf8_lossy(&header).contains(SECRET_HEADING) && !is_resumed {
        bail!("{} holds revoke secrets that this would overwrite; give another --out", results.display());
    }
    Ok(())
}

/// `results.csv` gives `results.csv.ENDING`.
pub fn beside(results: &Path, ending: &str) -> PathBuf {
    results.with_added_extension(ending)
}

/// Puts an apostrophe before a sign that starts the cell, so that no spreadsheet takes it for a formula. It does so
/// after each delimiter too, since a spreadsheet that expects that one starts a cell there.
pub fn as_text(text: &str) -> Cow<'_, str> {
    let is_sign = |letter: char| "=+-@＝＋－＠".contains(letter);
    let is_number = |digits: &str| digits.chars().all(|digit| digit.is_ascii_digit() || ".,".contains(digit));
    if !text.contains(is_sign) || text.strip_prefix('-').is_some_and(is_number) {
        return text.into();
    }

    let mut guarded = String::new();
    let mut may_start_cell = true;
    for letter in text.trim_start().chars() {
        if may_start_cell && is_sign(letter) {
            guarded.push('\'');
        }
        guarded.push(letter);
        may_start_cell = ",;\t\r\n".contains(letter) || (may_start_cell && letter == '"');
    }
    guarded.into()
}

impl Results {
    pub fn begin(path: &Path, sheet: &Sheet, publishes: bool) -> Result<Self> {
        let unfinished = beside(path, "part");
        let file = OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(&unfinished);
        let mut file = file.with_context(|| format!("cannot write {}", path.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another batch is writing {}", path.display()),
            outcome => outcome?,
        }
        file.set_permissions(fs::Permissions::from_mode(0o600))?;
        file.set_len(0)?;
        // Excel reads UTF-8 only after a byte order mark.
        file.write_all("\u{feff}".as_bytes())?;

        let writer = csv::WriterBuilder::new()
            .delimiter(sheet.delimiter() as u8)
            .terminator(csv::Terminator::CRLF)
            .from_writer(file);
        let columns = sheet.columns();
        let mut results = Self { writer, width: columns.len(), path: path.to_owned(), unfinished };
        let page_headings = PAGE_HEADINGS.into_iter().filter(|_| publishes);
        results.write_cells(columns.iter().map(|it| &*it.heading).chain(ANSWER_HEADINGS).chain(page_headings))?;
        Ok(results)
    }

    pub fn write(&mut self, row: &Row, gist: &Gist, page: Option<&BatchPage>) -> Result<()> {
        let given = row.cells.iter().map(String::as_str).chain(std::iter::repeat("")).take(self.width);
        let needs = gist.needs.join(" ");
        let may_need = gist.may_need.join(" ");
        let notices = gist.notices.join(" ");
        let page = page.map(|page| {
            [
                page.public_url.clone().unwrap_or_default(),
                page.revoke_secret.as_ref().map(|secret| secret.0.clone()).unwrap_or_default(),
                page.expires_at.map(|until| until.to_string()).unwrap_or_default(),
                name_of(&page.state),
            ]
        });
        let answer = [&*gist.verdict, &gist.value, &gist.status, &needs, &may_need, &notices];
        self.write_cells(given.chain(answer).chain(page.iter().flatten().map(String::as_str)))
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()?;
        self.writer.get_ref().sync_all()?;
        Disk::default()
            .rename(&self.unfinished, &self.path)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write_cells<'a>(&mut self, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        for cell in cells {
            self.writer.write_field(as_text(cell).as_bytes())?;
        }
        self.writer.write_record(None::<&[u8]>).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Drop for Results {
    fn drop(&mut self) {
        // Once it is finished, nothing has this name.
        let _ = fs::remove_file(&self.unfinished);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_and_no_part_of_one_starts_a_formula() {
        let cases = [
            ("=1+1", "'=1+1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("-2+3", "'-2+3"),
            ("Ann;=cmd()", "Ann;'=cmd()"),
            ("Ann\n+1", "Ann\n'+1"),
            ("-12.50", "-12.50"),
            ("2026-09-01, -5 and a=b", "2026-09-01, -5 and a=b"),
        ];
        for (text, written) in cases {
            assert_eq!(as_text(text), written);
        }
    }
}
