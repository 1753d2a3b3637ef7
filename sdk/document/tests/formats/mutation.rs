//! Seeded mutation of sound input. `FUZZ_ROUNDS` sets how many mutants each reader gets.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const DEFAULT_ROUNDS: u64 = 2000;

/// What parsers treat specially.
const FRAGMENTS: [&[u8]; 14] = [
    b"\n",
    b"\n\n",
    b" ",
    b"=",
    b"\"",
    b"\\u0000",
    b"{[",
    b"../",
    b"0",
    b"18446744073709551615",
    "— ".as_bytes(),
    b"PK\x01\x02",
    &[0; 4],
    &[0xff; 8],
];

/// `accepts` tells whether the reader took the bytes, and panics if it took them for something that they must not be.
pub fn fuzz(original: &[u8], accepts: impl Fn(&[u8]) -> bool) {
    assert!(accepts(original), "the original is refused");
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(DEFAULT_ROUNDS, |text| text.parse().expect("a number of rounds"));
    let mut refused = 0;
    for round in 0..rounds {
        let (mut random, mut mutant) = (Rng::with_seed(round), original.to_vec());
        for _ in 0..random.u8(1..=3) {
            mutate(&mut mutant, &mut random);
        }
        let accepted = catch_unwind(AssertUnwindSafe(|| accepts(&mutant)));
        refused += u64::from(!accepted.unwrap_or_else(|_| panic!("round {round}, on {}", hex::encode(&mutant))));
    }
    assert!(refused > 0, "no mutant was refused");
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    if bytes.is_empty() {
        return;
    }
    let at = random.usize(..bytes.len());
    let (end, fragment) = (bytes.len().min(at + random.usize(1..64)), FRAGMENTS[random.usize(..FRAGMENTS.len())]);
    let (replaced, replacement) = match random.u8(..10) {
        0..3 => (at..at + 1, vec![bytes[at] ^ (1 << random.u8(..8))]),
        3 => (at..at + 1, vec![random.alphanumeric() as u8]),
        4 => (at..at, fragment.to_vec()),
        5 | 6 => (at..bytes.len().min(at + fragment.len()), fragment.to_vec()),
        7 => (at..at, bytes[at..end].to_vec()),
        8 => (at..end, Vec::new()),
        _ => (at..bytes.len(), Vec::new()),
    };
    bytes.splice(replaced, replacement);
}
