//! Proofs are the very hashes that RFC 6962 defines.

use answerd_document::Digest;
use answerd_document::tlog::{ProofPlan, check_consistency, check_inclusion, leaf_hash};
use fastrand::Rng;

use crate::log::{Log, numbered, path, root, subproof};

#[test]
fn proofs_at_any_earlier_size_equal_the_recursive_definition() {
    let (entries, mut random) = (numbered(1100), Rng::with_seed(6962));
    let log = Log::of(&entries);
    let mut cases: Vec<(usize, usize)> = (1..=17).flat_map(|size| (0..size).map(move |index| (index, size))).collect();
    for size in [255, 256, 257, 1023, 1024, 1025] {
        cases.extend([0, size / 2, size - 2, size - 1].map(|index| (index, size)));
    }
    for _ in 0..40 {
        let size = random.usize(1..=entries.len());
        cases.push((random.usize(..size), size));
    }
    for (index, size) in cases {
        let (tree, at) = (&entries[..size], index as u64);
        let (old, new) = ((at + 1, root(&tree[..=index])), (size as u64, root(tree)));
        let inclusion = log.prove(ProofPlan::inclusion(at, new.0));
        assert_eq!(inclusion, path(index, tree), "leaf {index} of {size}");
        assert!(check_inclusion(leaf_hash(&tree[index]), at, new.0, &inclusion, new.1), "leaf {index} of {size}");
        let consistency = log.prove(ProofPlan::consistency(old.0, new.0));
        assert_eq!(consistency, subproof(index + 1, tree, true), "from {} to {size}", old.0);
        assert!(check_consistency(old, new, &consistency), "from {} to {size}", old.0);
    }
}

#[test]
fn a_log_that_rewrote_one_entry_cannot_prove_that_it_only_grew() {
    let mut random = Rng::with_seed(6962);
    for _ in 0..100 {
        let mut entries = numbered(random.usize(1..150));
        let (size, old) = (entries.len() as u64, random.usize(1..=entries.len()));
        let before = (old as u64, root(&entries[..old]));
        entries[random.usize(..old)].push(b'!');
        let fork = Log::of(&entries);
        let proof = fork.prove(ProofPlan::consistency(before.0, size));
        assert!(!check_consistency(before, (size, fork.frontier.root()), &proof), "from {old} to {size}");
    }
}

#[test]
fn made_up_proofs_are_refused_at_extreme_sizes() {
    let sizes = [0, 1, 2, 3, 1 << 32, (1 << 63) - 1, 1 << 63, (1 << 63) + 1, u64::MAX - 1, u64::MAX];
    let (one, other, hashes) = (Digest::of("one"), Digest::of("other"), [Digest::of("made up"); 66]);
    for (first, second) in sizes.into_iter().flat_map(|first| sizes.map(|second| (first, second))) {
        for proof in (0..=hashes.len()).map(|length| &hashes[..length]) {
            assert!(!check_inclusion(one, first, second, proof, other), "{first} of {second}");
            assert!(!check_consistency((first, one), (second, other), proof), "from {first} to {second}");
        }
    }
}
