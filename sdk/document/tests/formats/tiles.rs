//! Tiles hold the tree, each part once.

use answerd_document::tlog::{TILE_WIDTH, Tile, TileKind, read_entries, write_entries};
use fastrand::Rng;

use crate::log::{Log, numbered, root};

/// Each with the height of its hashes in the tree.
const KINDS: [(TileKind, u32); 4] = [
    (TileKind::Entries, 0),
    (TileKind::Hashes { level: 0 }, 0),
    (TileKind::Hashes { level: 1 }, 8),
    (TileKind::Hashes { level: 2 }, 16),
];

#[test]
fn every_tile_is_read_back_from_its_path() {
    let mut random = Rng::with_seed(256);
    for _ in 0..5000 {
        let (kind, _) = KINDS[random.usize(..KINDS.len())];
        let width = if random.bool() { TILE_WIDTH } else { random.u64(1..TILE_WIDTH) };
        let tile = Tile { kind, index: random.u64(..) >> random.u32(9..64), width };
        assert_eq!(Tile::parse(&tile.to_string()), Some(tile));
    }
}

#[test]
fn covering_tiles_leave_no_gap_and_exist_only_once_their_last_leaf_does() {
    let mut random = Rng::with_seed(256);
    for _ in 0..500 {
        let size = random.u64(..1 << 20) >> random.u32(..20);
        let from = random.u64(..=size);
        for (kind, height) in KINDS {
            let mut next = (from >> height) / TILE_WIDTH * TILE_WIDTH;
            for tile in Tile::covering(kind, from, size) {
                assert!(tile.span().start == next && (1..=TILE_WIDTH).contains(&tile.width), "{tile} of {size}");
                next = tile.span().end;
                assert!(tile.exists_in(next << height) && !tile.exists_in((next << height) - 1), "{tile}");
            }
            assert_eq!(next, size >> height, "{kind:?} from {from} to {size}");
        }
    }
}

#[test]
fn each_hash_of_a_tile_is_the_root_of_the_entries_below_it() {
    let entries = numbered(3 * 256 + 17);
    let log = Log::of(&entries);
    for (level, below) in [(0, 1), (1, 256)] {
        let tiles = Tile::covering(TileKind::Hashes { level }, 0, log.frontier.size());
        let served: Vec<_> = tiles.flat_map(|tile| tile.nodes()).map(|node| log.nodes[&node]).collect();
        assert_eq!(served, entries.chunks_exact(below).map(root).collect::<Vec<_>>(), "level {level}");
    }
}

#[test]
fn an_entry_bundle_is_read_back_and_refused_when_cut_inside_an_entry() {
    let entries = [vec![], b"a".to_vec(), vec![7; 255], vec![0; 256], b"last".to_vec()];
    let bundle = write_entries(&entries);
    assert_eq!(bundle[..5], [0, 0, 0, 1, b'a']);
    let ends = [0, 2, 5, 262, 520, 526];
    for cut in 0..=bundle.len() {
        let whole = ends.iter().position(|&end| end == cut);
        let expected = whole.map(|count| entries[..count].iter().map(Vec::as_slice).collect::<Vec<_>>());
        assert_eq!(read_entries(&bundle[..cut]), expected, "cut at {cut}");
    }
}
