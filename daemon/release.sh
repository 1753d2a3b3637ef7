#!/usr/bin/env bash
# Builds answerd-VERSION-TARGET.tar.gz for this machine, and prints its path.
#
#   daemon/release.sh OUTPUT_FOLDER [BINARY]
#
# Given a binary, it packs that one and builds nothing.
set -euo pipefail

if (($# < 1 || $# > 2)); then
    echo "usage: $0 OUTPUT_FOLDER [BINARY]" >&2
    exit 2
fi
mkdir -p "$1"
output=$(realpath "$1")
binary=${2:+$(realpath "$2")}
cd "$(dirname "$0")/.."

if [[ -z $binary ]]; then
    cargo build --release --locked
    binary=${CARGO_TARGET_DIR:-target}/release/answerd
fi
version=$("$binary" --version)
name=answerd-${version#answerd }-$(rustc --print host-tuple)

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
root=$staging/$name
mkdir -p "$root/completions"
install -m 755 "$binary" "$root/answerd"
cp -R LICENSE-APACHE LICENSE-MIT README.md docs daemon/answerd.service "$root"
"$binary" completions bash >"$root/completions/answerd.bash"
"$binary" completions fish >"$root/completions/answerd.fish"
"$binary" completions zsh >"$root/completions/_answerd"
"$binary" man "$root/man"
"$binary" verifier >"$root/verify.html"

tar -czf "$output/$name.tar.gz" --owner=0 --group=0 --numeric-owner -C "$staging" "$name"
echo "$output/$name.tar.gz"
