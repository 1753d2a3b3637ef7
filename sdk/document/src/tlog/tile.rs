//! The paths and bodies of C2SP tlog-tiles.

use std::fmt;
use std::ops::Range;

use super::Node;

pub const TILE_WIDTH: u64 = 256;

/// Displays as its path below `tile/`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub kind: TileKind,
    pub index: u64,
    /// From 1 to 256.
    pub width: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileKind {
    /// The hashes at tree level `8 * level`.
    Hashes {
        level: u8,
    },
    Entries,
}

impl Tile {
    /// Reads a path below `tile/`. Each tile has exactly one spelling.
    pub fn parse(path: &str) -> Option<Self> {
        let (kind, rest) = path.split_once('/')?;
        let kind = match kind {
            "entries" => TileKind::Entries,
            level => TileKind::Hashes { level: level.parse().ok().filter(|&level| level < 8)? },
        };
        let (index, width) = match rest.split_once(".p/") {
            Some((index, width)) => (index, width.parse().ok().filter(|width| (1..TILE_WIDTH).contains(width))?),
            None => (rest, TILE_WIDTH),
        };
        let index = index.replace(['x', '/'], "").parse().ok().filter(|&index| index < u64::MAX / TILE_WIDTH)?;
        Some(Self { kind, index, width }).filter(|tile| tile.to_string() == path)
    }

    /// The tiles of one kind that make up a tree of `size` leaves, from the one that holds leaf `from`.
    pub fn covering(kind: TileKind, from: u64, size: u64) -> impl Iterator<Item = Self> {
        let from = from >> kind.height();
        let count = size >> kind.height();
        let tile = move |index| Self { kind, index, width: (count - index * TILE_WIDTH).min(TILE_WIDTH) };
        (from / TILE_WIDTH..count.div_ceil(TILE_WIDTH)).map(tile)
    }

    pub fn exists_in(&self, size: u64) -> bool {
        self.span().end <= size >> self.kind.height()
    }

    /// The positions of its hashes or entries within their level.
    pub fn span(&self) -> Range<u64> {
        self.index * TILE_WIDTH..self.index * TILE_WIDTH + self.width
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.span().map(|index| Node { level: self.kind.height(), index }).collect()
    }
}

impl TileKind {
    fn height(self) -> u8 {
        match self {
            Self::Hashes { level } => 8 * level,
            Self::Entries => 0,
        }
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            TileKind::Hashes { level } => write!(formatter, "{level}/")?,
            TileKind::Entries => write!(formatter, "entries/")?,
        }
        for power in (1..=self.index.checked_ilog(1000).unwrap_or(0)).rev() {
            write!(formatter, "x{:03}/", self.index / 1000u64.pow(power) % 1000)?;
        }
        write!(formatter, "{:03}", self.index % 1000)?;
        if self.width < TILE_WIDTH { write!(formatter, ".p/{}", self.width) } else { Ok(()) }
    }
}

/// An entry bundle: each leaf after its length as a big-endian `u16`.
pub fn write_entries(leaves: &[Vec<u8>]) -> Vec<u8> {
    leaves.iter().flat_map(|leaf| (leaf.len() as u16).to_be_bytes().into_iter().chain(leaf.iter().copied())).collect()
}

pub fn read_entries(mut bundle: &[u8]) -> Option<Vec<&[u8]>> {
    let mut leaves = Vec::new();
    while !bundle.is_empty() {
        let (length, rest) = bundle.split_first_chunk()?;
        let (leaf, rest) = rest.split_at_checked(u16::from_be_bytes(*length).into())?;
        leaves.push(leaf);
        bundle = rest;
    }
    Some(leaves)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_has_one_path() {
        let tile = Tile { kind: TileKind::Hashes { level: 1 }, index: 1_234_067, width: 9 };
        assert_eq!(Tile::parse("1/x001/x234/067.p/9"), Some(tile));
        for path in ["1/1234067", "01/000", "0/x000/001", "0/000.p/256", "0/000.p/0", "0/000.p/01", "64/000", "0/+01"] {
            assert_eq!(Tile::parse(path), None, "{path}");
        }
    }

    #[test]
    fn a_tree_is_covered_by_full_tiles_and_one_partial() {
        let widths =
            |level| Tile::covering(TileKind::Hashes { level }, 0, 70_000).map(|tile| tile.width).collect::<Vec<_>>();
        assert_eq!(widths(0), [vec![256; 273], vec![112]].concat());
        assert_eq!(widths(1), [256, 17]);
        assert_eq!(widths(2), [1]);
        assert!(widths(3).is_empty());
    }
}
