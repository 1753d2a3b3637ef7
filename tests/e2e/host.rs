//! A machine that is short of memory gives no answer and no verdict. The limits that are used here are Linux's.
#![cfg(target_os = "linux")]

use std::process::Command;

use rustix::process::{Resource, Rlimit, prlimit};

use crate::support::probe::{Probe, does};
use crate::support::*;

#[test]
fn a_plugin_never_sees_that_the_machine_has_no_memory_to_give() {
    let daemon = Daemon::start();
    Probe::default().add(&daemon, &[]).ok();
    let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.pid().as_raw_nonzero())).unwrap();
    let data = status.lines().find_map(|line| line.strip_prefix("VmData:")).unwrap();
    let kibibytes: u64 = data.trim().trim_end_matches(" kB").parse().unwrap();
    let limit_data = |current| prlimit(Some(daemon.pid()), Resource::Data, Rlimit { current, maximum: None }).unwrap();

    // The plugin asks for 188 MiB, and answers whether or not it gets them.
    limit_data(Some((kibibytes << 10) + (100 << 20)));
    let error = daemon.call("probe", &does('a')).refused(503, "OVERLOADED");
    assert!(text(&error["message"]).contains("lack of memory"));

    limit_data(None);
    assert_eq!(daemon.tool("probe", &does('a'))["answer"]["evaluationStatus"], "COMPUTED");
}

#[test]
fn verifying_with_too_little_memory_accuses_nobody() {
    let corpus = checkout().join("tests/bundles");
    // The first limit leaves no room for a sandbox, and the second none for the 256 MiB that the plugin asks for.
    for limit in ["-v 4000000", "-d 300000"] {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh", env!("CARGO_BIN_EXE_answerd"), "verify"]);
        shell.args(["cases/memory-up-to-the-limit/bundle.zip", "--trust", "keys.json"]);
        let ran = run(shell.current_dir(&corpus).env("ANSWERD_CACHE_DIR", cache()), "");
        ran.says(3, "This device could not run calculation");
        ran.says(3, "intact       ok");
    }
}
