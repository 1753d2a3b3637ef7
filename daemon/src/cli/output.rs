//! Printing results and errors. Text from elsewhere is made inert first, and colour follows the terminal.

use std::fmt::{self, Display};
use std::io::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use crate::error::Error;
use crate::text::{self, inert};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

/// Lines for a person.
#[derive(Default)]
pub struct Lines(String);

/// The command was given something that it cannot use, and exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct Usage(anyhow::Error);

/// The command has printed what is wrong, and exits with 1.
#[derive(Debug, thiserror::Error)]
#[error("failed")]
pub struct Reported;

pub fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
}

pub fn usage(error: impl Into<anyhow::Error>) -> anyhow::Error {
    Usage(error.into()).into()
}

impl Output {
    pub fn print(self, result: &impl Serialize, words: impl FnOnce(&mut Lines)) -> anyhow::Result<()> {
        if self.json {
            let json = serde_json::to_string_pretty(result)?;
            return raw(format!("{}\n", answerd_render::inert(&json, &['\n'])).as_bytes());
        }
        let mut lines = Lines::default();
        words(&mut lines);
        Ok(anstream::stdout().write_all(lines.0.as_bytes())?)
    }

    /// Reports an error, and gives the exit code.
    pub fn fail(self, error: &anyhow::Error) -> u8 {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
            || error.is::<Reported>()
        {
            return 1;
        }
        let message = format!("{error:#}");
        if self.json {
            let _ = self.print(
                &error.downcast_ref::<Error>().map_or_else(|| json!({"message": message}), |error| json!(error)),
                |_| {},
            );
        }
        let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", inert(&message));
        if is_usage(error) { 2 } else { 1 }
    }
}

impl Lines {
    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.0 += &inert(&text.to_string());
        self.0.push('\n');
        self
    }

    /// A name, and its value in a column beside it.
    pub fn field(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.line(format_args!("{name:<15} {value}"))
    }

    /// A coloured word, and then plain text.
    pub fn marked(&mut self, style: Style, word: impl Display, text: impl Display) -> &mut Self {
        let _ = fmt::write(&mut self.0, format_args!("{style}{word}{style:#} "));
        self.line(text)
    }

    /// A whole line in one colour.
    pub fn styled(&mut self, style: Style, text: &str) -> &mut Self {
        let _ = fmt::write(&mut self.0, format_args!("{style}{}{style:#}\n", inert(text)));
        self
    }

    pub fn view(&mut self, view: &answerd_plugin::view::View) -> &mut Self {
        self.0 += &text::view(view);
        self
    }
}

pub fn raw(bytes: &[u8]) -> anyhow::Result<()> {
    Ok(std::io::stdout().write_all(bytes)?)
}

/// Shows on standard error that long work is going on, until it is dropped: a spinner on a terminal, else one line.
pub fn progress(what: impl Display) -> ProgressBar {
    let (bar, what) =
        (ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear), inert(&what.to_string()).into_owned());
    if bar.is_hidden() {
        let _ = writeln!(std::io::stderr(), "{what}…");
    }
    bar.set_style(ProgressStyle::with_template("{spinner} {msg}… {elapsed}").expect("the template is valid"));
    bar.set_message(what);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

/// One word for a shell, whatever it holds.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-:".contains(letter)) {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
