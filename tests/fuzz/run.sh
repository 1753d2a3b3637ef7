#!/usr/bin/env bash
# tests/fuzz/run.sh SECONDS fuzzes the Rust and the JavaScript readers side by side, guided by coverage, and then
# compares the two on every input that either fuzzer kept. Inputs and crashes stay in target/fuzz, and a further run goes
# on from there. It needs a C++ compiler, micromamba and `npm ci`, on x86-64 Linux.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/tools.sh
work=$PWD/target/fuzz
mkdir -p "$work"/{rust,js}
node tests/fuzz/seeds.js "$work/rust"
node tests/fuzz/seeds.js "$work/js"

target=$(rustc --print host-tuple)
coverage=(--cfg fuzzing -Cpasses=sancov-module)
for option in level=4 inline-8bit-counters pc-table trace-compares; do
    coverage+=("-Cllvm-args=-sanitizer-coverage-$option")
done
build=(cargo build --quiet --release --locked --manifest-path tests/fuzz/Cargo.toml --target-dir "$work/build")
RUSTFLAGS=${coverage[*]} "${build[@]}" --target "$target" --bin fuzz
"${build[@]}" --bin outcomes

once jazzer npm install --prefix "$tools/jazzer" --no-audit --no-fund @jazzer.js/core@4.0.0
# Jazzer is built for a newer C library than Debian 12 has.
conda_forge fuzz-node nodejs=24 sysroot_linux-64=2.39
libc=$tools/fuzz-node/x86_64-conda-linux-gnu/sysroot/lib64
node=("$libc/ld-linux-x86-64.so.2" --library-path "$libc:$tools/fuzz-node/lib" "$tools/fuzz-node/bin/node")
npx esbuild tests/fuzz/readers.js --bundle --platform=node --log-level=warning --outfile="$work/readers.cjs"

limits=("-max_total_time=$1" -max_len=8192 -timeout=10 -print_final_stats=1 "-artifact_prefix=$work/")
"$work/build/$target/release/fuzz" "${limits[@]}" "$work/rust" &>"$work/rust.log" &
rust=$!
status=0
"${node[@]}" "$tools/jazzer/node_modules/.bin/jazzer" "$work/readers.cjs" "$work/js" --disable_bug_detectors='.*' \
    -- "${limits[@]}" &>"$work/js.log" || status=1
wait "$rust" || status=1
grep -H 'DONE\|ERROR\|executed_units' "$work"/{rust,js}.log

"$work/build/release/outcomes" "$work"/{rust,js} | node tests/fuzz/compare.js
exit "$status"
