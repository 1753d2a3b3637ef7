//! Where `plugin add` and `corpus add` get their files: a path, a URL with its hash, or a published bundle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use answerd_api::operator::Kind;
use answerd_core::{bundled, files};
use answerd_document::archive::write_zip;
use answerd_document::{Address, Bundle, Calculation, Digest, Document, released};
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use url::Url;

use crate::commands::verify::inputs::read_bundle;
use crate::context::Context;
use crate::installing::Upload;
use crate::output::{progress, usage};

type Files = BTreeMap<String, Vec<u8>>;

#[derive(clap::Args)]
pub struct Hashes {
    /// The SHA-256 of what a URL holds, once for each URL. It may also follow the URL, as #sha256=HEX
    #[arg(long, value_name = "HEX")]
    sha256: Vec<String>,
}

impl Hashes {
    /// Reads each source, and builds nothing.
    pub async fn read(self, context: &Context, kind: Kind, sources: &[PathBuf]) -> Result<Vec<Upload>> {
        let mut hashes = self.sha256.iter().map(String::as_str);
        let mut uploads = Vec::new();
        for source in sources {
            let folder = tempfile::tempdir()?;
            let url = source.to_str().and_then(|text| Url::parse(text).ok());
            let (name, path) = match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
                Some(url) => download(context, &url, &mut hashes, folder.path()).await?,
                None => (source.display().to_string(), source.clone()),
            };
            uploads.extend(read_path(context, kind, &path, name)?);
        }
        if hashes.next().is_some() {
            return Err(usage(anyhow!("--sha256 is for a URL, and there are more of them than URLs")));
        }
        Ok(uploads)
    }
}

/// Gives what to call it, and where it is saved. A page's address is no name to print, since it opens the page.
async fn download(
    context: &Context,
    url: &Url,
    hashes: &mut impl Iterator<Item = &str>,
    folder: &Path,
) -> Result<(String, PathBuf)> {
    let _working = progress("Downloading");
    let hash = url.fragment().and_then(|text| text.strip_prefix("sha256=")).or_else(|| hashes.next());
    let (name, bytes) = match (hash, Address::read(url.as_str())) {
        (Some(hash), _) => {
            let bytes = answerd_client::download_file(url, read_hash(hash)?, context.settings.limits.package.0).await?;
            (file_name(url), bytes)
        }
        (None, Ok(Address { site: Some(site), public_id: Some(id) })) => {
            ("bundle.zip".to_owned(), answerd_client::download_bundle(&site, &id).await?)
        }
        (None, _) => return Err(usage(anyhow!("a URL needs --sha256, so that you get the very files that you mean"))),
    };
    let path = folder.join(&name);
    std::fs::write(&path, bytes)?;
    Ok((name, path))
}

fn read_hash(text: &str) -> Result<Digest> {
    let hash = format!("sha256:{}", text.trim().trim_start_matches("sha256:").to_lowercase());
    hash.parse().map_err(|_| usage(anyhow!("a SHA-256 is 64 hexadecimal digits")))
}

/// A workbook is named after its file.
fn file_name(url: &Url) -> String {
    let last = url.path().rsplit('/').next().unwrap_or_default();
    let name = percent_encoding::percent_decode_str(last).decode_utf8_lossy().replace(['/', '\0'], "-");
    if name.is_empty() || name.starts_with('.') { "download".to_owned() } else { name }
}

fn read_path(context: &Context, kind: Kind, path: &Path, name: String) -> Result<Vec<Upload>> {
    let limits = &context.settings.limits;
    let limit = if kind == Kind::Plugin { limits.plugin.max(limits.package) } else { limits.package };
    let found = files::tree(path, limit.0)?.into_files();
    if found.contains_key("answer.json") && found.contains_key("envelope.json") {
        return in_bundle(kind, path).with_context(|| name);
    }
    let bytes = match kind {
        Kind::Plugin => only_module(found).with_context(|| format!("{name} must hold exactly one .wasm file"))?,
        Kind::Package => write_zip(found.iter().map(|(path, bytes)| (&**path, &bytes[..]))),
    };
    Ok(vec![Upload { name, bytes, plugin: None }])
}

pub fn only_module(mut found: Files) -> Option<Vec<u8>> {
    if found.len() > 1 {
        found.retain(|name, _| name.ends_with(".wasm"));
    }
    found.pop_first().filter(|_| found.is_empty()).map(|(_, wasm)| wasm)
}

/// The publisher's own plugins or packages, by the hashes that the document gives them.
fn in_bundle(kind: Kind, path: &Path) -> Result<Vec<Upload>> {
    let Ok(bundle) = read_bundle(path, Bundle::ANSWER_LIMIT)? else {
        bail!("it is no sound bundle; `answerd verify` says why");
    };
    let mut uploads = BTreeMap::new();
    for calculation in Document::parse(&bundle.answer)?.content.calculations {
        uploads.extend(code_of(kind, &calculation, &bundle)?);
    }

    let (what, other) = if kind == Kind::Plugin { ("plugin", "corpus") } else { ("package", "plugin") };
    ensure!(!uploads.is_empty(), "it has no {what} beside those of answerd itself; try `answerd {other} add`");
    Ok(uploads.into_values().collect())
}

fn code_of(kind: Kind, calculation: &Calculation, bundle: &Bundle) -> Result<Vec<(Digest, Upload)>> {
    let is_ours = |hash: Digest| bundled::is_bundled(hash) || released().iter().any(|known| known.hash == hash);
    let carried = |name: &str, hash: Digest| {
        bundle.artifacts.get(hash).ok_or_else(|| anyhow!("its publisher has not shared {name}; ask them for the files"))
    };
    let plugin = &calculation.plugin;
    let mut found = Vec::new();
    if kind == Kind::Plugin && !is_ours(plugin.hash) {
        let bytes = carried(&plugin.name, plugin.hash)?.to_vec();
        found.push((plugin.hash, Upload { name: plugin.name.clone(), bytes, plugin: None }));
    }

    for package in calculation.packages.iter().filter(|it| kind == Kind::Package && !is_ours(it.files.digest())) {
        let files = package.files.0.iter().map(|(path, hash)| Ok((&**path, carried(&package.name, *hash)?)));
        let files: Vec<_> = files.collect::<Result<_>>()?;
        let bytes = write_zip(files.iter().map(|(path, bytes)| (*path, &bytes[..])));
        let upload = Upload { name: package.name.clone(), bytes, plugin: Some(plugin.name.clone()) };
        found.push((package.files.digest(), upload));
    }
    Ok(found)
}
