#!/usr/bin/env bash
# Builds celld-state as a static Linux binary, for the image and for releases. Arguments go to Cargo.
set -euo pipefail
cd "$(dirname "$0")"
# In RUSTFLAGS the flag would reach the procedural macros too, which can't be static.
exec cargo rustc --locked --bin celld-state "$@" -- -C target-feature=+crt-static -C strip=symbols
