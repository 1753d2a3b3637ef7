pub mod inputs;
mod sandbox;

use std::path::{Path, PathBuf};

use answerd_client::Verifier;
use answerd_core::files;
use answerd_core::settings::Settings;
use answerd_document::verify::{Conclusion, Outcome, Report};
use answerd_document::{Address, Bundle};
use answerd_render::{Words, report, to_text};
use anyhow::{Result, anyhow};
pub use inputs::read_trust;

use self::sandbox::LazySandbox;
use crate::arguments::{PageAddress, languages, read_address};
use crate::context::Context;
use crate::output::{BAD, GOOD, Lines, UNSURE, is_broken_pipe, usage};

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
    /// A C2SP tlog-policy file. Its witnesses must have cosigned the answer's log
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Root certificates. The answer must have an RFC 3161 timestamp that one of them vouches for
    #[arg(long, value_name = "PEM")]
    timestamp_ca: Option<PathBuf>,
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
        let report = self.check(&context.settings)?;

        let words = Words::among(&self.language);
        match context.out.print(&report::to_json(&report, words), |out| print(&report, words, out)) {
            // A reader that stops early must not change the conclusion.
            Err(error) if !is_broken_pipe(&error) => Err(error),
            _ => Ok(report.exit_code()),
        }
    }

    fn check(&self, settings: &Settings) -> Result<Report> {
        let sandbox = LazySandbox::new(settings);
        let verifier = Verifier {
            trust: self.trust.as_deref().map(read_trust).transpose().map_err(usage)?,
            policy: self.policy.as_deref().map(files::policy).transpose().map_err(usage)?,
            timestamp_roots: self.timestamp_ca.as_deref().map(inputs::read_roots).transpose().map_err(usage)?,
            with: inputs::read_supplied(&self.with, settings.limits.package.0).map_err(usage)?,
            answer_limit: settings.limits.document.0.max(Bundle::ANSWER_LIMIT),
            ..Verifier::new(&sandbox)
        };
        if self.names_file() { self.check_bundle(&verifier) } else { self.check_page(&verifier) }
    }

    fn check_page(&self, verifier: &Verifier) -> Result<Report> {
        if self.site.is_some() {
            return Err(usage(anyhow!("--site goes with a bundle; a page's address names its own site")));
        }
        require_site(PageAddress::read(&self.target)?.site)?;
        Ok(verifier.verify_url(&self.target)?)
    }

    fn check_bundle(&self, verifier: &Verifier) -> Result<Report> {
        if let Some(address) = &self.site {
            require_site(read_address(address)?.site)?;
        }
        let bundle = match inputs::read_bundle(Path::new(&self.target), verifier.answer_limit).map_err(usage)? {
            Ok(bundle) => bundle,
            Err(finding) => return Ok(Report::unopened(finding, (verifier.clock)())),
        };

        match &self.site {
            Some(address) => Ok(verifier.verify_bundle_at(&bundle, address)?),
            None => Ok(verifier.verify_bundle(&bundle)),
        }
    }

    fn names_file(&self) -> bool {
        let is_link = self.target.contains("://") || Address::read(&self.target).is_ok_and(|it| it.public_id.is_some());
        !is_link || Path::new(&self.target).exists()
    }
}

fn require_site(site: Option<String>) -> Result<String> {
    site.ok_or_else(|| usage(anyhow!("give the whole address, with the name of its site")))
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
    for line in to_text(|parent| report::whole(parent, report, words)).lines() {
        match line.starts_with(char::is_alphabetic).then(|| styles.next()).flatten() {
            Some(style) => out.styled(style, line),
            None => out.line(line),
        }
    }
    // The document pushes the first line off the screen.
    if report.shown().is_some() {
        out.line("");
        out.styled(headline_style, report::headline(report, words));
    }
}
