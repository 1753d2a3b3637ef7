//! `answerd verify`.

mod inputs;
mod sandbox;

use std::path::{Path, PathBuf};

use answerd_document::verify::{self, Conclusion, Outcome, Report, Site, Verifier};
use answerd_document::{Address, Bundle, released};
use answerd_render::{Words, report};
use anyhow::{Result, anyhow};
pub use inputs::read_trust;

use self::sandbox::LazySandbox;
use super::output::{BAD, GOOD, Lines, UNSURE, usage};
use super::target::page_address;
use super::{Context, languages};
use crate::client::Client;
use crate::service::now;

/// Check a published answer, and show all of it
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 verified; 1 it is false; 2 not a bundle, or bad usage; 3 it could not be checked, or its signer or code is
not trusted; 4 it no longer stands.

Examples:
  answerd verify https://example.org/a/PUBLIC_ID
  answerd verify answer.zip --site https://example.org
  answerd verify answer.zip --trust keys.json --with ./my-rules")]
pub struct Verify {
    /// A page's address, or a bundle: its zip, or a folder that holds it
    #[arg(value_name = "BUNDLE|URL")]
    target: String,
    /// The keys to trust, as the publisher's /keys serves them [default: those of the site that is asked]
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,
    /// Ask whether a bundle still stands, at its page's address or its publisher's. Without it, a bundle is checked
    /// with no connection
    #[arg(long, value_name = "URL")]
    site: Option<String>,
    /// A plugin or package that the bundle does not carry: a file, folder or archive
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// The language of the report
    #[arg(long, default_value = "en", value_parser = languages())]
    language: String,
}

impl Verify {
    /// Gives the exit code.
    pub fn run(self, context: &Context) -> Result<u8> {
        let limits = &context.config.limits;
        let answer_limit = limits.document.0.max(Bundle::ANSWER_LIMIT);
        let trust = self.trust.as_deref().map(read_trust).transpose().map_err(usage)?;
        let with = inputs::read_supplied(&self.with, limits.package.0).map_err(usage)?;
        let replay = LazySandbox::new(&context.config);
        let verifier = Verifier {
            trust: trust.as_ref(),
            now: now(),
            site: None,
            with: &with,
            bundled: released(),
            replay: &replay,
        };

        let asked = self.address()?;
        let client = asked.as_ref().map(|(base, _)| Client::new(base, None)).transpose()?;
        let nonce = hex::encode(answerd_storage::random::<16>());
        let site = asked.as_ref().zip(client.as_ref()).map(|((base, public_id), web)| Site {
            base,
            public_id: public_id.as_deref(),
            nonce: &nonce,
            web,
        });

        let report = match site {
            Some(site @ Site { public_id: Some(id), .. }) if !self.names_file() => {
                verify::verify_page(site, id, &verifier, answer_limit)
            }
            _ => match inputs::read_bundle(Path::new(&self.target), answer_limit).map_err(usage)? {
                Ok(bundle) => verify::verify(&bundle, &Verifier { site, ..verifier }),
                Err(finding) => Report::unopened(finding, verifier.now),
            },
        };
        drop(replay);

        let words = Words::among(&self.language);
        let printed = context.out.print(&report::to_json(&report, words), |out| print(&report, words, out));
        // A reader that stops early, as `head` does, must not change the conclusion.
        let is_cut_off = |error: &anyhow::Error| {
            error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        };
        match printed {
            Err(error) if !is_cut_off(&error) => Err(error),
            _ => Ok(report.exit_code()),
        }
    }

    fn names_file(&self) -> bool {
        let is_link = self.target.contains("://") || Address::read(&self.target).is_ok_and(|it| it.public_id.is_some());
        !is_link || Path::new(&self.target).exists()
    }

    /// The site to ask, and the page's id if it is known.
    fn address(&self) -> Result<Option<(String, Option<String>)>> {
        let lacks_site = || usage(anyhow!("give the whole address, with the name of its site"));
        match (self.names_file(), &self.site) {
            (true, None) => Ok(None),
            (true, Some(text)) => {
                let address =
                    Address::read(text).map_err(|it| usage(anyhow::Error::msg(Words::english().no_address(it))))?;
                Ok(Some((address.site.ok_or_else(lacks_site)?, address.public_id)))
            }
            (false, None) => {
                let (site, public_id) = page_address(&self.target)?;
                Ok(Some((site.ok_or_else(lacks_site)?, Some(public_id))))
            }
            (false, Some(_)) => Err(usage(anyhow!("--site goes with a bundle; a page's address names its own site"))),
        }
    }
}

/// The report as text, with the headline and each check in colour.
fn print(report: &Report, words: &Words, out: &mut Lines) {
    let headline_style = match report.conclusion() {
        Conclusion::Stands => GOOD,
        Conclusion::False | Conclusion::Closed | Conclusion::Compromised | Conclusion::OtherSigner => BAD,
        _ => UNSURE,
    };
    let check_styles = report.findings().named().map(|(_, finding)| match finding.outcome {
        Outcome::Ok => GOOD,
        Outcome::Unknown => UNSURE,
        Outcome::Failed | Outcome::Closed => BAD,
    });

    // These six are the only lines that start with a word.
    let mut styles = [headline_style].into_iter().chain(check_styles);
    for line in report::whole(report, words).to_text().lines() {
        match line.starts_with(char::is_alphabetic).then(|| styles.next()).flatten() {
            Some(style) => out.styled(style, line),
            None => out.line(line),
        };
    }
    // The document pushes the first line off the screen.
    if report.shown().is_some() {
        out.line("").styled(headline_style, report::headline(report, words));
    }
}
