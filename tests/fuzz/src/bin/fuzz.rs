//! libFuzzer's entry.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(answerd_fuzz::outcome(input)));
