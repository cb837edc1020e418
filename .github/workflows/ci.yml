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
  # The browser tests need Linux, and a Chromium and a Firefox that are no Snaps.
  browsers:
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-trixie
      options: --init --shm-size=2g
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, ./dev matrix, ./dev firefox]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: ${{ matrix.command }}

  packages:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, so that the binary asks for an old C library.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: ./dev package
      - run: cargo test --locked --release --workspace
      - name: Open and read a page in the runner's Chrome
        run: PILLION_HOME="$RUNNER_TEMP/home" PILLION_BROWSER=chrome PILLION_DISPLAY=headless target/release/pillion doctor
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [browsers, packages]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
