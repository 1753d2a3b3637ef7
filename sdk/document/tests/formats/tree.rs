//! Proofs are the very hashes that RFC 6962 defines.

use answerd_document::Digest;
use answerd_document::tlog::{ProofPlan, Tree, leaf_hash};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::log::{Log, numbered, path, root, subproof};

#[test]
fn proofs_in_small_trees_and_beside_powers_of_two_equal_the_recursive_definition() {
    let entries = numbered(1100);
    let log = Log::of(&entries);

    for size in 1..=17 {
        for index in 0..size {
            assert_proven(&log, &entries[..size], index);
        }
    }
    for size in [255, 256, 257, 1023, 1024, 1025] {
        for index in [0, size / 2, size - 2, size - 1] {
            assert_proven(&log, &entries[..size], index);
        }
    }
}

#[test]
fn a_proof_at_any_earlier_size_equals_the_recursive_definition() {
    let entries = numbered(1100);
    let log = Log::of(&entries);

    proptest!(ProptestConfig::with_cases(40), |(size in 1..=entries.len(), leaf: Index)| {
        assert_proven(&log, &entries[..size], leaf.index(size));
    });
}

#[test]
fn consistency_proofs_between_small_trees_equal_the_recursive_definition() {
    let entries = numbered(35);
    let log = Log::of(&entries);

    for size in 1..=entries.len() {
        assert_eq!(log.prove(ProofPlan::consistency(0, size as u64)), []);
        for old in 1..=size {
            let proof = log.prove(ProofPlan::consistency(old as u64, size as u64));
            assert_eq!(proof, subproof(old, &entries[..size], true), "from {old} to {size}");
        }
    }
}

#[test]
fn made_up_proofs_are_refused_at_extreme_sizes() {
    let sizes = [0, 1, 2, 3, 1 << 32, (1 << 63) - 1, 1 << 63, (1 << 63) + 1, u64::MAX - 1, u64::MAX];
    let hashes = [Digest::of("made up"); 66];

    for (index, size) in sizes.into_iter().flat_map(|index| sizes.map(|size| (index, size))) {
        let tree = Tree { size, root: Digest::of("root") };
        for length in 0..=hashes.len() {
            assert!(tree.check_inclusion(Digest::of("leaf"), index, &hashes[..length]).is_err(), "{index} of {size}");
        }
    }
}

/// `entries` are the first ones of `log`.
fn assert_proven(log: &Log, entries: &[Vec<u8>], index: usize) {
    let tree = Tree { size: entries.len() as u64, root: root(entries) };
    let proof = log.prove(ProofPlan::inclusion(index as u64, tree.size));

    assert_eq!(proof, path(index, entries), "leaf {index} of {}", tree.size);
    assert_eq!(tree.check_inclusion(leaf_hash(&entries[index]), index as u64, &proof), Ok(()));
}
