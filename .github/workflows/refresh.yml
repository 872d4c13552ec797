# Keeps the tracker's database and reports on the partof-data branch. docs/deployment.md explains the rest.
name: Refresh

on:
  schedule:
    - cron: "23 */6 * * *" # off the hour, when GitHub drops the most scheduled runs
  workflow_dispatch:

permissions: {}

concurrency:
  group: partof-data
  cancel-in-progress: false

jobs:
  refresh:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # to replace the data branch
    env:
      PARTOF_ISSUE: ${{ vars.PARTOF_ISSUE || 'huggingface/diffusers#8384' }}
      PARTOF_BRANCH: partof-data
      PARTOF_DATA: data
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: action/constraints.txt
      - name: Install partof
        run: action/step install
      - name: Restore the database
        run: action/step restore
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Refresh
        run: action/step refresh
        env:
          GITHUB_TOKEN: ${{ secrets.PARTOF_TOKEN || github.token }}
      - name: Export the reports
        run: action/step export
      - name: Publish
        run: action/step publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
