# Builds the library for every platform, tests those very files on the three desktops, and puts
# them into one zip. A tag such as v0.1.0 also drafts a release that carries the zip.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

# Each build leaves bin/PLATFORM/LIBRARY, as addon.gdextension names it.
jobs:
  linux:
    strategy:
      matrix:
        include:
          - { arch: x86_64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    # A library needs the glibc that it was linked against, or a later one. This has 2.28.
    container: almalinux:8
    steps:
      - run: dnf install --assumeyes gcc git-core
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: |
          cargo build --locked --release --package smooth
          install -D target/release/libsmooth.so bin/linux-${{ matrix.arch }}/libsmooth.so
      - uses: actions/upload-artifact@v4
        with: { name: "library-linux-${{ matrix.arch }}", path: bin, if-no-files-found: error }

  windows:
    runs-on: windows-2022
    env:
      # Players then need no Visual C++ redistributable.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: |
          cargo build --locked --release --package smooth --target x86_64-pc-windows-msvc
          install -D target/x86_64-pc-windows-msvc/release/smooth.dll bin/windows-x86_64/smooth.dll
      - uses: actions/upload-artifact@v4
        with: { name: library-windows, path: bin, if-no-files-found: error }

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
        with: { targets: "aarch64-apple-darwin,x86_64-apple-darwin" }
      - run: |
          cargo build --locked --release --package smooth \
            --target aarch64-apple-darwin --target x86_64-apple-darwin
          mkdir -p bin/macos
          lipo -create -output bin/macos/libsmooth.dylib target/*-apple-darwin/release/libsmooth.dylib
          codesign --force --sign - bin/macos/libsmooth.dylib
      - uses: actions/upload-artifact@v4
        with: { name: library-macos, path: bin, if-no-files-found: error }

  android:
    strategy:
      matrix:
        include:
          - { arch: arm64, target: aarch64-linux-android }
          - { arch: x86_64, target: x86_64-linux-android }
    runs-on: ubuntu-24.04
    env:
      TARGET: ${{ matrix.target }}
      # Android 15 and later may use pages of 16 KiB.
      RUSTFLAGS: -C link-arg=-Wl,-z,max-page-size=16384
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
        with: { targets: "${{ matrix.target }}" }
      - run: |
          linker="$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin/${TARGET}24-clang"
          cargo build --locked --release --package smooth --target "$TARGET" \
            --config "target.$TARGET.linker='$linker'"
          install -D "target/$TARGET/release/libsmooth.so" bin/android-${{ matrix.arch }}/libsmooth.so
      - uses: actions/upload-artifact@v4
        with: { name: "library-android-${{ matrix.arch }}", path: bin, if-no-files-found: error }

  test:
    needs: [linux, windows, macos]
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, options: "" }
          # These runners have no OpenGL to render with.
          - { runner: windows-2022, options: --skip pixels }
          - { runner: macos-15, options: --skip pixels }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v4
        with: { pattern: library-*, merge-multiple: true, path: godot_project/addons/smooth/bin }
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes xvfb libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxrandr2
      - run: cargo xtask test --no-build ${{ matrix.options }}

  package:
    needs: [test, android]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v4
        with: { pattern: library-*, merge-multiple: true, path: bin }
      - run: cargo xtask package --libraries bin
      - uses: actions/upload-artifact@v4
        with: { name: smooth, path: dist/*.zip, if-no-files-found: error }
      # Naming the file makes a tag fail that is not the version in Cargo.toml.
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create --draft --generate-notes "$GITHUB_REF_NAME" "dist/smooth-${GITHUB_REF_NAME#v}.zip"
