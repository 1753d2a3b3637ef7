//! The Merkle tree of RFC 6962, section 2.1.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Digest;

/// The root of the `index`th complete subtree of `2^level` leaves. Once known it never changes, so stores keep these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub level: u8,
    pub index: u64,
}

pub fn leaf_hash(leaf: &[u8]) -> Digest {
    Digest::of_parts(&[&[0], leaf])
}

fn parent(left: Digest, right: Digest) -> Digest {
    Digest::of_parts(&[&[1], &left.0, &right.0])
}

/// The right edge of a tree: all that appending and the root need.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frontier {
    size: u64,
    /// The roots of its complete subtrees, largest first.
    edge: Vec<Digest>,
}

impl Frontier {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn root(&self) -> Digest {
        fold(&self.edge)
    }

    /// Appends a leaf, and gives every node that it completes.
    pub fn push(&mut self, leaf: &[u8]) -> Vec<(Node, Digest)> {
        let (mut node, mut hash) = (Node { level: 0, index: self.size }, leaf_hash(leaf));
        let mut completed = vec![(node, hash)];
        while node.index % 2 == 1 {
            hash = parent(self.edge.pop().expect("an odd node has a left sibling"), hash);
            node = Node { level: node.level + 1, index: node.index / 2 };
            completed.push((node, hash));
        }
        self.edge.push(hash);
        self.size += 1;
        completed
    }
}

fn fold(subtrees: &[Digest]) -> Digest {
    subtrees.iter().rev().copied().reduce(|right, left| parent(left, right)).unwrap_or_else(|| Digest::of([]))
}

/// The leaves under each hash of a proof. Read [`nodes`](Self::nodes) from a store, then [`finish`](Self::finish).
#[derive(Debug)]
pub struct ProofPlan(Vec<Range<u64>>);

impl ProofPlan {
    /// Section 2.1.1: the audit path of leaf `index` in a tree of `size` leaves.
    pub fn inclusion(index: u64, size: u64) -> Self {
        Self(siblings(size, index, |span| span.end - span.start <= 1).1)
    }

    /// Section 2.1.2: the proof that a tree of `size` leaves extends the one of `old` leaves.
    pub fn consistency(old: u64, size: u64) -> Self {
        if old == 0 || old >= size {
            return Self(Vec::new());
        }
        let (start, mut spans) = siblings(size, old - 1, |span| span.end == old);
        if start.start != 0 {
            spans.insert(0, start);
        }
        Self(spans)
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.0.iter().cloned().flat_map(subtrees).collect()
    }

    /// `hashes` are those of [`nodes`](Self::nodes), in order.
    pub fn finish(&self, mut hashes: &[Digest]) -> Vec<Digest> {
        let count = |span: &Range<u64>| (span.end - span.start).count_ones() as usize;
        self.0.iter().map(|span| fold(hashes.split_off(..count(span)).expect("one hash for each node"))).collect()
    }
}

/// Descends towards `leaf` until `arrived`, and gives that span and the siblings passed, lowest first.
fn siblings(size: u64, leaf: u64, arrived: impl Fn(&Range<u64>) -> bool) -> (Range<u64>, Vec<Range<u64>>) {
    let (mut span, mut passed) = (0..size, Vec::new());
    while !arrived(&span) {
        let middle = span.start + (1 << (span.end - span.start - 1).ilog2());
        let (left, right) = (span.start..middle, middle..span.end);
        let (next, sibling) = if leaf < middle { (left, right) } else { (right, left) };
        passed.push(sibling);
        span = next;
    }
    passed.reverse();
    (span, passed)
}

fn subtrees(mut span: Range<u64>) -> impl Iterator<Item = Node> {
    std::iter::from_fn(move || {
        let level = (span.end - span.start).checked_ilog2()?;
        let node = Node { level: level as u8, index: span.start >> level };
        span.start += 1 << level;
        Some(node)
    })
}

pub fn check_inclusion(leaf: Digest, index: u64, size: u64, path: &[Digest], root: Digest) -> bool {
    let plan = ProofPlan::inclusion(index, size).0;
    let climb = |hash, (span, &sibling): (&Range<u64>, _)| {
        if span.start > index { parent(hash, sibling) } else { parent(sibling, hash) }
    };
    index < size && plan.len() == path.len() && plan.iter().zip(path).fold(leaf, climb) == root
}

/// Each tree is given as its size and root.
pub fn check_consistency(old: (u64, Digest), new: (u64, Digest), proof: &[Digest]) -> bool {
    if old.0 == 0 || old.0 >= new.0 {
        return proof.is_empty() && (old == new || (old.0 == 0 && old.1 == fold(&[]) && new.0 > 0));
    }
    let plan = ProofPlan::consistency(old.0, new.0).0;
    if plan.len() != proof.len() {
        return false;
    }
    let mut steps = plan.iter().zip(proof.iter().copied());
    let start = if old.0.is_power_of_two() { Some(old.1) } else { steps.next().map(|(_, hash)| hash) };
    let climb = |(before, after), (span, sibling): (&Range<u64>, _)| {
        if span.start >= old.0 {
            (before, parent(after, sibling))
        } else {
            (parent(sibling, before), parent(sibling, after))
        }
    };
    start.is_some_and(|start| steps.fold((start, start), climb) == (old.1, new.1))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// The definition, as the RFC gives it.
    fn root_of(leaves: &[Digest]) -> Digest {
        match leaves {
            [only] => *only,
            _ => {
                let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
                parent(root_of(left), root_of(right))
            }
        }
    }

    fn damaged(proof: &[Digest]) -> Vec<Vec<Digest>> {
        let flip = |at: usize| {
            let mut copy = proof.to_vec();
            copy[at].0[0] ^= 1;
            copy
        };
        let shortened = proof.split_last().map(|(_, rest)| rest.to_vec());
        (0..proof.len()).map(flip).chain(shortened).chain([[proof, &[Digest::of("extra")]].concat()]).collect()
    }

    #[test]
    fn every_proof_in_small_trees_holds_and_no_damaged_one_does() {
        let (mut frontier, mut nodes, mut leaves) = (Frontier::default(), HashMap::new(), Vec::new());
        for size in 1..=40u64 {
            nodes.extend(frontier.push(&size.to_be_bytes()));
            leaves.push(leaf_hash(&size.to_be_bytes()));
            let root = frontier.root();
            assert_eq!(root, root_of(&leaves));
            let prove = |plan: ProofPlan| plan.finish(&plan.nodes().iter().map(|node| nodes[node]).collect::<Vec<_>>());
            for index in 0..size {
                let (leaf, path) = (leaves[index as usize], prove(ProofPlan::inclusion(index, size)));
                assert!(check_inclusion(leaf, index, size, &path, root));
                assert!(!check_inclusion(leaf, index + 1, size, &path, root));
                assert!(!damaged(&path).iter().any(|path| check_inclusion(leaf, index, size, path, root)));

                let old = (index + 1, root_of(&leaves[..=index as usize]));
                let proof = prove(ProofPlan::consistency(old.0, size));
                assert!(check_consistency(old, (size, root), &proof));
                assert!(!check_consistency((old.0, Digest::of("fork")), (size, root), &proof));
                assert!(!damaged(&proof).iter().any(|proof| check_consistency(old, (size, root), proof)));
            }
        }
    }
}
