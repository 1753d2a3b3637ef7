//! A foreign wasm module, called from a plugin.

use crate::File;

// Outside the sandbox `Library::open` panics first, and the linker drops these calls with it.
#[cfg_attr(target_arch = "wasm32", link(wasm_import_module = "answerd"))]
unsafe extern "C" {
    fn library_open(file: usize) -> u32;
    fn library_call(library: u32, name: *const u8, length: usize, arguments: *const i64, count: usize) -> i64;
    fn library_write(library: u32, address: u32, from: *const u8, length: usize);
    fn library_read(library: u32, address: u32, to: *mut u8, length: usize);
}

/// A wasm module without imports, from a package, running beside the plugin under the same limits.
pub struct Library(u32);

impl Library {
    /// Only while loading.
    pub fn open(file: &File) -> Self {
        let index = file.number().expect("a library runs only in the sandbox; try it with `answerd plugin test`");
        // SAFETY: no memory of ours is involved.
        Self(unsafe { library_open(index) })
    }

    /// Calls an export that takes integers and returns at most one.
    pub fn call(&self, name: &str, arguments: &[i64]) -> i64 {
        // SAFETY: the host only reads these two ranges.
        unsafe { library_call(self.0, name.as_ptr(), name.len(), arguments.as_ptr(), arguments.len()) }
    }

    pub fn write(&self, address: u32, bytes: &[u8]) {
        // SAFETY: the host only reads this range.
        unsafe { library_write(self.0, address, bytes.as_ptr(), bytes.len()) }
    }

    pub fn read(&self, address: u32, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        // SAFETY: the host writes exactly `length` bytes.
        unsafe { library_read(self.0, address, bytes.as_mut_ptr(), length) };
        bytes
    }
}
