//! The style sheet and the browser verifier, joined from `daemon/web`.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde_json::json;

use crate::bundled;

pub const STYLE: &str = include_str!("../../web/style.css");

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/page");
static WORKER: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/worker");

/// The worker's source travels inside it, so that the same script also works from a single file.
pub static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let bundled: Vec<_> = bundled::IDENTITIES.iter().map(|(name, hash)| json!({"name": name, "hash": hash})).collect();
    format!(
        "\"use strict\";\nconst WORKER_SOURCE = {};\nconst BUNDLED = {};\n{}",
        json!(joined(&WORKER)),
        json!(bundled),
        joined(&PAGE)
    )
});

fn joined(folder: &Dir) -> String {
    let mut scripts: Vec<_> =
        folder.files().filter(|file| file.path().extension().is_some_and(|it| it == "js")).collect();
    scripts.sort_by_key(|file| file.path());
    scripts.iter().filter_map(|file| file.contents_utf8()).collect::<Vec<_>>().join("\n")
}
