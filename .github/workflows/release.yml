name: Release

on:
  push:
    tags: ["v*"]
  # A run by hand builds and tests, and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, npm: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, npm: linux-arm64 }
          - { runner: macos-15, target: aarch64-apple-darwin, npm: darwin-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, npm: darwin-x64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, npm: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/checkrein${{ matrix.suffix }}
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install maturin==1.12.6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        name: Install musl, and tag the static wheel for glibc too
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
          echo "WHEEL_OPTIONS=--compatibility manylinux_2_17 musllinux_1_1" >> "$GITHUB_ENV"
      - if: runner.os == 'macOS'
        name: Install the bash that the tests compare the parser with
        run: brew install bash
      - if: runner.os != 'Windows'
        run: cargo test --workspace --locked
      - if: runner.os == 'Windows'
        run: cargo test --package checkrein --bins --test windows --locked
      - name: Build the binary and its wheel
        run: |
          read -ra options <<< "${WHEEL_OPTIONS:-}"
          packaging/wheel --release --target "$TARGET" --out target/dist "${options[@]}"
      - if: runner.os != 'Windows'
        run: packaging/check-binary "$PWD/$BINARY"
      - name: Check that the tag names this version
        if: github.event_name == 'push'
        run: test "$("$BINARY" --version)" = "checkrein ${GITHUB_REF_NAME#v}"
      - run: packaging/archive "$BINARY" "target/dist/checkrein-$TARGET"
      - run: packaging/npm/pack.py "$BINARY" ${{ matrix.npm }} target/dist
      - name: Keep one copy of the npm package that all platforms share
        if: matrix.npm != 'linux-x64'
        run: rm target/dist/checkrein-[0-9]*.tgz
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: |
            target/dist/*.*gz
            target/dist/*.whl
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- checkrein* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes checkrein* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
