#!/usr/bin/env bash
# Builds the plugin. The same clang and lld give the same bytes from any folder.
set -euo pipefail
export LC_ALL=C # The order of the sources is the order of the code.

if [[ $# -ne 1 ]]; then
  echo "usage: $0 OUTPUT" >&2
  exit 2
fi

# clang runs wasm-opt after an optimised link if it finds one, so compile and link apart.
objects=$(mktemp -d)
trap 'rm -rf "$objects"' EXIT
for source in "$(dirname "${BASH_SOURCE[0]}")"/src/*.c; do
  clang --target=wasm32 -mcpu=mvp -std=c11 -ffreestanding -Os -Wall -Wextra -Werror \
    -c "$source" -o "$objects/$(basename "$source" .c).o"
done
clang --target=wasm32 -nostdlib -Wl,--no-entry,--strip-all,--stack-first "$objects"/*.o -o "$1"
