//! The baseline of the benchmark `workbook`: prints how long the native engine takes to compute a workbook again.

use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give a workbook")?;
    let mut model = ironcalc::import::load_from_xlsx(&path, "en", "UTC", "en")?;
    model.evaluate();

    let until = Instant::now() + Duration::from_secs(2);
    let mut times = Vec::new();
    while Instant::now() < until {
        let before = Instant::now();
        model.evaluate();
        times.push(before.elapsed());
    }
    times.sort();
    println!(r#"{{"medianSeconds": {}}}"#, times[times.len() / 2].as_secs_f64());
    Ok(())
}
