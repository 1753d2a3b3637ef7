//! Compiled code on disk. An entry is the SHA-256 of its name and code, and then the code.
//!
//! wasmtime's own cache has no checksum and does not ask who wrote a file, so it would run a damaged or planted one.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::JoinHandle;

use answerd_document::Digest;
use wasmtime::{Engine, Module};

pub struct Cache {
    folder: PathBuf,
    /// Dropping the cache waits for them.
    writers: Mutex<Vec<JoinHandle<()>>>,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, writers: Mutex::default() }
    }

    /// Compiles a module, unless the folder has it. With `is_hurried`, it is written there while the caller goes on.
    pub fn compile(&self, engine: &Engine, wasm: &[u8], is_hurried: bool) -> wasmtime::Result<Module> {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let name = format!("{}-{:016x}.cwasm", Digest::of(wasm).hex(), settings.finish());
        if let Some(module) = read(engine, &self.folder, &name) {
            return Ok(module);
        }

        let module = Module::new(engine, wasm)?;
        let folder = self.folder.clone();
        let compiled = module.clone();
        // A cache that cannot be written only costs the next start some time.
        let keep = move || drop(write(&folder, &name, &compiled));
        if is_hurried {
            self.writers.lock().expect("not poisoned").extend(std::thread::Builder::new().spawn(keep));
        } else {
            keep();
        }
        Ok(module)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        for writer in self.writers.get_mut().expect("not poisoned").drain(..) {
            let _ = writer.join();
        }
    }
}

/// `None` unless the entry is sound, and only this user could have written it.
#[allow(unsafe_code)]
fn read(engine: &Engine, folder: &Path, name: &str) -> Option<Module> {
    let mut file = File::open(folder.join(name)).ok()?;
    let metadata = file.metadata().ok()?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return None;
    }

    let mut entry = Vec::new();
    file.read_to_end(&mut entry).ok()?;
    let (sum, code) = entry.split_first_chunk()?;
    if *sum != checksum(name, code) {
        return None;
    }
    // SAFETY: this user wrote the file, and the checksum shows that it holds what `Module::serialize` gave for this name.
    unsafe { Module::deserialize(engine, code) }.ok()
}

fn write(folder: &Path, name: &str, module: &Module) -> io::Result<()> {
    let code = &module.serialize().map_err(io::Error::other)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&checksum(name, code))?;
    file.write_all(code)?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn checksum(name: &str, code: &[u8]) -> [u8; 32] {
    Digest::of_parts(&[name.as_bytes(), code]).0
}
