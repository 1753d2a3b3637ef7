//! An author's commands: scaffolding a plugin, building it, and testing plugins and packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use answerd_plugin::abi::Example;
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use bytesize::ByteSize;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::Context;
use super::output::{BAD, GOOD, Reported, usage};
use super::target::Extras;
use crate::catalog::{Catalog, Tested};
use crate::files;

const TARGET: &str = "wasm32-unknown-unknown";
const EXAMPLES: &str = "examples.json";

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super \
    trait true try type typeof unsafe unsized use virtual where while yield";

static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/plugin/src");
const PROJECT: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("../../scaffold/Cargo.toml.in")),
    ("src/lib.rs", include_str!("../../scaffold/lib.rs.in")),
    (EXAMPLES, include_str!("../../scaffold/examples.json.in")),
    (".gitignore", "/target\n/*.wasm\n"),
    ("sdk/Cargo.toml", include_str!("../../../sdk/plugin/Cargo.toml")),
];

pub fn new(context: &Context, name: &str) -> Result<()> {
    let is_plain = name.starts_with(|letter: char| letter.is_ascii_lowercase())
        && name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    let (folder, producer) = (Path::new(name), name.replace('-', "_"));
    if !is_plain || name.len() > 64 || crate::tools::is_reserved(&producer) {
        return Err(usage(anyhow!(
            "a plugin's name is up to 64 lowercase letters, digits, dashes and underscores, and not that of a built-in tool"
        )));
    }
    if KEYWORDS.split(' ').any(|keyword| keyword == producer) {
        return Err(usage(anyhow!("{name} is a keyword of Rust, so no function can have that name; choose another")));
    }
    fs::create_dir(folder).with_context(|| format!("cannot create the folder {name}"))?;
    fs::create_dir_all(folder.join("sdk/src")).and_then(|()| fs::create_dir(folder.join("src")))?;
    SDK.extract(folder.join("sdk/src"))?;
    for (path, template) in PROJECT {
        fs::write(folder.join(path), template.replace("PLUGIN_NAME", name).replace("PRODUCER_ID", &producer))?;
    }
    context.out.print(&json!({"project": name, "producer": producer}), |out| {
        out.line(format_args!("Wrote {name}/, with the producer {producer} in src/lib.rs. Next:"));
        out.line(format_args!("  cd {name}")).line("  answerd plugin test").line("  answerd plugin add --share");
    })
}

/// The same source, lock file and compiler give the same bytes in any folder.
pub fn build(project: &Path) -> Result<PathBuf> {
    ensure!(
        project.join("Cargo.toml").exists(),
        "{} has no Cargo.toml; `answerd plugin new NAME` writes a project",
        project.display()
    );
    let project = project.canonicalize()?;
    let run = |program: &str, arguments: &[&str], flags: Option<&str>| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&project)
            .stderr(Stdio::inherit())
            .envs(flags.map(|flags| ("CARGO_ENCODED_RUSTFLAGS", flags)));
        let output = command.output().with_context(|| format!("cannot run {program}; install Rust from rustup.rs"))?;
        ensure!(output.status.success(), "`{program} {}` failed", arguments[0]);
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    if !Path::new(&run("rustc", &["--print", "target-libdir", "--target", TARGET], None)?).exists() {
        bail!("this Rust cannot build for {TARGET}. Install the target with: rustup target add {TARGET}");
    }
    // Panic messages embed source paths, so each folder that differs between machines gets a fixed name.
    let version = run("rustc", &["-vV"], None)?;
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: ")).unwrap_or_default();
    let mut folders = vec![(project.clone(), "/plugin".to_owned())];
    folders.push((
        Path::new(&run("rustc", &["--print", "sysroot"], None)?).join("lib/rustlib/src/rust"),
        format!("/rustc/{commit}"),
    ));
    let metadata: Value =
        serde_json::from_str(&run("cargo", &["metadata", "--format-version=1", "--filter-platform", TARGET], None)?)?;
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let folder = package["manifest_path"]
            .as_str()
            .and_then(|path| Path::new(path).parent())
            .filter(|folder| !folder.starts_with(&project));
        let name = ["name", "version"].map(|field| package[field].as_str().unwrap_or_default()).join("-");
        folders.extend(folder.map(|folder| (folder.to_owned(), format!("/crates/{name}"))));
    }
    let flags: Vec<_> =
        folders.iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())).collect();
    let arguments = [
        "rustc",
        "--lib",
        "--crate-type=cdylib",
        "--release",
        "--target",
        TARGET,
        "--message-format=json-render-diagnostics",
    ];
    let messages = run("cargo", &arguments, Some(&flags.join("\x1f")))?;
    let artifacts = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok()?["filenames"][0].as_str().map(PathBuf::from));
    let built = artifacts.rev().find(|path| is_module(path)).context("the build made no .wasm file")?;
    let module = project.join(built.file_name().unwrap_or_default());
    fs::write(&module, fs::read(built)?)?;
    Ok(module)
}

/// The module in a file, an archive or a folder. A project is built first.
pub fn module(path: &Path, limit: u64) -> Result<Vec<u8>> {
    if path.join("Cargo.toml").exists() {
        return files::bytes(&build(path)?, limit);
    }
    let mut found = files::tree(path, limit)?.into_files();
    if found.len() > 1 {
        found.retain(|name, _| is_module(Path::new(name)));
    }
    let only = found.pop_first().filter(|_| found.is_empty());
    only.map(|(_, wasm)| wasm).with_context(|| format!("{} must hold exactly one .wasm file", path.display()))
}

/// Packages for the examples are the folders and archives in `packages`.
pub fn test_plugin(context: &Context, path: &Path) -> Result<()> {
    let (config, folder) = (&context.config, if path.is_dir() { path } else { path.parent().unwrap_or(path) });
    let (wasm, mut catalog) = (module(path, config.limits.plugin.0)?, Catalog::default());
    catalog.add_plugin(&config.local_sandbox()?, &wasm)?;
    for entry in fs::read_dir(folder.join("packages")).into_iter().flatten() {
        let path = entry?.path();
        if !path.file_name().and_then(|name| name.to_str()).is_some_and(answerd_document::archive::is_clutter) {
            catalog
                .add_package(files::package(files::tree(&path, config.limits.package.0)?).into(), None)
                .with_context(|| path.display().to_string())?;
        }
    }
    let examples =
        serde_path_to_error::deserialize::<_, Vec<Example>>(files::json(&folder.join(EXAMPLES))?).context(EXAMPLES)?;
    let own = catalog.packages.iter().flat_map(|package| &package.info.examples);
    report(
        context,
        &examples.iter().chain(own).map(|example| catalog.test(example, &config.limits, true)).collect::<Vec<_>>(),
        true,
    )
}

pub fn test_package(context: &Context, path: &Path, extras: &Extras) -> Result<()> {
    let (limits, mut catalog) = (&context.config.limits, extras.catalog(&context.config)?);
    let package = catalog.add_package(files::package(files::tree(path, limits.package.0)?).into(), None)?;
    package.loaded.as_ref().map_err(|problem| anyhow!("{} is not ready: {problem}", package.reference()))?;
    report(
        context,
        &package.info.examples.iter().map(|example| catalog.test(example, limits, false)).collect::<Vec<_>>(),
        false,
    )
}

/// With `each`, those that pass get a line too. No examples at all is a failure, since nothing was tested.
fn report(context: &Context, tested: &[Tested], each: bool) -> Result<()> {
    ensure!(!tested.is_empty(), "it loads, and has no examples to run");
    let failed = tested.iter().filter(|it| it.problem.is_some()).count();
    context.out.print(&json!({"passed": tested.len() - failed, "failed": failed, "examples": tested}), |out| {
        for Tested { name, at, problem, fuel, memory } in tested {
            match problem {
                Some(problem) => {
                    _ = out.marked(
                        BAD,
                        "FAILED",
                        format_args!(
                            "{}{name}: {problem}",
                            at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default()
                        ),
                    )
                }
                None if each && *fuel == 0 => {
                    _ = out.marked(GOOD, "ok    ", format_args!("{name} (refused, as expected)"))
                }
                None if each => {
                    _ = out.marked(
                        GOOD,
                        "ok    ",
                        format_args!("{name} ({fuel} fuel, {} of memory)", ByteSize(*memory as u64)),
                    )
                }
                None => {}
            }
        }
        out.line(format_args!("{} passed, {failed} failed", tested.len() - failed));
    })?;
    if failed == 0 { Ok(()) } else { Err(Reported.into()) }
}

fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "wasm")
}
