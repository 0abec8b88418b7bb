name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  WT_TEST_WITHOUT_SHARED: "1"

jobs:
  linux:
    runs-on: ubuntu-latest
    # The test tools are Debian's packages, by their names there.
    container:
      image: golang:1.26-bookworm
      options: --init
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: .ci/run

  # Tests that need an outside program skip here, and say which.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      CGO_ENABLED: "0"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: The main job
        run: go run ./cmd/wicked-testing acceptance examples/
      - run: scripts/suite
        if: ${{ !cancelled() }}
