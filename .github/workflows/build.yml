name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends stockfish
      - run: make lint
      - run: make test

  # Each package's pyproject.toml says which wheels to build, and how to test each once installed.
  wheels:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install cibuildwheel==4.4.0
      # Arena comes first, since the plugins' tests install it from wheelhouse.
      - run: cibuildwheel .
      - run: cibuildwheel plugins/arena-chess
      - run: cibuildwheel plugins/arena-openspiel
      - uses: actions/upload-artifact@v6
        with:
          name: wheels-${{ matrix.runner }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  sources:
    name: sdists and pure wheels
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install build
      # A package with a setup.py is compiled, so its wheels come from the job above.
      - run: |
          for package in . plugins/*; do
            if [ -f "$package/setup.py" ]; then
              ARENA_INTERPRETED=1 python -m build --sdist --outdir dist "$package"
            else
              python -m build --outdir dist "$package"
            fi
          done
      - uses: actions/upload-artifact@v6
        with:
          name: sources
          path: dist/*
          if-no-files-found: error
