# Builds the zip, and tests its very libraries on each desktop. A tag such as v0.1.0 also drafts a
# release that carries the zip.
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

jobs:
  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: mamba-org/setup-micromamba@v3
        with: { init-shell: none }
      - run: cargo xtask package --all
      # The desktops are tested below, each on a machine of its own kind.
      - run: cargo xtask check-platforms web
      - uses: actions/upload-artifact@v6
        with: { name: smooth, path: dist/*.zip, if-no-files-found: error }

  test:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, options: "" }
          - { runner: ubuntu-24.04-arm, options: "" }
          # These runners have no OpenGL to render with.
          - { runner: windows-2022, options: --skip pixels }
          - { runner: macos-15, options: --skip pixels }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v7
        with: { name: smooth, path: dist }
      - run: |
          unzip -q dist/*.zip -d dist
          mv dist/*/addons/smooth/bin godot_project/addons/smooth/
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes xvfb libgl1 libgl1-mesa-dri mesa-vulkan-drivers libxcursor1 libxi6 libxinerama1 libxrandr2
      - run: cargo xtask test --no-build ${{ matrix.options }}

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: { name: smooth }
      # Naming the file makes a tag fail that is not the version in Cargo.toml.
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create --draft --generate-notes "$GITHUB_REF_NAME" "smooth-${GITHUB_REF_NAME#v}.zip"
