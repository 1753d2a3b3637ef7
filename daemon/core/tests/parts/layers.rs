//! The modules form no cycle: each uses only those in the groups above its own in `lib.rs`.

use std::fs;
use std::path::Path;

#[test]
fn a_module_uses_only_those_in_the_groups_above_its_own() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let mut above = Vec::new();
    let mut uses_checked = 0;

    for group in root.split("\n\n") {
        let modules: Vec<_> = group.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')).collect();
        for module in &modules {
            for used in modules_named_in(&source, module) {
                assert!(above.contains(&&*used), "{module} uses {used}, which is not above it");
                uses_checked += 1;
            }
        }
        above.extend(modules);
    }
    assert!(uses_checked > 50, "the sources were not found");
}

/// What follows `crate::` in a module's code.
fn modules_named_in(source: &Path, module: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(source).into_iter().map(Result::unwrap);
    let is_its_own = |path: &Path| path.starts_with(source.join(module)) || path == source.join(format!("{module}.rs"));

    let mut named = Vec::new();
    for file in entries.filter(|entry| entry.file_type().is_file() && is_its_own(entry.path())) {
        for line in fs::read_to_string(file.path()).unwrap().lines().filter(|line| !line.trim().starts_with("//")) {
            let paths = line.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
                Some(group) => group.split(", ").collect(),
                None => vec![path],
            });
            named.extend(paths.map(|path| path.chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect()));
        }
    }
    named
}
