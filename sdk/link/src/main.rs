//! Links the module on standard input, for `plugins/build.sh`.

use std::error::Error;
use std::io::{self, Read, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let mut wasm = Vec::new();
    io::stdin().read_to_end(&mut wasm)?;
    Ok(io::stdout().write_all(&answerd_link::link(&wasm)?)?)
}
