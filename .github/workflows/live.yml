# Reads the first tracker on the real GitHub, with the job's token and with none. It writes nothing.
name: Live

on:
  schedule:
    - cron: "41 5 * * 2"
  workflow_dispatch:

permissions: {}

jobs:
  live:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e ".[test]"
      - run: python -m pytest -m live tests/github/test_live.py
        env:
          PARTOF_LIVE_TOKEN: ${{ github.token }}
          PARTOF_LIVE_API_URL: ${{ github.api_url }}
