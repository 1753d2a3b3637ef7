//! `answerd plugin new`: writing a project that builds without this repository.

use std::fs;
use std::path::Path;

use answerd_core::bundled::JS_PRODUCER;
use answerd_core::profile::is_reserved;
use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use serde::Serialize;

use super::build::Language;
use crate::output::{Output, usage};

pub const EXAMPLES: &str = "examples.json";

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super \
    trait true try type typeof unsafe unsized use virtual where while yield";

static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/plugin/src");

/// The path and template of each file, beside the Rust SDK's.
type Project = &'static [(&'static str, &'static str)];

const RUST: Project = &[
    ("Cargo.toml", include_str!("../../../scaffold/Cargo.toml.in")),
    ("src/lib.rs", include_str!("../../../scaffold/lib.rs.in")),
    (EXAMPLES, include_str!("../../../scaffold/examples.json.in")),
    (".gitignore", "/target\n/*.wasm\n"),
    ("sdk/Cargo.toml", include_str!("../../../../../sdk/plugin/Cargo.toml")),
];

const GO: Project = &[
    ("go.mod", "module PLUGIN_NAME\n\ngo 1.24\n"),
    ("main.go", include_str!("../../../scaffold/main.go.in")),
    (EXAMPLES, include_str!("../../../scaffold/examples.json.in")),
    (".gitignore", "/*.wasm\n"),
    ("answerd/answerd.go", include_str!("../../../../../sdk/go/answerd.go")),
    ("answerd/host.go", include_str!("../../../../../sdk/go/host.go")),
    ("answerd/schema.go", include_str!("../../../../../sdk/go/schema.go")),
];

const JS: Project = &[
    ("package.json", include_str!("../../../scaffold/js/package.json.in")),
    ("index.js", include_str!("../../../scaffold/js/index.js.in")),
    (EXAMPLES, include_str!("../../../scaffold/js/examples.json.in")),
    ("cases.csv", "text\nto be or not to be\n"),
    (".gitignore", "/node_modules\n"),
];

#[derive(Serialize)]
struct Written<'a> {
    project: &'a str,
    producer: &'a str,
}

pub fn write_project(out: Output, name: &str, language: Language) -> Result<()> {
    let own_producer = name.replace('-', "_");
    check_name(name, &own_producer, language).map_err(usage)?;
    let (project, source, producer) = match language {
        Language::Rust => (RUST, "src/lib.rs", &*own_producer),
        Language::Go => (GO, "main.go", &*own_producer),
        Language::Js => (JS, "index.js", JS_PRODUCER),
    };

    let folder = Path::new(name);
    fs::create_dir(folder).with_context(|| format!("cannot create the folder {name}"))?;
    for (path, template) in project {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, template.replace("PLUGIN_NAME", name).replace("PRODUCER_ID", producer))?;
    }
    if language == Language::Rust {
        fs::create_dir(folder.join("sdk/src"))?;
        SDK.extract(folder.join("sdk/src"))?;
    }

    out.print(&Written { project: name, producer }, |out| {
        let what = if language == Language::Js { "a function".to_owned() } else { format!("the producer {producer}") };
        out.line(format_args!("Wrote {name}/, with {what} in {source}. Next:"));
        out.line(format_args!("  cd {name}"));
        out.line("  answerd plugin test");
        out.line("  answerd plugin add --share");
    })
}

fn check_name(name: &str, producer: &str, language: Language) -> Result<()> {
    let is_plain = name.starts_with(|letter: char| letter.is_ascii_lowercase())
        && name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    if !is_plain || name.len() > 64 || is_reserved(producer) {
        bail!(
            "a plugin's name is up to 64 lowercase letters, digits, dashes and underscores, and not that of a built-in tool"
        );
    }
    if language == Language::Rust && KEYWORDS.split(' ').any(|keyword| keyword == producer) {
        bail!("{name} is a keyword of Rust, so no function can have that name; choose another");
    }
    Ok(())
}
