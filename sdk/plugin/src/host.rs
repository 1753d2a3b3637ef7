//! The guest's side of the ABI.

use std::any::Any;
use std::cell::Cell;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::abi::{LoadInput, LoadOutput};
use crate::export::{Plugin, to_json};
use crate::package::Content;
use crate::{File, Files, Load, Package, Result, printing};

#[link(wasm_import_module = "answerd")]
unsafe extern "C" {
    fn input(to: *mut u8);
    fn output(from: *const u8, length: usize);
    #[link_name = "fail"]
    fn fail_with(from: *const u8, length: usize);
    fn file_read(file: usize, to: *mut u8);
}

thread_local! {
    static LOADED: Cell<&'static dyn Any> = const { Cell::new(&()) };
}

pub fn describe<P: Package>(plugin: &Plugin<P>) {
    serve(0, |_| to_json(&plugin.describe()));
}

pub fn load<P: Package>(length: usize) {
    serve(length, |input| {
        let input: LoadInput = serde_json::from_slice(input).expect("the host sends a load input");
        let mut numbers = 0..;
        let mut packages = Vec::new();
        for entries in input.packages {
            let files = entries.into_iter().zip(&mut numbers);
            let files = files
                .map(|(entry, index)| File { path: entry.path, content: Content::InHost { index, size: entry.size } });
            packages.push(Files(files.collect()));
        }
        to_json(&keep::<P>(&packages[0], &packages[1..]).unwrap_or_else(LoadOutput::Refused))
    });
}

fn keep<P: Package>(files: &Files, dependencies: &[Files]) -> Result<LoadOutput> {
    Ok(match P::load(files, dependencies)? {
        Load::NotMine => LoadOutput::NotMine {},
        Load::Needs(info) => LoadOutput::Needs(files.settings()?.applied_to(info)?),
        Load::Ready(info, package) => {
            LOADED.set(Box::leak(Box::new(package)));
            LoadOutput::Loaded(files.settings()?.applied_to(info)?)
        }
    })
}

pub fn run<P: Package>(plugin: &Plugin<P>, length: usize) {
    #[derive(Deserialize)]
    struct RunInput<'a> {
        producer: String,
        #[serde(borrow)]
        request: &'a RawValue,
    }
    serve(length, |input| {
        let input: RunInput = serde_json::from_slice(input).expect("the host sends a run input");
        let package = LOADED.get().downcast_ref().expect("the host loads a package before it runs");
        plugin.run(package, &input.producer, input.request.get())
    });
}

pub fn forms<P: Package>(length: usize) {
    serve(length, |input| {
        let wanted = serde_json::from_slice(input).expect("the host says which forms it wants");
        to_json(&LOADED.get().downcast_ref::<P>().map(|package| package.forms(&wanted)).unwrap_or_default())
    });
}

fn serve(length: usize, step: impl FnOnce(&[u8]) -> Vec<u8>) {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    printing::capture();
    let mut bytes = vec![0; length];
    // SAFETY: the host writes the `length` bytes that it announced.
    unsafe { input(bytes.as_mut_ptr()) };
    let reply = step(&bytes);
    printing::flush();
    send(&reply);
}

/// The last that a step sends is its reply.
pub(crate) fn send(bytes: &[u8]) {
    // SAFETY: the host only reads this range.
    unsafe { output(bytes.as_ptr(), bytes.len()) }
}

pub(crate) fn fail(message: &str) -> ! {
    printing::flush();
    // SAFETY: the host reads the message and ends the run.
    unsafe { fail_with(message.as_ptr(), message.len()) };
    std::process::abort()
}

pub(crate) fn read_file(index: usize, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    // SAFETY: the host writes the `size` bytes that it announced for this file.
    unsafe { file_read(index, bytes.as_mut_ptr()) };
    bytes
}
