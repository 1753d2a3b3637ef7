//! Echoes 1 KiB through fresh Extism instances for the given seconds, and prints the median time as JSON.

use std::time::{Duration, Instant};

use extism::{Error, Plugin, PluginBuilder};

fn main() -> Result<(), Error> {
    let period = Duration::from_secs_f64(std::env::args().nth(1).unwrap_or_else(|| "2".into()).parse()?);
    let guest: &[u8] = include_bytes!("echo.wat");
    let compiled = PluginBuilder::new(guest).with_wasi(false).with_cache_disabled().compile()?;
    let (input, started, mut times) = (vec![b'x'; 1024], Instant::now(), Vec::new());
    while started.elapsed() < period {
        let before = Instant::now();
        let mut plugin = Plugin::new_from_compiled(&compiled)?;
        let output: Vec<u8> = plugin.call("echo", input.as_slice())?;
        drop(plugin);
        times.push(before.elapsed());
        assert_eq!(output, input);
    }
    times.sort();
    println!("{{\"medianSeconds\": {}}}", times[times.len() / 2].as_secs_f64());
    Ok(())
}
