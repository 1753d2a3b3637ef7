//! The journal, with a collector that stalls.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, channel};

use answerd_core::clock::Clock;
use answerd_core::journal::{Front, Journal};
use answerd_core::settings::JournalMode;

/// It takes nothing until its sender is dropped.
struct Stalled(Receiver<()>);

impl Write for Stalled {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.0.recv();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stalled_collector_costs_records_which_are_counted_and_holds_up_no_call() {
    let (release, stalled) = channel();
    let journal =
        Journal::new(JournalMode::Bodies, vec![Box::new(Stalled(stalled))], Default::default(), Clock::system());
    for _ in 0..1000 {
        journal.begin(Front::Http, Some("tool"), None).succeed(b"{}");
    }
    assert!((500..1000).contains(&journal.dropped()), "{}", journal.dropped());
    drop(release);
}
