//! A module that could give two answers, or that is no plugin, is refused before it runs.

use answerd_sandbox::{Limits, PluginError, Sandbox};

use crate::support::*;

fn refusal_of(wasm: &[u8]) -> PluginError {
    sandbox(Limits::default()).plugin(wasm).err().expect("it was accepted")
}

fn with_fields(fields: &str) -> Vec<u8> {
    Text { fields, load: "", run: "(i32.const 0)" }.wasm()
}

#[test]
fn no_import_is_offered_beyond_the_abis() {
    for import in [r#""wasi_snapshot_preview1" "random_get""#, r#""answerd" "clock""#, r#""env" "output""#] {
        assert!(
            matches!(refusal_of(&with_fields(&format!("(import {import} (func))"))), PluginError::Import(_)),
            "{import}"
        );
    }
    let mistyped = with_fields(r#"(import "answerd" "input" (func (param i64)))"#);
    assert!(matches!(refusal_of(&mistyped), PluginError::ImportType(..)));
}

#[test]
fn what_processors_or_browsers_differ_on_is_not_valid() {
    let vector = "(v128.const i32x4 0 0 0 0)";
    for fields in [
        format!("(func (drop (f32x4.relaxed_min {vector} {vector})))"),
        "(func (drop (i32.atomic.load (i32.const 0))))".to_owned(),
        "(memory 1)".to_owned(),
    ] {
        assert!(matches!(refusal_of(&with_fields(&fields)), PluginError::Invalid(_)), "{fields}");
        let baseline = Sandbox::baseline(Limits::default(), None).unwrap();
        assert!(baseline.plugin(&with_fields(&fields)).is_err(), "{fields}");
    }
}

#[test]
fn what_is_no_plugin_is_named_for_what_it_is() {
    assert!(matches!(refusal_of(b"#!/bin/sh"), PluginError::NotWasm));
    assert!(matches!(refusal_of(&wat::parse_str("(component)").unwrap()), PluginError::Component));
    assert!(matches!(refusal_of(&wat::parse_str("(module)").unwrap()), PluginError::MissingExport(_)));
}

#[test]
fn a_module_over_the_limit_is_refused() {
    let wasm = with_fields("");
    assert!(sandbox(Limits { module: wasm.len(), ..Limits::default() }).plugin(&wasm).is_ok());
    let refusal = sandbox(Limits { module: wasm.len() - 1, ..Limits::default() }).plugin(&wasm).err();
    assert!(matches!(refusal, Some(PluginError::TooLarge(_))));
}
