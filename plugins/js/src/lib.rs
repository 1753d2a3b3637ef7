//! The plugin `answerd.js`: runs a package's ES modules, and Publicodes models, on QuickJS.
//!
//! This crate reads the package and speaks the ABI. The scripts in `runtime/` stand between it and the package's code.

mod engine;
mod functions;
mod npm;
mod package;
mod publicodes;

use functions::js_run;
use package::Script;
use publicodes::publicodes_evaluate;

answerd_plugin::plugin!(name = "answerd.js"; package = Script; js_run, publicodes_evaluate);

/// QuickJS seeds itself from this. Scripts never see it, since the runtime replaces `Date` and `Math.random`.
#[unsafe(no_mangle)]
extern "C" fn __rquickjs_host_now_us() -> f64 {
    0.0
}
