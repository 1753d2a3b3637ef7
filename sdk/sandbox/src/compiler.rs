//! The engine's settings, and compiling modules.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use answerd_document::Digest;
use wasmparser::{Parser, Validator, WasmFeatures};
use wasmtime::{Config, Enabled, Engine, Linker, Module, PoolingAllocationConfig, Strategy};

use crate::asides::{Listener, Names};
use crate::cache::Cache;
use crate::session::Host;
use crate::warm::WarmUp;
use crate::{Limits, PluginError, declarations, imports, split};

pub const MAX_LIBRARIES: usize = 2;
pub const MAX_TABLE_ELEMENTS: usize = 100_000;

/// What every browser runs, and runs to the same bits: no threads and no relaxed SIMD.
const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .union(WasmFeatures::TAIL_CALL)
    .union(WasmFeatures::EXTENDED_CONST)
    .difference(WasmFeatures::GC_TYPES);

/// How often code that counts no fuel yields.
const EPOCH: Duration = Duration::from_millis(20);

pub struct Compiler {
    pub engine: Engine,
    pub linker: Linker<Host>,
    pub limits: Limits,
    pub listener: Option<Listener>,
    /// Whether it is [`Sandbox::baseline`](crate::Sandbox::baseline), which counts no fuel and takes no snapshots.
    pub is_baseline: bool,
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
        let is_baseline = strategy == Strategy::Winch;
        if is_baseline {
            config.strategy(strategy).wasm_tail_call(false).consume_fuel(false).epoch_interruption(true);
        }
        config.wasm_backtrace_max_frames(listener.and(NonZeroUsize::new(100)));
        let engine = Engine::new(&config)?;
        if is_baseline {
            count_epochs(&engine)?;
        }
        Ok(Self {
            linker: imports::linker(&engine)?,
            engine,
            limits,
            listener,
            is_baseline,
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
        self.validate(wasm).map_err(invalid)?;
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

    /// The baseline compiler validates each function as it goes, so only the rest is checked for it.
    fn validate(&self, wasm: &[u8]) -> wasmtime::Result<()> {
        if !self.is_baseline {
            return Module::validate(&self.engine, wasm);
        }
        let mut validator = Validator::new_with_features(FEATURES);
        Ok(Parser::new(0).parse_all(wasm).try_for_each(|payload| validator.payload(&payload?).map(drop))?)
    }

    fn cached(&self, wasm: &[u8]) -> wasmtime::Result<Module> {
        match &self.cache {
            Some(cache) => cache.compile(&self.engine, wasm, self.is_baseline),
            None => Module::new(&self.engine, wasm),
        }
    }
}

/// Advances the engine's epoch for as long as the engine lives.
fn count_epochs(engine: &Engine) -> std::io::Result<()> {
    let weak = engine.weak();
    let count = move || {
        while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
            std::thread::sleep(EPOCH);
        }
    };
    std::thread::Builder::new().name("epochs".into()).spawn(count).map(drop)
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

    let mut config = Config::new();
    config
        .wasm_features(WasmFeatures::all(), false)
        .wasm_features(FEATURES, true)
        .cranelift_nan_canonicalization(true)
        .consume_fuel(true)
        .max_wasm_stack(1 << 20)
        .generate_address_map(false)
        .native_unwind_info(false)
        .memory_may_move(false)
        .memory_guaranteed_dense_image_size(limits.memory as u64)
        .allocation_strategy(pool);
    config
}
