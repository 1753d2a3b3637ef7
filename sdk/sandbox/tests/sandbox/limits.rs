//! Each limit stops a run and says which it was. A plugin never sees one.

use std::time::Duration;

use answerd_sandbox::{Cancel, Limits, Loading, PackageFiles, Sandbox, Stop};

use crate::support::*;

fn endless_fuel() -> Limits {
    Limits { fuel: 1 << 60, ..Limits::default() }
}

#[track_caller]
fn assert_limit(outcome: Result<u64, Stop>, named: &str) {
    assert!(matches!(&outcome, Err(Stop::Limit(message)) if message.contains(named)), "{outcome:?}");
}

#[test]
fn a_loop_runs_out_of_fuel() {
    assert_limit(digit_of(&running(ENDLESS).program(Limits { fuel: 1_000_000, ..Limits::default() })), "fuel");
}

#[test]
fn memory_grows_to_the_limit_and_one_page_more_stops_the_run() {
    let limits = Limits { memory: 4 << 16, ..Limits::default() };
    assert_eq!(digit_of(&running("(memory.grow (i32.const 3))").program(limits)), Ok(1));
    assert_limit(digit_of(&running("(drop (memory.grow (i32.const 4))) (i32.const 0)").program(limits)), "memory");
}

#[test]
fn endless_recursion_runs_out_of_stack() {
    let text = Text { fields: "(func $again (result i32) (call $again))", load: "", run: "(call $again)" };
    assert_limit(digit_of(&text.program(Limits::default())), "stack");
}

#[test]
fn output_over_the_limit_is_refused() {
    let text = running("(call $output (i32.const 0) (i32.const 1001)) (i32.const 0)");
    assert_limit(digit_of(&text.program(Limits { output: 1000, ..Limits::default() })), "output");
}

#[test]
fn a_loop_with_fuel_to_spare_runs_out_of_time() {
    let time = Duration::from_millis(300);
    assert_eq!(digit_of(&running(ENDLESS).program(Limits { time, ..endless_fuel() })), Err(Stop::Timeout(time)));
}

#[test]
fn the_baseline_compilers_loop_runs_out_of_time() {
    let time = Duration::from_millis(300);
    let sandbox = Sandbox::baseline(Limits { time, ..Limits::default() }, None).unwrap();
    assert_eq!(digit_of(&sandbox.plugin(&running(ENDLESS).wasm()).unwrap().bare()), Err(Stop::Timeout(time)));
}

#[test]
fn another_thread_can_cancel_a_run() {
    let program = running(ENDLESS).program(endless_fuel());
    let cancel = Cancel::default();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| digit_unless(&program, &cancel));
        cancel.cancel();
        assert_eq!(run.join().unwrap(), Err(Stop::Cancelled));
    });
}

#[test]
fn a_trap_is_the_plugins_fault_and_no_limit() {
    for run in ["unreachable", "(i32.load (i32.const 65536))", "(i32.div_u (i32.const 1) (i32.load (i32.const 9000)))"]
    {
        assert!(matches!(digit_of(&running(run).program(Limits::default())), Err(Stop::Fault(_))), "{run}");
    }
}

#[test]
fn loading_has_a_budget_of_its_own_which_a_run_does_not_get() {
    let fields = "(func $count (local $left i32) (local.set $left (i32.const 1000000))
        (loop $again (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))";
    let load = |run, load_fuel| {
        let wasm = Text { fields, load: "(call $count)", run }.wasm();
        let plugin = sandbox(Limits { fuel: 100_000, load_fuel, ..Limits::default() }).plugin(&wasm).unwrap();
        match plugin.load(&[&PackageFiles::new()]) {
            Ok(Loading::Ready(_, program)) => Some(digit_of(&program)),
            _ => None,
        }
    };
    assert_eq!(load("(i32.const 7)", 1_000_000), None);
    assert_eq!(load("(i32.const 7)", 100_000_000), Some(Ok(7)));
    assert_limit(load("(call $count) (i32.const 7)", 100_000_000).unwrap(), "fuel");
}
