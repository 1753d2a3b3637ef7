//! Passing what `println!` writes on to the host, which shows it to the plugin's author.
//!
//! On this target the standard library drops it, unless it is captured as in a test. That is unstable, so only
//! `answerd plugin build` turns it on, with `answerd_print`.

use std::sync::{Arc, LazyLock, Mutex};

use crate::host;

/// No host shows more.
const MOST_BYTES: usize = 64 << 10;

static PRINTED: LazyLock<Arc<Mutex<Vec<u8>>>> = LazyLock::new(Arc::default);

pub fn capture() {
    #[cfg(answerd_print)]
    std::io::set_output_capture(Some(PRINTED.clone()));
}

pub fn flush() {
    // A panic may come from the middle of a print.
    if let Ok(mut printed) = PRINTED.try_lock()
        && !printed.is_empty()
    {
        host::send(&printed[..printed.len().min(MOST_BYTES)]);
        printed.clear();
    }
}
