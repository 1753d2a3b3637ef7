//! Runs one request again and again, each time in a fresh instance, and prints what that costs as JSON.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use answerd_sandbox::{Cancel, Limits, Loading, Outcome, PackageFiles, Program, Run, Sandbox};
use anyhow::{Result, bail};
use clap::Parser;
use serde_json::{Value, json};

/// The daemon's, so that the two can be compared.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    /// A plugin, as wasm or as text
    plugin: PathBuf,
    producer: String,
    /// A JSON file
    request: PathBuf,
    /// A package's folder. Repeat it for each package that the first depends on
    #[arg(long)]
    package: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    threads: usize,
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
    /// Where compiled code is kept
    #[arg(long, env = "ANSWERD_CACHE_DIR")]
    cache: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let program = load(&arguments)?;
    let request: Value = serde_json::from_slice(&fs::read(&arguments.request)?)?;
    let run = || compute(&program, &arguments.producer, &request);
    let first = run()?;

    let started = Instant::now();
    let until = started + Duration::from_secs_f64(arguments.seconds);
    let timed: Result<Vec<Vec<Duration>>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..arguments.threads).map(|_| scope.spawn(|| repeat(&run, until))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a run does not panic")).collect()
    });
    let elapsed = started.elapsed();

    let mut times = timed?.concat();
    times.sort();
    let figures = json!({
        "runsPerSecond": times.len() as f64 / elapsed.as_secs_f64(),
        "medianSeconds": times[times.len() / 2].as_secs_f64(),
        "fuel": first.fuel,
        "memory": first.memory,
    });
    println!("{figures}");
    Ok(())
}

fn load(arguments: &Arguments) -> Result<Program> {
    let sandbox = Sandbox::new(Limits::default(), arguments.threads, arguments.cache.clone())?;
    let plugin = sandbox.plugin(&wat::parse_file(&arguments.plugin)?)?;
    if arguments.package.is_empty() {
        return Ok(plugin.bare());
    }
    let packages = arguments.package.iter().map(|folder| read_package(folder)).collect::<Result<Vec<_>>>()?;
    match plugin.load(&packages.iter().collect::<Vec<_>>())? {
        Loading::Ready(_, program) => Ok(program),
        _ => bail!("the package is not for this plugin, or it needs another"),
    }
}

fn read_package(folder: &Path) -> Result<PackageFiles> {
    let mut files = PackageFiles::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
            files.insert(name, fs::read(entry.path())?.into());
        }
    }
    Ok(files)
}

fn compute(program: &Program, producer: &str, request: &Value) -> Result<Run> {
    let run = program.run(producer, request, &Cancel::default());
    if !matches!(&run.outcome, Outcome::Answered(response) if response.answer["evaluationStatus"] == "COMPUTED") {
        bail!("the run did not compute: {:?}", run.outcome);
    }
    Ok(run)
}

/// Times at least one run.
fn repeat(run: &impl Fn() -> Result<Run>, until: Instant) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    while times.is_empty() || Instant::now() < until {
        let before = Instant::now();
        run()?;
        times.push(before.elapsed());
    }
    Ok(times)
}
