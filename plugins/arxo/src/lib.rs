//! The `arxo` plugin: answers from Arxo canons, through their makers' unmodified engine.
//!
//! The engine and the canons are packages that the operator adds. The engine runs as a library in this plugin's own
//! sandbox. Its document, without its own `resultHash`, is our result, so the two hashes are equal.

mod argue;
mod ask;
mod canon;
mod engine;
mod envelope;
mod evaluation;
mod forms;
mod needs;
mod package;
mod reference;
mod views;
mod words;

use argue::law_argue;
use ask::law_ask;
use package::Arxo;
use reference::{law_rules, law_sources};

answerd_plugin::plugin!(package = Arxo; law_ask, law_argue, law_rules, law_sources);

/// Most of a first ask is the engine's preparing the canon for the date of law, which a host may then keep.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
#[unsafe(link_section = "answerd.warm")]
#[used]
static WARM_UP: [u8; 84] = *br#"{"producer":"law_ask","keep":["package","legalTime"],"request":{"kind":"positions"}}"#;
