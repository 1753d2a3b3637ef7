//! The engine's settings, and compiling modules.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use answerd_document::Digest;
use wasmparser::WasmFeatures;
use wasmtime::{Config, Enabled, Engine, Linker, Module, PoolingAllocationConfig, Strategy};

use crate::asides::{Listener, Names};
use crate::cache::Cache;
use crate::session::Host;
use crate::warm::WarmUp;
use crate::{Limits, PluginError, declarations, imports, split};

pub const MAX_LIBRARIES: usize = 2;
pub const MAX_TABLE_ELEMENTS: usize = 100_000;

pub struct Compiler {
    pub engine: Engine,
    pub linker: Linker<Host>,
    pub limits: Limits,
    pub listener: Option<Listener>,
    /// Whether a loaded package is expected to run only once, and so is worth no snapshot.
    pub runs_once: bool,
    cache: Option<Cache>,
    /// Modules in use, so that packages with one library share its code.
    compiled: Mutex<HashMap<Digest, Weak<Code>>>,
}

/// A compiled module, split as [`split`] describes.
pub struct Code {
    pub digest: Digest,
    pub module: Module,
    pub image: Module,
    pub memory: wasm_encoder::MemoryType,
    pub globals: Vec<String>,
    pub can_snapshot: bool,
    pub warm_up: Option<WarmUp>,
    /// Only where there is a listener.
    pub names: Names,
}

impl Compiler {
    pub fn new(
        strategy: Strategy,
        limits: Limits,
        threads: usize,
        cache: Option<PathBuf>,
        listener: Option<Listener>,
    ) -> wasmtime::Result<Self> {
        let mut config = config(limits, threads as u32);
        if strategy == Strategy::Winch {
            config.strategy(strategy).wasm_tail_call(false);
        }
        config.wasm_backtrace_max_frames(listener.and(NonZeroUsize::new(100)));
        let engine = Engine::new(&config)?;
        Ok(Self {
            linker: imports::linker(&engine)?,
            engine,
            limits,
            listener,
            runs_once: strategy == Strategy::Winch,
            cache: cache.map(Cache::new),
            compiled: Mutex::default(),
        })
    }

    /// `allowed` lists the functions that it may import from `answerd`.
    pub fn compile(&self, wasm: &[u8], allowed: &[imports::Offered]) -> Result<Arc<Code>, PluginError> {
        if wasm.len() > self.limits.module {
            return Err(PluginError::TooLarge(self.limits.module));
        }
        declarations::check(wasm, allowed)?;

        let digest = Digest::of(wasm);
        if let Some(code) = self.compiled.lock().expect("not poisoned").get(&digest).and_then(Weak::upgrade) {
            return Ok(code);
        }

        let invalid = |error: wasmtime::Error| PluginError::Invalid(format!("{error:#}"));
        Module::validate(&self.engine, wasm).map_err(invalid)?;
        let parts =
            split::split(wasm).map_err(|error| invalid(error.into()))?.ok_or(PluginError::MissingExport("memory"))?;
        if parts.memory.minimum > (self.limits.memory / split::PAGE) as u64 {
            return Err(PluginError::Invalid(format!(
                "its memory starts above the limit of {} bytes",
                self.limits.memory
            )));
        }

        // The module is valid, so what fails from here on is the machine.
        let host = |error: wasmtime::Error| PluginError::Host(format!("{error:#}"));
        let code = Arc::new(Code {
            digest,
            module: self.cached(&parts.code).map_err(host)?,
            image: Module::new(&self.engine, &parts.image).map_err(host)?,
            memory: parts.memory,
            globals: parts.globals,
            can_snapshot: parts.can_snapshot,
            warm_up: WarmUp::declared_in(wasm),
            names: self.listener.map(|_| Names::of(wasm)).unwrap_or_default(),
        });

        let mut compiled = self.compiled.lock().expect("not poisoned");
        compiled.retain(|_, code| code.strong_count() > 0);
        compiled.insert(digest, Arc::downgrade(&code));
        Ok(code)
    }

    fn cached(&self, wasm: &[u8]) -> wasmtime::Result<Module> {
        match &self.cache {
            Some(cache) => cache.compile(&self.engine, wasm, self.runs_once),
            None => Module::new(&self.engine, wasm),
        }
    }
}

fn config(limits: Limits, threads: u32) -> Config {
    // Spare slots keep several images mapped, so that alternating packages stay fast.
    let memories = (threads + 2) * (1 + MAX_LIBRARIES as u32) * 2;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_memories(memories)
        .total_tables(memories)
        .total_stacks(memories)
        .total_core_instances(2 * memories)
        .max_core_instance_size(64 << 20)
        .max_memory_size(limits.memory)
        .table_elements(MAX_TABLE_ELEMENTS)
        .table_keep_resident(64 << 10)
        .pagemap_scan(Enabled::Auto);
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        // Only the pages that a run touched are reset, by copying, which spares the next run their faults.
        pool.linear_memory_keep_resident(16 << 20);
    }

    // What every browser runs, and runs to the same bits: no threads and no relaxed SIMD.
    let features =
        (WasmFeatures::WASM2 | WasmFeatures::TAIL_CALL | WasmFeatures::EXTENDED_CONST) - WasmFeatures::GC_TYPES;
    let mut config = Config::new();
    config
        .wasm_features(WasmFeatures::all(), false)
        .wasm_features(features, true)
        .cranelift_nan_canonicalization(true)
        .consume_fuel(true)
        .max_wasm_stack(1 << 20)
        .generate_address_map(false)
        .memory_may_move(false)
        .memory_guaranteed_dense_image_size(limits.memory as u64)
        .allocation_strategy(pool);
    config
}
