name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - run: bash .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, python: "3.11" }
          - { os: macos-15-intel, python: "3.11" }
          - { os: windows-latest, python: "3.11" }
          - { os: ubuntu-24.04, python: "3.x" } # the newest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      # A runner could compile cryptography, which would hide that a user's Mac cannot.
      - run: python -m pip install --only-binary cryptography -e ".[test]"
      - run: python -m pytest -n auto -m "not (browser or accelerate or live)"
        env:
          PYTHONUTF8: "1" # The tests read their cases without naming an encoding.
