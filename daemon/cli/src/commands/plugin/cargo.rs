//! Compiling a Rust project, with a fixed name for each folder that differs between machines.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Message, MetadataCommand};

use super::build::{Compiled, is_module, output_of};
use crate::output::quoted;

const TARGET: &str = "wasm32-unknown-unknown";
const HINT: &str = "install Rust from rustup.rs";
/// What the `cc` crate adds to a C compiler's flags. It also reads the same name with dashes, and `CFLAGS`.
const C_FLAGS: [&str; 2] = ["CFLAGS_wasm32_unknown_unknown", "CXXFLAGS_wasm32_unknown_unknown"];

pub fn compile(project: &Path) -> Result<Compiled> {
    if !Path::new(&rustc(project, &["--print", "target-libdir", "--target", TARGET])?).exists() {
        bail!("this Rust cannot build for {TARGET}. Install the target with: rustup target add {TARGET}");
    }
    let names = fixed_names(project)?;
    let mapped = |flag: &'static str| names.iter().map(move |(from, to)| format!("{flag}={}={to}", from.display()));

    let own_flags = cargo_config2::Config::load_with_cwd(project)?.rustflags(TARGET)?;
    let mut flags = own_flags.map(|own| own.flags).unwrap_or_default();
    flags.extend(mapped("--remap-path-prefix"));
    // Only the SDK may use the unstable means by which it captures `println!`.
    flags.push("--cfg=answerd_print".to_owned());
    let mut cargo = Command::new("cargo");
    cargo.current_dir(project).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    cargo.env("RUSTC_BOOTSTRAP", "answerd_plugin");

    let c_flags: Vec<_> = mapped("-ffile-prefix-map").map(quoted).collect();
    for variable in C_FLAGS {
        cargo.env(variable, format!("{} {}", env::var(variable).unwrap_or_default(), c_flags.join(" ")));
    }
    cargo.env("CC_SHELL_ESCAPED_FLAGS", "1");

    cargo.args(["rustc", "--lib", "--crate-type=cdylib", "--release", "--target", TARGET]);
    let messages = output_of(cargo.arg("--message-format=json-render-diagnostics"), HINT)?;
    let mut built = None;
    for message in Message::parse_stream(messages.as_bytes()) {
        if let Message::CompilerArtifact(artifact) = message? {
            built = artifact.filenames.into_iter().find(|file| is_module(file.as_ref())).or(built);
        }
    }
    let built = built.context("the build made no .wasm file")?;
    Ok(Compiled { file_name: built.file_name().unwrap_or_default().to_owned(), wasm: fs::read(&built)? })
}

/// Panic messages and C's assertions embed source paths. Where several of these fit a path, each gives the same name.
fn fixed_names(project: &Path) -> Result<Vec<(PathBuf, String)>> {
    let version = rustc(project, &["-vV"])?;
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: ")).unwrap_or_default();
    let standard_library = Path::new(&rustc(project, &["--print", "sysroot"])?).join("lib/rustlib/src/rust");
    let mut names = vec![(project.to_owned(), "/plugin".to_owned()), (standard_library, format!("/rustc/{commit}"))];

    let mut command = MetadataCommand::new();
    command.cargo_path("cargo").current_dir(project).other_options([format!("--filter-platform={TARGET}")]);
    let metadata = command.exec()?;
    names.push((metadata.target_directory.into(), "/plugin/target".to_owned()));
    for package in metadata.packages {
        if let Some(folder) = package.manifest_path.parent()
            && !folder.starts_with(project)
        {
            names.push((folder.into(), format!("/crates/{}-{}", package.name, package.version)));
        }
    }
    Ok(names)
}

/// Asks in the project's folder, which may pin a toolchain.
fn rustc(project: &Path, arguments: &[&str]) -> Result<String> {
    output_of(Command::new("rustc").args(arguments).current_dir(project), HINT)
}
