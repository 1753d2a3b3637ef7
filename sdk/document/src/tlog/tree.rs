//! The Merkle tree of RFC 6962, section 2.1.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Digest;

/// A tree as a checkpoint states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tree {
    pub size: u64,
    pub root: Digest,
}

/// Why an audit path does not prove its leaf.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotIncluded {
    #[error("a log of {size} entries has no entry {index}")]
    NoSuchLeaf { index: u64, size: u64 },
    #[error("it has {found} hashes, and this entry needs {expected}")]
    PathLength { expected: usize, found: usize },
    #[error("it leads to {found}, and the root is {expected}")]
    OtherRoot { expected: Digest, found: Digest },
}

impl Tree {
    /// Checks that `path` is the audit path (section 2.1.1) of a leaf with the hash `leaf`, at `index` in this tree.
    pub fn check_inclusion(self, leaf: Digest, index: u64, path: &[Digest]) -> Result<(), NotIncluded> {
        if index >= self.size {
            return Err(NotIncluded::NoSuchLeaf { index, size: self.size });
        }
        let ProofPlan(spans) = ProofPlan::inclusion(index, self.size);
        if spans.len() != path.len() {
            return Err(NotIncluded::PathLength { expected: spans.len(), found: path.len() });
        }

        let mut hash = leaf;
        for (span, &sibling) in spans.iter().zip(path) {
            hash = if span.start > index { parent(hash, sibling) } else { parent(sibling, hash) };
        }
        if hash != self.root {
            return Err(NotIncluded::OtherRoot { expected: self.root, found: hash });
        }
        Ok(())
    }
}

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
        let mut node = Node { level: 0, index: self.size };
        let mut hash = leaf_hash(leaf);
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
        let mut span = 0..size;
        let mut siblings = Vec::new();
        while span.end - span.start > 1 {
            let middle = split_point(&span);
            if index < middle {
                siblings.push(middle..span.end);
                span.end = middle;
            } else {
                siblings.push(span.start..middle);
                span.start = middle;
            }
        }
        siblings.reverse();
        Self(siblings)
    }

    /// Section 2.1.2: that the tree of `old` leaves is the start of that of `size`. It is empty where `old` is 0.
    pub fn consistency(old: u64, size: u64) -> Self {
        let mut span = 0..size;
        let mut parts = Vec::new();
        while 0 < old && old < span.end {
            let middle = split_point(&span);
            if old <= middle {
                parts.push(middle..span.end);
                span.end = middle;
            } else {
                parts.push(span.start..middle);
                span.start = middle;
            }
        }
        // The verifier has the old root, so that is left out.
        if span.start > 0 {
            parts.push(span);
        }
        parts.reverse();
        Self(parts)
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

/// Where the right subtree of two or more leaves starts: after the largest power of two that is below their count.
fn split_point(span: &Range<u64>) -> u64 {
    span.start + (1 << (span.end - span.start - 1).ilog2())
}

fn subtrees(mut span: Range<u64>) -> impl Iterator<Item = Node> {
    std::iter::from_fn(move || {
        let level = (span.end - span.start).checked_ilog2()?;
        let node = Node { level: level as u8, index: span.start >> level };
        span.start += 1 << level;
        Some(node)
    })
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
        let mut frontier = Frontier::default();
        let mut nodes = HashMap::new();
        let mut leaves = Vec::new();
        for size in 1..=40u64 {
            nodes.extend(frontier.push(&size.to_be_bytes()));
            leaves.push(leaf_hash(&size.to_be_bytes()));
            let tree = Tree { size, root: frontier.root() };
            assert_eq!(tree.root, root_of(&leaves));

            for (index, &leaf) in (0..).zip(&leaves) {
                let plan = ProofPlan::inclusion(index, size);
                let path = plan.finish(&plan.nodes().iter().map(|node| nodes[node]).collect::<Vec<_>>());
                assert_eq!(tree.check_inclusion(leaf, index, &path), Ok(()));
                assert!(tree.check_inclusion(leaf, index + 1, &path).is_err());
                for path in damaged(&path) {
                    assert!(tree.check_inclusion(leaf, index, &path).is_err());
                }
            }
        }
    }

    #[test]
    fn a_refusal_carries_what_was_compared() {
        let leaf = leaf_hash(b"only");
        let root = Digest::of("another");
        let tree = Tree { size: 1, root };

        assert_eq!(tree.check_inclusion(leaf, 1, &[]), Err(NotIncluded::NoSuchLeaf { index: 1, size: 1 }));
        assert_eq!(tree.check_inclusion(leaf, 0, &[root]), Err(NotIncluded::PathLength { expected: 0, found: 1 }));
        assert_eq!(tree.check_inclusion(leaf, 0, &[]), Err(NotIncluded::OtherRoot { expected: root, found: leaf }));
    }
}
