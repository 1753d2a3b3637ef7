//! What a plugin's author is shown beside a reply. None of it is in a result or a hash.

use std::collections::HashMap;

use wasmparser::{KnownCustom, Name, Parser, Payload};
use wasmtime::WasmBacktrace;

/// The most bytes that are kept of what one step prints.
const MOST_PRINTED: usize = 64 << 10;
const MOST_FRAMES: usize = 12;
/// How the functions of a language's runtime and of our SDKs start.
const NOT_THE_AUTHORS: [&str; 8] =
    ["core::", "std::", "alloc::", "answerd_", "__rust", "rust_", "runtime.", "wasm_pc_"];

pub type Listener = fn(Aside);

pub enum Aside<'a> {
    Printed(&'a str),
    /// The functions that were under way when a step stopped, innermost first.
    Frames(&'a [String]),
}

/// Whatever a step passed to `output` before its reply.
#[derive(Default)]
pub struct Printed(Vec<u8>);

/// The names of a module's functions, by index. A stripped module has none.
#[derive(Default)]
pub struct Names(HashMap<u32, String>);

impl Printed {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.extend(&bytes[..bytes.len().min(MOST_PRINTED - self.0.len())]);
    }

    pub fn tell(self, listener: Listener) {
        if !self.0.is_empty() {
            listener(Aside::Printed(&String::from_utf8_lossy(&self.0)));
        }
    }
}

impl Names {
    /// Nothing validates a name section, so what cannot be read is passed over.
    pub fn of(wasm: &[u8]) -> Self {
        let mut names = HashMap::new();
        for payload in Parser::new(0).parse_all(wasm).map_while(Result::ok) {
            let Payload::CustomSection(section) = payload else { continue };
            let KnownCustom::Name(parts) = section.as_known() else { continue };
            for part in parts.into_iter().map_while(Result::ok) {
                if let Name::Function(functions) = part {
                    names.extend(functions.into_iter().map_while(Result::ok).map(|it| (it.index, it.name.to_owned())));
                }
            }
        }
        Self(names)
    }

    /// `module` is the one that has these names.
    pub fn tell_frames(&self, error: &wasmtime::Error, module: &wasmtime::Module, listener: Listener) {
        let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
        let own = frames.iter().filter(|frame| wasmtime::Module::same(frame.module(), module));
        let named = own.filter_map(|frame| self.0.get(&frame.func_index()));
        let readable = named.map(|name| format!("{:#}", rustc_demangle::demangle(name)));

        let is_the_authors = |name: &String| {
            let is_the_sdks =
                name.contains("answerd_plugin::") || name.contains("/answerd.") || name.contains("_answerd.");
            !is_the_sdks && !NOT_THE_AUTHORS.iter().any(|start| name.trim_start_matches(['<', '&']).starts_with(start))
        };
        let mut shown: Vec<_> = readable.filter(is_the_authors).collect();
        shown.dedup();
        if !shown.is_empty() {
            listener(Aside::Frames(&shown[..shown.len().min(MOST_FRAMES)]));
        }
    }
}
