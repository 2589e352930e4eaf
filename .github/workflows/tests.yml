name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions: {contents: read}

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11", targets: lint test test-lowest}
          - {os: ubuntu-latest, python: "3.13", targets: test}
          - {os: macos-latest, python: "3.13", targets: test}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.targets }}

  # The other tests use shell scripts, signals and pseudo-terminals as their stand-ins.
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    env: {PYTHONUTF8: "1"}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.13"}
      - run: pip install --editable ".[dev]"
      - run: pytest -n auto tests/graph tests/indexer/languages tests/cli/test_platforms.py
