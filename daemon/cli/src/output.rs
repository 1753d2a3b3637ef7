//! Printing results and errors, and asking. Text from elsewhere is made inert first, and colour follows the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use answerd_api::Error;
use answerd_plugin::view::View;
use answerd_sandbox::Aside;
use anyhow::{Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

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

/// An error that did not come from a daemon, as `--json` prints it.
#[derive(Serialize)]
struct OwnError<'a> {
    message: &'a str,
}

impl Output {
    /// Prints a result: as JSON, or else as `words` writes it.
    pub fn print(self, result: &impl Serialize, words: impl FnOnce(&mut Lines)) -> Result<()> {
        if self.json {
            let json = serde_json::to_string_pretty(result)?;
            return raw(format!("{}\n", answerd_render::inert(&json, &['\n'])).as_bytes());
        }
        self.tell(words)
    }

    /// Prints a result whose words are one line.
    pub fn print_line(self, result: &impl Serialize, line: impl Display) -> Result<()> {
        self.print(result, |out| out.line(line))
    }

    /// Prints what is no part of the result. Beside JSON, it goes to standard error.
    pub fn tell(self, words: impl FnOnce(&mut Lines)) -> Result<()> {
        let mut lines = Lines::default();
        words(&mut lines);
        match self.json {
            true => anstream::stderr().write_all(lines.0.as_bytes())?,
            false => anstream::stdout().write_all(lines.0.as_bytes())?,
        }
        Ok(())
    }

    /// Prints an error, unless that has been done or nobody is reading.
    pub fn report(self, error: &anyhow::Error) {
        if error.is::<Reported>() || is_broken_pipe(error) {
            return;
        }
        let message = format!("{error:#}");
        // There is nowhere left to report a failure of these.
        if self.json {
            let _ = match error.downcast_ref::<Error>() {
                Some(error) => self.print(error, |_| {}),
                None => self.print(&OwnError { message: &message }, |_| {}),
            };
        }
        // A package's mistakes come with their source lines. Indented, none of those can pose as ours.
        let lines: Vec<_> = match error.downcast_ref::<Error>() {
            Some(error) if error.path.is_some() => message.lines().map(inert).collect(),
            _ => vec![inert(&message)],
        };
        let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", lines.join("\n       "));
    }
}

impl Lines {
    pub fn line(&mut self, text: impl Display) {
        self.0 += &inert(&text.to_string());
        self.0.push('\n');
    }

    /// A name, and its value in a column beside it.
    pub fn field(&mut self, name: &str, value: impl Display) {
        self.line(format_args!("{name:<15} {value}"));
    }

    /// A coloured word, and then plain text.
    pub fn marked(&mut self, style: Style, word: impl Display, text: impl Display) {
        self.0 += &format!("{style}{word}{style:#} ");
        self.line(text);
    }

    /// A whole line in one colour.
    pub fn styled(&mut self, style: Style, text: &str) {
        self.0 += &format!("{style}{}{style:#}\n", inert(text));
    }

    pub fn view(&mut self, view: &View) {
        self.0 += &answerd_render::view_lines(view);
    }
}

pub fn usage(error: impl Into<anyhow::Error>) -> anyhow::Error {
    Usage(error.into()).into()
}

pub fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
}

/// Whether the reader of the output has stopped, as `head` does.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn raw(bytes: &[u8]) -> Result<()> {
    Ok(io::stdout().write_all(bytes)?)
}

/// Shows an author, on standard error, what their code printed and where it stopped.
pub fn show_aside(aside: Aside) {
    let mut lines = Lines::default();
    match aside {
        Aside::Printed(text) => {
            text.replace('\t', "    ").lines().for_each(|line| lines.line(format_args!("printed: {line}")))
        }
        Aside::Frames(frames) => {
            for (index, frame) in frames.iter().enumerate() {
                lines.line(format_args!("{} {frame}", if index == 0 { "stopped in" } else { "  called by" }));
            }
        }
    }
    let _ = io::stderr().write_all(lines.0.as_bytes());
}

/// Asks on the terminal, and fails unless the answer is yes. `refused` says what then has not happened.
pub fn confirm(question: &str, refused: &str) -> Result<()> {
    if !io::stdin().is_terminal() {
        return Err(usage(anyhow!("{refused}: there is no terminal on which to ask you; give --yes")));
    }
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "{refused}");
    Ok(())
}

/// Shows on standard error that long work is going on, until it is dropped: a spinner on a terminal, else one line.
pub fn progress(what: impl Display) -> ProgressBar {
    let what = inert(&what.to_string()).into_owned();
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        let _ = writeln!(io::stderr(), "{what}…");
    }
    bar.set_style(ProgressStyle::with_template("{spinner} {msg}… {elapsed}").expect("the template is valid"));
    bar.set_message(what);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

/// Shows on standard error how many of `total` are done: a bar on a terminal, else a line for each tenth.
pub struct Count {
    bar: ProgressBar,
    what: &'static str,
    total: u64,
}

impl Count {
    pub fn start(what: &'static str, total: usize) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg}").expect("the template is valid");
        let bar = ProgressBar::new(total as u64).with_style(style).with_prefix(what);
        Self { bar: bar.with_finish(ProgressFinish::AndClear), what, total: total as u64 }
    }

    pub fn add(&self, count: usize) {
        let tenths = || self.bar.position() * 10 / self.total.max(1);
        let before = tenths();
        self.bar.inc(count as u64);
        if self.bar.is_hidden() && tenths() > before {
            let _ = writeln!(io::stderr(), "{}: {} of {}", self.what, self.bar.position(), self.total);
        }
    }

    /// Says why it goes slowly, once.
    pub fn explain(&self, why: &'static str) {
        if self.bar.is_hidden() && self.bar.message() != why {
            let _ = writeln!(io::stderr(), "{}: {why}", self.what);
        }
        self.bar.set_message(why);
    }
}

/// One word for a shell, whatever it holds.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-:".contains(letter)) {
        return word;
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// One line that is safe in a terminal: unsafe characters become escapes.
fn inert(text: &str) -> Cow<'_, str> {
    answerd_render::inert(text, &[])
}
