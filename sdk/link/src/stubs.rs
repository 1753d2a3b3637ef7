//! The stubs. Each says what is true of the sandbox, or fails with its name where it would have to invent a value.
//!
//! Go's runtime cannot start or collect garbage without a clock and a seed. It gets fixed ones, and a program's own
//! ways to them fail.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

use crate::survey::Import;

const WASI: &str = "wasi_snapshot_preview1";
const SUCCESS: i32 = 0;
const BAD_DESCRIPTOR: i32 = 8;
/// By how many nanoseconds Go's clock goes on each time that it is read.
const TICK: i64 = 100_000;

const NO_CLOCK: &str = "there is no clock, so take the date from the request";
const NO_RANDOMNESS: &str = "there is no randomness";

pub struct Stubs {
    /// The indices of the host's two functions.
    pub fail: u32,
    pub output: u32,
    /// Those of two globals: Go's time, and whether the module has been initialised.
    pub clock: u32,
    pub ready: u32,
    pub is_go: bool,
}

impl Stubs {
    /// `None` for an import of any other origin, which is a symbol that the build should have defined.
    pub fn for_import(&self, import: &Import) -> Option<Function> {
        if import.module == WASI {
            return Some(self.for_wasi(import.name));
        }
        let why = "it is JavaScript's, as a crate's clock or randomness is, and there is none here";
        import.name.starts_with("__wb").then(|| self.failing(import.plain_name(), why))
    }

    /// The stub that replaces the module's own function of this name, if there is one.
    pub fn in_place_of(&self, name: &str) -> Option<Function> {
        if !self.is_go {
            return None;
        }

        // What `math/rand` draws from, unless the program gives it a seed.
        let is_unseeded = name.starts_with("math_rand") && name.contains("runtimeSource");
        match name {
            "time.Now" => Some(self.failing(name, NO_CLOCK)),
            _ => is_unseeded.then(|| self.failing("math/rand", NO_RANDOMNESS)),
        }
    }

    fn for_wasi(&self, name: &str) -> Function {
        let mut stub = Function::new([(1, ValType::I32)]);
        let code = &mut stub.instructions();
        match name {
            "args_get" | "environ_get" | "sched_yield" => {}
            "args_sizes_get" | "environ_sizes_get" => {
                code.local_get(0).i32_const(0).i32_store(at(0));
                code.local_get(1).i32_const(0).i32_store(at(0));
            }
            "fd_write" => self.print(code),
            _ if name.starts_with("fd_") || name.starts_with("path_") || name.starts_with("sock_") => {
                code.i32_const(BAD_DESCRIPTOR).return_();
            }
            "clock_time_get" if self.is_go => {
                code.global_get(self.clock).i64_const(TICK).i64_add().global_set(self.clock);
                code.local_get(2).global_get(self.clock).i64_store(at(0));
            }
            // No event has happened.
            "poll_oneoff" if self.is_go => drop(code.local_get(3).i32_const(0).i32_store(at(0))),
            "random_get" if self.is_go => {
                code.global_get(self.ready).if_(BlockType::Empty);
                self.fail_with(code, name, NO_RANDOMNESS);
                code.end().local_get(0).i32_const(1).local_get(1).memory_fill(0);
            }
            "clock_time_get" | "clock_res_get" | "poll_oneoff" => self.fail_with(code, name, NO_CLOCK),
            "random_get" => self.fail_with(code, name, NO_RANDOMNESS),
            _ => self.fail_with(code, name, "a plugin is no process, and ends only by giving its reply"),
        }
        code.i32_const(SUCCESS);
        // Every WASI function but this one returns an error number.
        if name == "proc_exit" {
            code.drop();
        }
        code.end();
        stub
    }

    /// Passes standard output and error to `output`. Only its last call is the reply, and the others reach no hash.
    fn print(&self, code: &mut InstructionSink) {
        let [descriptor, pieces, count, written, total] = [0, 1, 2, 3, 4];
        code.local_get(descriptor).i32_const(1).i32_sub().i32_const(1).i32_gt_u();
        code.if_(BlockType::Empty).i32_const(BAD_DESCRIPTOR).return_().end();

        // Each piece is an address and a length.
        code.loop_(BlockType::Empty).local_get(count).if_(BlockType::Empty);
        code.local_get(pieces).i32_load(at(0)).local_get(pieces).i32_load(at(4)).call(self.output);
        code.local_get(total).local_get(pieces).i32_load(at(4)).i32_add().local_set(total);
        code.local_get(pieces).i32_const(8).i32_add().local_set(pieces);
        code.local_get(count).i32_const(1).i32_sub().local_set(count);
        code.br(1).end().end();
        code.local_get(written).local_get(total).i32_store(at(0));
    }

    fn failing(&self, name: &str, why: &str) -> Function {
        let mut stub = Function::new([]);
        self.fail_with(&mut stub.instructions(), name, why);
        stub.instructions().end();
        stub
    }

    /// The run ends here, so the message may overwrite the start of the memory.
    fn fail_with(&self, code: &mut InstructionSink, name: &str, why: &str) {
        let message = format!("the plugin called {name}: {why}");
        for (offset, piece) in (0..).step_by(8).zip(message.as_bytes().chunks(8)) {
            let mut bytes = [0; 8];
            bytes[..piece.len()].copy_from_slice(piece);
            code.i32_const(0).i64_const(i64::from_le_bytes(bytes)).i64_store(at(offset));
        }
        code.i32_const(0).i32_const(message.len() as i32).call(self.fail).unreachable();
    }
}

fn at(offset: u64) -> MemArg {
    MemArg { offset, align: 0, memory_index: 0 }
}
