// Tlogcheck checks a copy of an answerd log with Go's own sumdb/note and sumdb/tlog.
//
//	tlogcheck -key VKEY -log DIR [-old CHECKPOINT] [-proof FILE -leaf FILE]
//
// DIR holds "checkpoint" and "tile/...", as served under /log. Every entry must be in the signed tree. With -old, the
// tree must extend that checkpoint. With -proof, that tlog-proof must lead from the leaf to its own checkpoint.
package main

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

const (
	tileHeight = 8
	tileWidth  = 1 << tileHeight
)

func main() {
	key := flag.String("key", "", "the verifierKey of /keys")
	folder := flag.String("log", "", "the copy of /log")
	old := flag.String("old", "", "an earlier checkpoint")
	proof := flag.String("proof", "", "a tlog-proof")
	leaf := flag.String("leaf", "", "the leaf that -proof is about")
	flag.Parse()
	log.SetFlags(0)

	verifier, err := note.NewVerifier(*key)
	check("key", err)
	tree, err := openCheckpoint(read(filepath.Join(*folder, "checkpoint")), verifier)
	check("checkpoint", err)
	// This reader authenticates each tile against the tree's root.
	hashes := tlog.TileHashReader(tree, mirror(*folder))
	check("tiles", checkEntries(mirror(*folder), tree, hashes))
	fmt.Printf("%d entries\n", tree.N)

	if *old != "" {
		earlier, err := openCheckpoint(read(*old), verifier)
		check("old checkpoint", err)
		check("consistency", checkExtends(tree, earlier, hashes))
		fmt.Printf("extends %d\n", earlier.N)
	}
	if *proof != "" {
		index, err := checkProof(read(*proof), []byte(read(*leaf)), verifier)
		check("proof", err)
		fmt.Printf("holds entry %d\n", index)
	}
}

func openCheckpoint(signed string, verifier note.Verifier) (tlog.Tree, error) {
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return tlog.Tree{}, err
	}
	// tlog.ParseTree accepts only the origin of Go's checksum database.
	lines := strings.Split(opened.Text, "\n")
	if len(lines) < 4 || lines[0] != verifier.Name() {
		return tlog.Tree{}, errors.New("not a checkpoint of this log")
	}
	size, err := strconv.ParseInt(lines[1], 10, 64)
	if err != nil {
		return tlog.Tree{}, err
	}
	root, err := tlog.ParseHash(lines[2])
	return tlog.Tree{N: size, Hash: root}, err
}

func checkEntries(copied mirror, tree tlog.Tree, hashes tlog.HashReader) error {
	for first := int64(0); first < tree.N; first += tileWidth {
		tile := tlog.Tile{H: tileHeight, L: -1, N: first / tileWidth, W: tileWidth}
		if first+tileWidth > tree.N {
			tile.W = int(tree.N - first)
		}
		entries, err := copied.readEntries(tile)
		if err != nil {
			return err
		}
		for offset, entry := range entries {
			index := first + int64(offset)
			path, err := tlog.ProveRecord(tree.N, index, hashes)
			if err == nil {
				err = tlog.CheckRecord(path, tree.N, tree.Hash, index, tlog.RecordHash(entry))
			}
			if err != nil {
				return fmt.Errorf("entry %d: %w", index, err)
			}
		}
	}
	return nil
}

func checkExtends(tree, earlier tlog.Tree, hashes tlog.HashReader) error {
	proof, err := tlog.ProveTree(tree.N, earlier.N, hashes)
	if err != nil {
		return err
	}
	return tlog.CheckTree(proof, tree.N, tree.Hash, earlier.N, earlier.Hash)
}

func checkProof(text string, leaf []byte, verifier note.Verifier) (int64, error) {
	head, checkpoint, _ := strings.Cut(text, "\n\n")
	var index int64
	if _, err := fmt.Sscanf(head, "c2sp.org/tlog-proof@v1\nindex %d", &index); err != nil {
		return 0, err
	}
	var path tlog.RecordProof
	for _, line := range strings.Split(head, "\n")[2:] {
		hash, err := tlog.ParseHash(line)
		if err != nil {
			return 0, err
		}
		path = append(path, hash)
	}
	tree, err := openCheckpoint(checkpoint, verifier)
	if err != nil {
		return 0, err
	}
	return index, tlog.CheckRecord(path, tree.N, tree.Hash, index, tlog.RecordHash(leaf))
}

// A mirror is a folder of tiles, and a tlog.TileReader.
type mirror string

func (mirror) Height() int                     { return tileHeight }
func (mirror) SaveTiles([]tlog.Tile, [][]byte) {}

func (m mirror) ReadTiles(tiles []tlog.Tile) ([][]byte, error) {
	bodies := make([][]byte, len(tiles))
	for i, tile := range tiles {
		bodies[i] = m.readTile(tile)
	}
	return bodies, nil
}

// C2SP's paths are Go's without the height, and with "entries" for "data".
func (m mirror) readTile(tile tlog.Tile) []byte {
	path := strings.NewReplacer("tile/8/data/", "tile/entries/", "tile/8/", "tile/").Replace(tile.Path())
	return []byte(read(filepath.Join(string(m), path)))
}

func (m mirror) readEntries(tile tlog.Tile) ([][]byte, error) {
	var entries [][]byte
	rest := m.readTile(tile)
	for len(rest) >= 2 {
		end := 2 + int(binary.BigEndian.Uint16(rest))
		if end > len(rest) {
			break
		}
		entries, rest = append(entries, rest[2:end]), rest[end:]
	}
	if len(rest) > 0 || len(entries) != tile.W {
		return nil, fmt.Errorf("%s is not %d entries", tile.Path(), tile.W)
	}
	return entries, nil
}

func read(path string) string {
	content, err := os.ReadFile(path)
	check("reading", err)
	return string(content)
}

func check(what string, err error) {
	if err != nil {
		log.Fatalf("%s: %v", what, err)
	}
}
