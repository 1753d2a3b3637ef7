#!/usr/bin/env bash
# Builds the modules in plugins/dist, byte for byte the same on every machine.
#
#   plugins/build.sh [NAME...]           writes them (all of them, without a name)
#   plugins/build.sh --check [NAME...]   fails if one differs from what is committed
#
# It needs the pinned Rust with its wasm32-unknown-unknown target: from rustup, or in the folder ANSWERD_GUEST_RUST.
# js also needs Debian 12's clang. js and sheet need Node.js, which writes their descriptions.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly guest_rust=1.96.0
if [[ -n ${ANSWERD_GUEST_RUST:-} ]]; then
    export PATH="$ANSWERD_GUEST_RUST/bin:$PATH"
else
    export RUSTUP_TOOLCHAIN=$guest_rust
fi
if [[ $(rustc --version 2>/dev/null) != "rustc $guest_rust "* ]]; then
    echo "Install the guest toolchain: rustup toolchain install $guest_rust --target wasm32-unknown-unknown" >&2
    exit 1
fi

check=false
if [[ ${1:-} == --check ]]; then
    check=true
    shift
fi
names=("$@")
if ((${#names[@]} == 0)); then
    names=(law arxo js sheet loan policy)
fi

# Panic messages embed source paths, so each folder that differs between machines gets a fixed name.
# The last match wins.
remap() {
    local flags=("--remap-path-prefix=$PWD=/answerd") registry
    flags+=("--remap-path-prefix=$(rustc --print sysroot)/lib/rustlib/src/rust=/rustc/$(rustc -vV | sed -n 's/^commit-hash: //p')")
    for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
        flags+=("--remap-path-prefix=$registry=/registry")
    done
    (IFS=$'\x1f' && echo "${flags[*]}")
}

keep() {
    if ! $check; then
        install -D -m 644 "$1" "$2"
    elif ! cmp -s "$1" "$2"; then
        echo "$2 does not match its source; run plugins/build.sh $name" >&2
        exit 1
    fi
}

# QuickJS is C, whose assertions embed the folder that it is built in.
export CC_wasm32_unknown_unknown=clang CC_SHELL_ESCAPED_FLAGS=1
export CFLAGS_wasm32_unknown_unknown="-ffile-prefix-map=${PWD@Q}=/answerd"

for name in "${names[@]}"; do
    if [[ -d plugins/$name ]]; then
        manifest=plugins/$name/Cargo.toml module=plugins/dist/$name.wasm
    else
        manifest=plugins/examples/$name/Cargo.toml module=plugins/dist/examples/$name.wasm
    fi
    cargo fetch --quiet --locked --manifest-path "$manifest"
    CARGO_ENCODED_RUSTFLAGS=$(remap) cargo rustc --quiet --locked --manifest-path "$manifest" --lib --crate-type cdylib \
        --profile plugin --target wasm32-unknown-unknown --target-dir target/guest
    built=target/guest/$name.wasm
    cargo run --quiet --locked --package answerd-link --target-dir target/guest \
        <"target/guest/wasm32-unknown-unknown/plugin/answerd_$name.wasm" >"$built"
    keep "$built" "$module"

    # The daemon compiles these on their first use, and knows them by their descriptions until then.
    if [[ $name == js || $name == sheet ]]; then
        node plugins/describe.js "$built" >"${built%.wasm}.json"
        keep "${built%.wasm}.json" "${module%.wasm}.json"
    fi
done
