name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/cache@v6
        with:
          path: .cache/test-model
          key: test-model-${{ hashFiles('scripts/check.py') }}
      - run: python scripts/check.py

  bundle:
    name: Bundle for ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only where the C library is at least as new as the builder's.
        # macos-latest is Apple silicon.
        os: [ubuntu-24.04, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: python scripts/bundle.py
      - run: python scripts/check.py scripts/bundling/smoke_test.py
      - uses: actions/upload-artifact@v7
        with:
          name: voice-literature-${{ matrix.os }}
          path: dist/voice-literature-*
          if-no-files-found: error
