//! A run is a pure function of plugin, packages and request.

use answerd_document::json::Canonical;
use answerd_sandbox::{Cancel, Limits, Loading, Outcome, PackageFiles, Sandbox};
use serde_json::json;

use crate::support::*;

/// Each adds one to a counter, and leaves the counter on the stack.
const COUNT_IN_GLOBAL: &str = "(global.set $count (i32.add (global.get $count) (i32.const 1))) (global.get $count)";
const COUNT_IN_MEMORY: &str =
    "(i32.store (i32.const 9000) (i32.add (i32.load (i32.const 9000)) (i32.const 1))) (i32.load (i32.const 9000))";
const COUNT_IN_PAGES: &str = "(memory.grow (i32.const 1))";
const COUNT_IN_TABLE: &str = "(table.grow (ref.null func) (i32.const 1))";

const COUNTERS: [(&str, &str); 4] = [
    ("(global $count (mut i32) (i32.const 0))", COUNT_IN_GLOBAL),
    ("", COUNT_IN_MEMORY),
    ("", COUNT_IN_PAGES),
    ("(table 1 funcref)", COUNT_IN_TABLE),
];

#[test]
fn nothing_that_a_run_changes_reaches_the_next() {
    for (fields, run) in COUNTERS {
        let program = Text { fields, load: "", run }.program(Limits::default());
        assert_eq!([(); 3].map(|()| digit_of(&program)), [Ok(1), Ok(1), Ok(1)], "{run}");
    }
}

#[test]
fn all_that_loading_changes_reaches_every_run() {
    for (fields, run) in COUNTERS {
        let wasm = Text { fields, load: &format!("{run} drop"), run }.wasm();
        for sandbox in [sandbox(Limits::default()), Sandbox::baseline(Limits::default(), None).unwrap()] {
            let loading = sandbox.plugin(&wasm).unwrap().load(&[&PackageFiles::new()]);
            let Ok(Loading::Ready(_, program)) = loading else { panic!("it did not load") };
            assert_eq!([(); 3].map(|()| digit_of(&program)), [Ok(2), Ok(2), Ok(2)], "{run}");
        }
    }
}

#[test]
fn a_nan_has_the_same_bits_on_every_processor() {
    // Left alone, x86 sets the sign of 0/0 and ARM does not. The zero is loaded, so that no compiler folds it.
    let zero = "(f32.load (i32.const 9000))";
    let run = format!("(i32.eq (i32.reinterpret_f32 (f32.div {zero} {zero})) (i32.const 0x7fc00000))");
    assert_eq!(digit_of(&running(&run).program(Limits::default())), Ok(1));
}

#[test]
fn the_baseline_compiler_gives_a_nan_the_same_bits() {
    let zero = "(f32.load (i32.const 9000))";
    let run = format!("(i32.eq (i32.reinterpret_f32 (f32.div {zero} {zero})) (i32.const 0x7fc00000))");
    let plugin = Sandbox::baseline(Limits::default(), None).unwrap().plugin(&running(&run).wasm()).unwrap();
    assert_eq!(digit_of(&plugin.bare()), Ok(1));
}

#[test]
fn only_a_warm_run_starts_after_a_warm_up_and_only_after_its_own() {
    let warm_up = json!({"producer": "digit", "keep": ["date"], "request": {}}).to_string();
    let fields = format!(r#"(@custom "answerd.warm" {warm_up:?})"#);
    let program = Text { fields: &fields, load: "", run: COUNT_IN_MEMORY }.program(Limits::default());
    let runs_so_far = |date: u8, facts: u8| {
        let request = Canonical::of(&json!({"date": date, "facts": facts}));
        let run = program.run_warm("digit", &request, &Cancel::default());
        let Outcome::Answered(response) = run.outcome else { panic!("{run:?}") };
        response.result.as_u64().unwrap()
    };

    assert_eq!([1, 2, 3, 4, 5].map(|facts| runs_so_far(1, facts)), [1, 1, 2, 2, 2]);
    assert_eq!(runs_so_far(2, 1), 1);
    assert_eq!(digit_of(&program), Ok(1));

    for date in [3, 3, 3, 4, 4, 4] {
        runs_so_far(date, 1);
    }
    assert_eq!([4, 3, 1].map(|date| runs_so_far(date, 1)), [2, 2, 1], "only two are kept");
}
