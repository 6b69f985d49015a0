name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        stages: [lint, tests api interop, cluster, python, airflow, oldest]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The stage api builds the last release.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Let a cluster test hide a folder from its workers
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Under CI=true, a test that lacks its public data fails. Here there is none, so those skip.
      - run: env -u CI .ci/run ${{ matrix.stages }}
