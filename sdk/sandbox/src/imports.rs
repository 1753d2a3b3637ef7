//! The functions that a plugin may import. None of them tells it anything but its input and its package.

use std::ops::Range;
use std::sync::Arc;

use wasmtime::{Engine, Linker, Memory, Result, Trap, Val, ValType};

use crate::Stop;
use crate::compiler::MAX_LIBRARIES;
use crate::session::{self, Host, Live};

pub const MODULE: &str = "answerd";

/// A function's name, how many `i32` parameters it has, and its result.
pub type Offered = (&'static str, usize, Option<wasmparser::ValType>);

pub const OFFERED: &[Offered] = &[
    ("input", 1, None),
    ("output", 2, None),
    ("fail", 2, None),
    ("file_read", 2, None),
    ("library_open", 1, Some(wasmparser::ValType::I32)),
    ("library_call", 5, Some(wasmparser::ValType::I64)),
    ("library_write", 4, None),
    ("library_read", 4, None),
];

pub const DESCRIBE: &str = "answerd_describe";
pub const FORMS: &str = "answerd_forms";
pub const LOAD: &str = "answerd_load";
pub const RUN: &str = "answerd_run";

type Caller<'a> = wasmtime::Caller<'a, Host>;

pub fn linker(engine: &Engine) -> Result<Linker<Host>> {
    let mut linker = Linker::new(engine);
    linker.func_wrap(MODULE, "input", input)?;
    linker.func_wrap(MODULE, "output", output)?;
    linker.func_wrap(MODULE, "fail", fail)?;
    linker.func_wrap(MODULE, "file_read", file_read)?;
    linker.func_wrap_async(MODULE, "library_open", |caller, (file,)| Box::new(library_open(caller, file)))?;
    linker.func_wrap_async(MODULE, "library_call", |caller, call| Box::new(library_call(caller, call)))?;
    linker.func_wrap(MODULE, "library_write", library_write)?;
    linker.func_wrap(MODULE, "library_read", library_read)?;
    Ok(linker)
}

fn input(mut caller: Caller, to: u32) -> Result<()> {
    let memory = own_memory(&caller);
    let length = caller.data().input.len();
    let range = claim(&mut caller, memory, to, length)?;
    let (bytes, host) = memory.data_and_store_mut(&mut caller);
    bytes[range].copy_from_slice(&host.input);
    Ok(())
}

fn output(mut caller: Caller, from: u32, length: u32) -> Result<()> {
    let memory = own_memory(&caller);
    let limit = caller.data().compiler.limits.output;
    let range = claim(&mut caller, memory, from, length as usize)?;
    if range.len() > limit {
        return Err(Stop::Limit(format!("the plugin's output is over the limit of {limit} bytes")).into());
    }
    let bytes = memory.data(&caller)[range].to_vec();
    caller.data_mut().replace_output(Some(bytes));
    Ok(())
}

fn fail(mut caller: Caller, from: u32, length: u32) -> Result<()> {
    let memory = own_memory(&caller);
    let message = read(&mut caller, memory, from, length.min(4096))?;
    Err(Stop::fault(String::from_utf8_lossy(&message)).into())
}

fn file_read(mut caller: Caller, number: u32, to: u32) -> Result<()> {
    let memory = own_memory(&caller);
    let file = file(&caller, number)?;
    write(&mut caller, memory, to, &file)
}

async fn library_open(mut caller: Caller<'_>, number: u32) -> Result<u32> {
    let host = caller.data();
    let handle = host.instances.len();
    if !host.loading || handle > MAX_LIBRARIES {
        return Err(Stop::fault(format!("a plugin may open {MAX_LIBRARIES} libraries, and only while loading")).into());
    }
    let wasm = file(&caller, number)?;
    let code = host.watch.excuse(|| host.compiler.compile(&wasm, &[]));
    let code = code.map_err(|error| error.into_stop("the library cannot be used"))?;
    session::start(&mut caller, &code).await?;
    Ok(handle as u32)
}

async fn library_call(
    mut caller: Caller<'_>,
    (handle, name, length, arguments, count): (u32, u32, u32, u32, u32),
) -> Result<i64> {
    let memory = own_memory(&caller);
    let library = library(&caller, handle)?;
    let name = String::from_utf8_lossy(&read(&mut caller, memory, name, length)?).into_owned();
    let arguments = read(&mut caller, memory, arguments, count.saturating_mul(8))?;

    let unfit = || {
        Stop::fault(format!("the library exports no `{name}` with {count} integer parameters and at most one result"))
    };
    let function =
        library.instance.get_func(&mut caller, &name).filter(|_| !name.starts_with('\0')).ok_or_else(unfit)?;
    let signature = function.ty(&caller);
    let integer = |kind: ValType| kind.is_i32() || kind.is_i64();
    if signature.params().len() != count as usize
        || signature.results().len() > 1
        || !signature.params().chain(signature.results()).all(integer)
    {
        return Err(unfit().into());
    }

    let arguments = arguments.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes)).zip(signature.params());
    let arguments: Vec<_> =
        arguments.map(|(value, kind)| if kind.is_i32() { Val::I32(value as i32) } else { Val::I64(value) }).collect();
    let mut results = vec![Val::I64(0); signature.results().len()];
    function.call_async(&mut caller, &arguments, &mut results).await?;
    Ok(match results.first() {
        Some(Val::I32(value)) => value.cast_unsigned().into(),
        Some(Val::I64(value)) => *value,
        _ => 0,
    })
}

fn library_write(mut caller: Caller, handle: u32, address: u32, from: u32, length: u32) -> Result<()> {
    let own = own_memory(&caller);
    let library = library(&caller, handle)?.memory;
    let bytes = read(&mut caller, own, from, length)?;
    write(&mut caller, library, address, &bytes)
}

fn library_read(mut caller: Caller, handle: u32, address: u32, to: u32, length: u32) -> Result<()> {
    let own = own_memory(&caller);
    let library = library(&caller, handle)?.memory;
    let bytes = read(&mut caller, library, address, length)?;
    write(&mut caller, own, to, &bytes)
}

/// Libraries import nothing, so the caller is always the plugin.
fn own_memory(caller: &Caller) -> Memory {
    caller.data().instances[0].memory
}

fn library(caller: &Caller, handle: u32) -> Result<Live, Stop> {
    let library = caller.data().instances.get(handle as usize).filter(|_| handle > 0);
    library.cloned().ok_or_else(|| Stop::fault(format!("no library has the handle {handle}")))
}

fn file(caller: &Caller, number: u32) -> Result<Arc<[u8]>, Stop> {
    caller.data().files.get(number as usize).cloned().ok_or_else(|| Stop::fault(format!("there is no file {number}")))
}

fn read(caller: &mut Caller, memory: Memory, from: u32, length: u32) -> Result<Vec<u8>> {
    let range = claim(caller, memory, from, length as usize)?;
    Ok(memory.data(&*caller)[range].to_vec())
}

fn write(caller: &mut Caller, memory: Memory, to: u32, bytes: &[u8]) -> Result<()> {
    let range = claim(caller, memory, to, bytes.len())?;
    memory.data_mut(caller)[range].copy_from_slice(bytes);
    Ok(())
}

/// Checks a range of memory and charges a unit of fuel for each byte, as `memory.copy` does.
fn claim(caller: &mut Caller, memory: Memory, start: u32, length: usize) -> Result<Range<usize>> {
    // Setting the fuel starts a new slice, so a loop of host calls would otherwise never look at the clock.
    caller.data().watch.check()?;
    let range = start as usize..start as usize + length;
    if range.end > memory.data_size(&*caller) {
        return Err(
            Stop::fault(format!("the plugin passed {length} bytes at {start}, which is outside its memory")).into()
        );
    }
    if !caller.data().compiler.is_baseline {
        caller.set_fuel(caller.get_fuel()?.checked_sub(length as u64).ok_or(Trap::OutOfFuel)?)?;
    }
    Ok(range)
}
