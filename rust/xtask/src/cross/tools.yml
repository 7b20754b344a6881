# What `cargo xtask package --all` builds with. micromamba installs it into xtask's cache.
channels: [conda-forge]
dependencies:
  - rust=1.94.0
  - rust-src=1.94.0
  - rust-std-aarch64-unknown-linux-gnu=1.94.0
  - rust-std-aarch64-apple-darwin=1.94.0
  - rust-std-x86_64-apple-darwin=1.94.0
  - rust-std-aarch64-apple-ios=1.94.0
  - emscripten=4.0.9
  - python=3.12
  - pip
  - pip: [cargo-zigbuild==0.23.4, ziglang==0.15.2]
