//! Building a project, so that the same source, lock file and compiler give the same bytes in any folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::cargo;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Language {
    Rust,
    Js,
    Go,
}

/// A module as its compiler left it.
pub struct Compiled {
    pub file_name: String,
    pub wasm: Vec<u8>,
}

impl Language {
    /// That of the project in this folder. One with a module beside its `package.json` is a plugin as npm ships it.
    pub fn of(folder: &Path) -> Option<Self> {
        let has = |file: &str| folder.join(file).exists();
        let has_module = || folder.read_dir().into_iter().flatten().flatten().any(|it| is_module(&it.path()));
        if has("Cargo.toml") {
            Some(Self::Rust)
        } else if has("go.mod") {
            Some(Self::Go)
        } else {
            (has("package.json") && !has_module()).then_some(Self::Js)
        }
    }
}

pub fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "wasm")
}

/// Gives the module, which it puts into the project's folder. Given a module, it only links that.
pub fn build(path: &Path) -> Result<PathBuf> {
    let in_project = |compile: fn(&Path) -> Result<Compiled>| -> Result<_> {
        let project = path.canonicalize()?;
        let Compiled { file_name, wasm } = compile(&project)?;
        Ok((project.join(file_name), wasm))
    };
    let (module, wasm) = match Language::of(path) {
        Some(Language::Rust) => in_project(cargo::compile)?,
        Some(Language::Go) => in_project(compile_go)?,
        Some(Language::Js) => bail!("JavaScript needs no build; `answerd plugin test` and `add` take its folder"),
        None if is_module(path) => {
            let wasm = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            (path.with_extension("linked.wasm"), wasm)
        }
        None => bail!("{} has no Cargo.toml or go.mod; `answerd plugin new NAME` writes a project", path.display()),
    };
    fs::write(&module, answerd_link::link(&wasm)?)?;
    Ok(module)
}

/// `hint` says how to get the program.
pub fn output_of(command: &mut Command, hint: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}; {hint}"))?;
    ensure!(output.status.success(), "{program} failed");
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn compile_go(project: &Path) -> Result<Compiled> {
    let go = |arguments: &[&str]| {
        let mut command = Command::new("go");
        command.current_dir(project).env("GOOS", "wasip1").env("GOARCH", "wasm").env("CGO_ENABLED", "0");
        output_of(command.args(arguments), "install Go 1.24 or later from go.dev")
    };
    let import_path = go(&["list", "."])?;
    let file_name = format!("{}.wasm", import_path.rsplit('/').next().unwrap_or_default());

    let folder = tempfile::tempdir()?;
    let module = folder.path().join(&file_name);
    let output = module.to_str().context("the temporary folder's name is not UTF-8")?;
    go(&["build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-buildid=", "-o", output, "."])?;
    Ok(Compiled { file_name, wasm: fs::read(module)? })
}
