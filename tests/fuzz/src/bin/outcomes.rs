//! Prints, as a JSON object, what comes of each file in the folders that are named.

use std::collections::BTreeMap;
use std::fs;

fn main() -> std::io::Result<()> {
    let mut outcomes = BTreeMap::new();
    for folder in std::env::args().skip(1) {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            outcomes.insert(path.display().to_string(), answerd_fuzz::outcome(&fs::read(path)?));
        }
    }
    Ok(serde_json::to_writer(std::io::stdout().lock(), &outcomes)?)
}
