//! A log in memory, beside the recursive definitions of RFC 6962, section 2.1.

use std::collections::HashMap;

use answerd_document::Digest;
use answerd_document::tlog::{Frontier, Node, ProofPlan};

#[derive(Default)]
pub struct Log {
    pub frontier: Frontier,
    pub nodes: HashMap<Node, Digest>,
}

impl Log {
    pub fn of(entries: &[Vec<u8>]) -> Self {
        let mut log = Self::default();
        for entry in entries {
            log.nodes.extend(log.frontier.push(entry));
        }
        log
    }

    pub fn prove(&self, plan: ProofPlan) -> Vec<Digest> {
        plan.finish(&plan.nodes().iter().map(|node| self.nodes[node]).collect::<Vec<_>>())
    }
}

pub fn numbered(count: usize) -> Vec<Vec<u8>> {
    (0..count).map(|number| number.to_string().into_bytes()).collect()
}

/// `MTH`.
pub fn root(entries: &[Vec<u8>]) -> Digest {
    match entries {
        [] => Digest::of(""),
        [only] => Digest::of([&[0][..], &only[..]].concat()),
        _ => {
            let (left, right) = halves(entries);
            Digest::of([&[1][..], &root(left).0[..], &root(right).0[..]].concat())
        }
    }
}

/// `PATH`.
pub fn path(index: usize, entries: &[Vec<u8>]) -> Vec<Digest> {
    if entries.len() == 1 {
        return Vec::new();
    }
    let (left, right) = halves(entries);
    match index.checked_sub(left.len()) {
        None => [path(index, left), vec![root(right)]].concat(),
        Some(index) => [path(index, right), vec![root(left)]].concat(),
    }
}

/// `SUBPROOF`. `is_whole` says whether the first `old` entries are the whole of the old tree.
pub fn subproof(old: usize, entries: &[Vec<u8>], is_whole: bool) -> Vec<Digest> {
    if old == entries.len() {
        return if is_whole { Vec::new() } else { vec![root(entries)] };
    }
    let (left, right) = halves(entries);
    if old <= left.len() {
        [subproof(old, left, is_whole), vec![root(right)]].concat()
    } else {
        [subproof(old - left.len(), right, false), vec![root(left)]].concat()
    }
}

fn halves(entries: &[Vec<u8>]) -> (&[Vec<u8>], &[Vec<u8>]) {
    entries.split_at(entries.len().next_power_of_two() / 2)
}
