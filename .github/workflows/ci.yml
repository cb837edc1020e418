name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # These need Linux, and a Chromium and a Firefox that are no Snaps. Some make namespaces of their own.
  linux:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95-trixie
      options: --init --shm-size=2g --privileged
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, ./dev matrix, ./dev firefox, ./dev wine]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: ${{ matrix.command }}

  packages:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      - run: ./dev package
      - run: cargo test --locked --workspace
      # The runner for Arm has no Chrome.
      - if: matrix.os != 'ubuntu-24.04-arm'
        run: ./dev core
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, packages]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Gather all systems' files, and list them for Homebrew and winget
        run: |
          mkdir -p target/dist
          for system in built/* built/ubuntu-24.04; do cp "$system"/* target/dist; done
          test -e "target/dist/pillion-mcp-${GITHUB_REF_NAME#v}.tgz"
          python3 manifests/release/listings.py
      - run: gh release create "$GITHUB_REF_NAME" target/dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
