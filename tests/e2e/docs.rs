//! Runs the examples in the README and under `docs/`.
//!
//! A fenced block marked `file=NAME` is written to that file. Blocks marked `sh run` are run in order by one shell, in
//! an empty folder, beside a fresh daemon. Each line of a following `text expect` block must be in that block's output.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// It builds plugins, so it needs the wasm target.
const PLUGIN_GUIDE: &str = "plugins.md";

#[test]
fn every_page_runs_as_written() {
    let pages = std::fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md") && !page.ends_with(PLUGIN_GUIDE));
    assert!(pages.chain([checkout().join("README.md")]).map(|page| follow(&page)).sum::<usize>() > 20);
}

#[test]
#[ignore = "needs the wasm target"]
fn the_plugin_tutorial_runs_as_written() {
    assert!(follow(&checkout().join("docs").join(PLUGIN_GUIDE)) > 2);
}

/// Gives how many blocks it ran.
fn follow(page: &Path) -> usize {
    const MARK: &str = "--- next block ---\n";
    let (mut script, mut expected) = (String::from("exec 2>&1\n"), Vec::<&str>::new());
    let markdown = std::fs::read_to_string(page).unwrap();
    for (info, body) in markdown.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some((_, name)) = info.split_once(" file=") {
            script += &format!("mkdir -p \"$(dirname {name})\"\ncat > {name} <<'END_OF_FILE'\n{body}\nEND_OF_FILE\n");
        } else if info == "sh run" {
            script += &format!("printf -- '{MARK}'\n{body}\n");
            expected.push("");
        } else if info == "text expect" {
            *expected.last_mut().unwrap() = body;
        }
    }
    if expected.is_empty() {
        return 0;
    }
    let daemon = Daemon::start();
    let (binary, folder) = (Path::new(env!("CARGO_BIN_EXE_answerd")), daemon.file("reader"));
    std::fs::create_dir(&folder).unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-eu", &daemon.write("page.sh", script)]).current_dir(folder).env("ANSWERD_CACHE_DIR", cache());
    shell.env("PATH", format!("{}:{}", path(binary.parent().unwrap()), crate::authoring::guest_path()));
    let ran = run(
        shell
            .env("LAW_ANSWERS_URL", &daemon.url)
            .env("LAW_ANSWERS_TOKEN", &daemon.token)
            .envs(crate::authoring::guest_settings()),
        "",
    );
    assert_eq!(ran.code, 0, "{}: {}", page.display(), ran.out.rsplit(MARK).next().unwrap());
    for (lines, output) in expected.iter().zip(ran.out.split(MARK).skip(1)) {
        lines
            .lines()
            .for_each(|line| assert!(output.contains(line.trim()), "{}: no {line:?} in\n{output}", page.display()));
    }
    expected.len()
}
