//! Compiled code is machine code, so only a sound entry that nobody else could write is ever run.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use answerd_sandbox::{Limits, Sandbox};

use crate::support::*;

/// Runs a plugin that gives `digit`, in a new sandbox on this cache.
#[track_caller]
fn assert_runs(cache: &Path, digit: u64) {
    let sandbox = Sandbox::new(Limits::default(), 1, Some(cache.into())).unwrap();
    let plugin = sandbox.plugin(&running(&format!("(i32.const {digit})")).wasm()).unwrap();
    assert_eq!(digit_of(&plugin.bare()), Ok(digit));
}

/// Fills an empty cache with one plugin, and gives its entry.
fn entry_in(cache: &Path, digit: u64) -> PathBuf {
    assert_runs(cache, digit);
    fs::read_dir(cache).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn a_sound_entry_is_used_and_not_written_again() {
    let cache = tempfile::tempdir().unwrap();
    let entry = entry_in(cache.path(), 1);
    let inode = entry.metadata().unwrap().ino();

    assert_runs(cache.path(), 1);
    assert_eq!(entry.metadata().unwrap().ino(), inode);
}

#[test]
fn a_damaged_or_misplaced_entry_is_only_a_miss() {
    let [cache, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let entry = entry_in(cache.path(), 1);
    let sound = fs::read(&entry).unwrap();
    let misplaced = fs::read(entry_in(other.path(), 2)).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;

    for bytes in [flipped, sound[..sound.len() / 2].to_vec(), Vec::new(), misplaced] {
        fs::write(&entry, bytes).unwrap();
        assert_runs(cache.path(), 1);
        assert_eq!(fs::read(&entry).unwrap(), sound);
    }
}

#[test]
fn an_entry_that_others_can_write_is_replaced() {
    let cache = tempfile::tempdir().unwrap();
    let entry = entry_in(cache.path(), 1);
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();

    assert_runs(cache.path(), 1);
    assert_eq!(entry.metadata().unwrap().mode() & 0o077, 0);
}

#[test]
fn a_deferred_plugin_is_compiled_on_its_first_run_and_not_before() {
    let wasm = running("(i32.const 4)").wasm().leak();
    let compiled = sandbox(Limits::default()).plugin(wasm).unwrap();
    let described = answerd_sandbox::Described { hash: compiled.digest(), manifest: compiled.manifest().clone() };

    let cache = tempfile::tempdir().unwrap();
    let is_empty = || cache.path().read_dir().unwrap().next().is_none();
    let plugin = Sandbox::new(Limits::default(), 1, Some(cache.path().into())).unwrap().deferred(wasm, described);
    let program = plugin.bare();
    assert_eq!(plugin.pin(), compiled.pin());
    assert!(is_empty());
    assert_eq!(digit_of(&program), Ok(4));
    assert!(!is_empty());
}
