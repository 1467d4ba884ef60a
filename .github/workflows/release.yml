# A tag such as v0.1.0 pushes the image and drafts a release that holds everything else.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Among the rest, CI proves that the modules in wasm/dist are built from this commit.
  ci:
    uses: ./.github/workflows/ci.yml

  packages:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version of the crates, the npm package and the chart
        run: |
          version=${GITHUB_REF_NAME#v}
          test "$(cargo metadata --no-deps --format-version 1 | jq -r '[.packages[].version] | unique[]')" = "$version"
          test "$(jq -r .version wasm/package.json)" = "$version"
          test "$(yq .version host/chart/Chart.yaml)" = "$version"
          test "$(yq .appVersion host/chart/Chart.yaml)" = "$version"
      - name: Collect the modules, the npm tarball and the chart
        run: |
          mkdir release
          cp wasm/dist/celld_state.wasm release/
          tar -czf "release/celld-state-$GITHUB_REF_NAME-modules.tar.gz" LICENSE-* -C wasm dist
          npm pack ./wasm --pack-destination release
          IMAGE=ghcr.io/${GITHUB_REPOSITORY,,} yq --inplace '.image.repository = strenv(IMAGE)' host/chart/values.yaml
          helm package host/chart --destination chart
          mv chart/*.tgz "release/celld-state-$GITHUB_REF_NAME-chart.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: release/
          if-no-files-found: error

  binaries:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        run: host/cli/build-static.sh --release --target "$TARGET"
      - if: runner.os != 'Linux'
        run: cargo build --release --locked --package celld-state-cli --target "$TARGET"
      - name: Run what was built
        run: '"target/$TARGET/release/celld-state" demo'
      - run: tar -czf "celld-state-$GITHUB_REF_NAME-$TARGET.tar.gz" README.md LICENSE-* -C "target/$TARGET/release" celld-state
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: celld-state-*.tar.gz
          if-no-files-found: error

  image:
    needs: [ci, packages, binaries]
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, arch: amd64 }
          - { runner: ubuntu-24.04-arm, arch: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build, run and push the image
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCH
          docker build --tag "$image" .
          docker run --rm "$image" demo
          docker push "$image"

  publish:
    needs: image
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Join the images under one tag
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum celld* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes celld* SHA256SUMS
