//! A module with stubs linked into it runs as any other, and no stub invents a value.

use answerd_link::{LinkError, link};
use answerd_sandbox::{Limits, Stop};

use crate::support::*;

fn linked_digit(fields: &str, run: &str) -> Result<u64, Stop> {
    let wasm = Text { fields, load: "", run }.wasm();
    digit_of(&sandbox(Limits::default()).plugin(&link(&wasm).unwrap()).unwrap().bare())
}

fn wasi(name: &str, parameters: &str) -> String {
    format!(r#"(import "wasi_snapshot_preview1" "{name}" (func $it (param {parameters}) (result i32)))"#)
}

#[test]
fn a_module_that_needs_no_stub_keeps_its_bytes() {
    let wasm = running("(i32.const 1)").wasm();
    assert_eq!(link(&wasm).unwrap(), wasm);
}

#[test]
fn a_stub_that_would_invent_a_value_fails_with_its_name() {
    let bindgen = r#"(import "__wbindgen_placeholder__" "__wbg_now_a59dd7a1" (func $it (result i32)))"#.to_owned();
    let calls = [
        (wasi("clock_time_get", "i32 i64 i32"), "(i32.const 0) (i64.const 0) (i32.const 9000)", "clock_time_get"),
        (wasi("random_get", "i32 i32"), "(i32.const 9000) (i32.const 8)", "random_get"),
        (bindgen, "", "now"),
    ];
    for (import, arguments, name) in calls {
        assert_eq!(linked_digit(&import, "(i32.const 3)"), Ok(3));
        let outcome = linked_digit(&import, &format!("(call $it {arguments})"));
        assert!(matches!(&outcome, Err(Stop::Fault(why)) if why.contains(&format!("called {name}:"))), "{outcome:?}");
    }
}

#[test]
fn there_is_no_environment_and_no_file() {
    let count = "(i32.store (i32.const 9000) (i32.const 5))
        (drop (call $it (i32.const 9000) (i32.const 9004))) (i32.load (i32.const 9000))";
    assert_eq!(linked_digit(&wasi("environ_sizes_get", "i32 i32"), count), Ok(0));
    let bad_descriptor = 8;
    assert_eq!(
        linked_digit(&wasi("fd_prestat_get", "i32 i32"), "(call $it (i32.const 3) (i32.const 0))"),
        Ok(bad_descriptor)
    );
}

#[test]
fn what_is_printed_counts_as_written_and_is_no_reply() {
    let run = "(i32.store (i32.const 9004) (i32.const 2)) (i32.store (i32.const 9012) (i32.const 5))
        (drop (call $it (i32.const 1) (i32.const 9000) (i32.const 2) (i32.const 9100))) (i32.load (i32.const 9100))";
    assert_eq!(linked_digit(&wasi("fd_write", "i32 i32 i32 i32"), run), Ok(7));
}

#[test]
fn initialising_comes_first_and_a_module_can_bring_its_own_stub() {
    let fields = r#"(import "__wbindgen_placeholder__" "__wbg_zone_0123" (func $zone (result i32)))
        (global $value (mut i32) (i32.const 0)) (table funcref (elem $zone))
        (func (export "_initialize") (global.set $value (i32.const 2)))
        (func (export "answerd_stub_zone") (result i32) (global.get $value))"#;
    assert_eq!(linked_digit(fields, "(i32.add (call $zone) (call_indirect (result i32) (i32.const 0)))"), Ok(4));
}

#[test]
fn a_symbol_that_the_build_left_undefined_is_named() {
    let wasm = Text { fields: r#"(import "env" "malloc" (func))"#, load: "", run: "(i32.const 0)" }.wasm();
    assert!(matches!(link(&wasm), Err(LinkError::Undefined(name)) if name == "env::malloc"));
}
