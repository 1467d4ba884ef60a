#!/usr/bin/env bash
# Installs the product outside the checkout in each way that a user would, and runs it.
# Also checks the dependencies' licences and duplicates, and the workflows.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
# shellcheck source=tests/tools.sh
source tests/tools.sh
need cargo-deny actionlint shellcheck jq

step() { echo "== $*"; }
fail() { echo "install: $*" >&2; exit 1; }

step "licences, duplicates and workflows"
cargo deny --locked check licenses bans sources
actionlint

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Every build below is a debug build that shares the checkout's profiles and compiled dependencies.
export CARGO_BUILD_BUILD_DIR=${CARGO_TARGET_DIR:-$root/target}
export CARGO_TARGET_DIR=$work/target CARGO_INCREMENTAL=0
sed -n '/^\[profile\.dev\]/,$p' Cargo.toml >"$work/profiles.toml"
cargo_outside() { cargo --quiet --config "$work/profiles.toml" --config "$work/archives.toml" "$@"; }

# The fleet ends when this script does, which closes its input.
cargo build --quiet --locked --package celld-state-sim --example sim
coproc SIM { "$work/target/debug/examples/sim" 3 10; }
read -r fleet <&"${SIM[0]}"
nodes=$(jq -r '.nodes | join(",")' <<<"$fleet")
version=$(jq -r .version <<<"$fleet")

# try PREFIX: the command installed there plays the demo, and judges a fleet on both engines.
try() (
  cd "$1"
  bin/celld-state demo >demo.log 2>&1 || fail "the demo failed: $(cat demo.log)"
  for engine in native wasm; do
    bin/celld-state status --node "$nodes" --expect-version "$version" --engine "$engine" -o json |
      jq -e '.condition.reason == "Converged" and .application.observedNodes == 3' >/dev/null ||
      fail "status gave no verdict on the $engine engine"
  done
)

step "cargo install --git (the last commit)"
commit=$(git rev-parse HEAD)
(cd "$work" && cargo install --quiet --debug --locked --root from-git --git "file://$root" --rev "$commit" celld-state-cli)
try "$work/from-git"

step "cargo package"
crates=(celld-state celld-state-host celld-state-sim celld-state-cli)
cargo package --quiet --locked --allow-dirty --no-verify "${crates[@]/#/--package=}"
release=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
echo '[patch.crates-io]' >"$work/archives.toml"
for crate in "${crates[@]}"; do
  mkdir "$work/$crate"
  # Fresh times, or cargo would take an earlier run's build for this one.
  tar -xzmf "$work/target/package/$crate-$release.crate" -C "$work/$crate" --strip-components 1
  [[ -s $work/$crate/LICENSE-MIT && -s $work/$crate/LICENSE-APACHE ]] || fail "$crate has no licence texts"
  [[ $crate == celld-state-cli ]] || echo "$crate = { path = '$work/$crate' }" >>"$work/archives.toml"
done
cd "$work/celld-state-cli"
cargo_outside update --workspace
cargo_outside install --debug --locked --root "$work/from-archives" --path .
try "$work/from-archives"

step "a new crate on the host library"
cargo new --quiet --vcs none "$work/newcomer"
cd "$work/newcomer"
cp "$root/examples/fleet.rs" src/main.rs
cp "$root/Cargo.lock" .
cat >>Cargo.toml <<TOML
celld-state-host = "$release"
tokio = { version = "1", features = ["macros", "rt-multi-thread"] }
TOML
cargo_outside tree --edges all --prefix none >dependencies
grep -q '^celld-state-host ' dependencies || fail "the new crate doesn't use the host library"
if grep -E '^(wasmtime|cranelift|kube|k8s-openapi|object_store|reqwest|rustls)' dependencies; then
  fail "the host library brings in wasmtime, kube or object_store"
fi
mapfile -t addresses < <(jq -r '.nodes[]' <<<"$fleet")
cargo_outside run -- "$version" "${addresses[@]}"
