//! `answerd verify`.

use std::path::{Path, PathBuf};

use answerd_document::verify::{self, Finding, Outcome, Provenance, Report, SiteReply, Verifier};
use answerd_document::{Artifacts, Bundle, TrustFile};
use answerd_plugin::view::{Block, View};
use anyhow::{Context as _, Result, anyhow};
use serde::Deserialize;
use serde_json::json;

use super::Context;
use super::output::{BAD, GOOD, UNSURE, progress, usage};
use crate::client::{Client, bad_reply, error_in};
use crate::error::Error;
use crate::service::now;
use crate::{bundled, files};

/// Check a published answer: intact, signer, logged, re-executed, standing
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 verified; 1 something is wrong; 2 bad usage; 3 the signer is not trusted, or it could not be re-executed;
4 revoked or expired.

Examples:
  answerd verify https://example.org/a/PUBLIC_ID
  answerd verify answer.zip --trust keys.json --with ./my-rules")]
pub struct Verify {
    /// A bundle's zip or unpacked folder, or a page's URL. Given a file, it opens no connection
    #[arg(value_name = "BUNDLE|URL")]
    target: String,
    /// The keys to trust, as the publisher's /keys serves them
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,
    /// A plugin or package that the bundle does not carry: a file, folder or archive
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
}

/// What a site gave. The bundle is absent when it answered that the document is closed.
struct Fetched {
    public_id: String,
    nonce: String,
    status: Vec<u8>,
    zip: Option<Vec<u8>>,
    trust: TrustFile,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<u8> {
        let trust = self.trust.as_deref().map(read_trust).transpose().map_err(usage)?;
        let (with, sandbox) = (self.artifacts(context).map_err(usage)?, context.config.local_sandbox()?);
        let check = |bundle: &Bundle, trust: Option<&TrustFile>, site| {
            let _running = progress("Re-executing");
            verify::verify(
                bundle,
                &Verifier { trust, now: now(), site, with: &with, bundled: &bundled::IDENTITIES, replay: &sandbox },
            )
        };
        let report = if self.target.contains("://") {
            let (site, public_id) = page_address(&self.target).map_err(usage)?;
            match fetch(&site, public_id, trust) {
                Err(error) => Report::unchecked(&format!("not checked: {}", error.0.message)),
                Ok(fetched) => {
                    let reply =
                        SiteReply { public_id: &fetched.public_id, nonce: &fetched.nonce, status: &fetched.status };
                    let mut report = match fetched.zip.as_deref().map(Bundle::from_zip) {
                        None => verify::verify_closed(reply, &fetched.trust),
                        Some(bundle) => bundle
                            .map_or_else(Report::broken, |bundle| check(&bundle, Some(&fetched.trust), Some(reply))),
                    };
                    if self.trust.is_none() && report.signer.outcome == Outcome::Ok {
                        report.signer.detail +=
                            &format!("; trusted because {}/keys lists it, as no --trust was given", site.base);
                    }
                    report
                }
            }
        } else {
            let path = Path::new(&self.target);
            if path.extension().is_some_and(|extension| extension == "json") {
                return Err(usage(anyhow!(
                    "a JSON file alone has no signature; give the page's address, or the bundle that it offers"
                )));
            }
            let bundle = match path.is_dir() {
                true => files::tree(path, Bundle::MAX_BYTES)
                    .and_then(|archive| Ok(Bundle::from_files(archive.into_files())?)),
                false => Bundle::from_zip(&files::bytes(path, Bundle::MAX_BYTES).map_err(usage)?).map_err(Into::into),
            };
            bundle.map_or_else(
                |error| Report::broken(format!("{error:#}")),
                |bundle| check(&bundle, trust.as_ref(), None),
            )
        };
        print(context, &report).map(|()| report.exit_code())
    }

    /// What this release bundles counts too, since it is matched by hash.
    fn artifacts(&self, context: &Context) -> Result<Artifacts> {
        let mut artifacts = Artifacts::default();
        bundled::PLUGINS.iter().for_each(|(_, wasm)| _ = artifacts.add(*wasm));
        bundled::packages()
            .into_iter()
            .flat_map(|(_, files)| files.into_values())
            .for_each(|file| _ = artifacts.add(file));
        for path in &self.with {
            for file in files::tree(path, context.config.limits.package.0)?.into_files().into_values() {
                // A folder of archives is as good as each of them named.
                let inner = files::unpack(&file, context.config.limits.package.0)
                    .and_then(Result::ok)
                    .filter(|_| path.is_dir());
                inner
                    .into_iter()
                    .flat_map(|archive| archive.into_files().into_values())
                    .chain([file])
                    .for_each(|file| _ = artifacts.add(file));
            }
        }
        Ok(artifacts)
    }
}

pub fn read_trust(path: &Path) -> Result<TrustFile> {
    TrustFile::parse(files::text(path)?.as_bytes()).with_context(|| path.display().to_string())
}

/// The site and the public id in a page's address, or in that of its download.
fn page_address(address: &str) -> Result<(Client, String)> {
    let whole = Client::new(address, None)?.base;
    let split = whole
        .rsplit_once("/a/")
        .and_then(|(site, rest)| Some((site, rest.split('/').next()?.parse::<answerd_storage::PublicId>().ok()?)));
    let (site, id) = split.ok_or_else(|| anyhow!("a published page's address ends in /a/ and its public id; a preview is not signed, so it cannot be verified"))?;
    Ok((Client::new(site, None)?, id.to_string()))
}

fn fetch(site: &Client, public_id: String, trust: Option<TrustFile>) -> Result<Fetched, Error> {
    const SMALL: u64 = 1 << 20;
    let zip = match site.get(&format!("/a/{public_id}/download"), Bundle::MAX_BYTES)? {
        (200, zip) => Some(zip),
        (410, _) => None,
        (status, body) => return Err(error_in(status, &body)?),
    };
    let served = TrustFile::parse(&site.fetch("/keys", SMALL)?).map_err(|error| bad_reply(&error.0))?;
    let trust = trust.map_or(served.clone(), |mut own| {
        own.follow(&served);
        own
    });
    let nonce = hex::encode(answerd_storage::random::<16>());
    Ok(Fetched {
        status: site.fetch(&format!("/a/{public_id}/status?nonce={nonce}"), SMALL)?,
        public_id,
        nonce,
        zip,
        trust,
    })
}

fn print(context: &Context, report: &Report) -> Result<()> {
    let content = report.document.as_ref().map(|document| &document.content);
    let mut result = json!(report);
    (result["exitCode"], result["question"]) =
        (report.exit_code().into(), json!(content.map(|content| &content.question)));
    context.out.print(&result, |out| {
        for (name, Finding { outcome, detail }) in report.lines() {
            let (style, word) = match outcome {
                Outcome::Ok => (GOOD, "ok"),
                Outcome::Failed => (BAD, "FAILED"),
                Outcome::Unknown => (UNSURE, "unknown"),
                Outcome::Closed => (BAD, "CLOSED"),
            };
            out.marked(style, format_args!("{name:<12} {word:<8}"), detail);
        }
        for code in &report.code {
            let (style, whose) = match code.provenance {
                Provenance::Bundled => (GOOD, "bundled with this release"),
                Provenance::Publisher => (UNSURE, "the publisher's own"),
                Provenance::Lookalike => (BAD, "NOT the one of this name that this release bundles"),
            };
            out.marked(
                style,
                format_args!("{:<12}", code.kind),
                format_args!("{} {}: {whose} ({})", code.name, code.version, &code.hash.to_string()[..23]),
            );
        }
        let Some(content) = content else { return };
        out.line(format_args!("{:<12} {}", "question", content.question));
        for calculation in &content.calculations {
            out.line(format_args!("{:<12} {}", "label", calculation.label));
            let view = View::deserialize(&calculation.view).unwrap_or_default();
            let verdicts =
                view.blocks.into_iter().filter(|block| matches!(block, Block::Verdict { .. } | Block::Notice { .. }));
            out.view(&View { language: None, blocks: verdicts.collect() });
        }
    })
}
