# Builds the packages of a tag, and tries them on each system. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {contents: read}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.13"}
      - run: pip install build twine
      - run: python -m build
      - run: twine check --strict dist/*
      - name: The tag names the version in pyproject.toml
        if: github.ref_type == 'tag'
        run: test -f "dist/revgraph-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v6
        with: {name: dist, path: dist}

  install:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2, persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.11"}
      - uses: actions/download-artifact@v7
        with: {name: dist, path: dist}
      - run: pip install dist/*.whl
      - run: |
          revgraph index
          revgraph callers review/run.py:run
          revgraph review --provider none --base HEAD~1 --head HEAD
