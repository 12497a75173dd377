name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      AGENT_CLIS: ${{ github.workspace }}/../npm
      NOSAYSO_TEST_NPM: ${{ github.workspace }}/../npm
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Let the tests make namespaces and sandboxes
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y bubblewrap socat slirp4netns iptables
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: xargs npm install --prefix "$AGENT_CLIS" <tests/npm-packages.txt
      - run: python dev.py ruff check
      - run: python dev.py mypy --strict
      - run: python dev.py lint-imports
      - run: python dev.py pytest -n auto
