# Runs the verdict cases on the releases of Lean that projects pin. docs/releases.md says what is known of each.
name: releases

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 4 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  cases:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        release: [4.24.0, 4.27.0, 4.31.0, 4.33.0, 4.34.1, 4.35.0-rc2, 4.37.0-rc1]
    env:
      FORMAL_TEST_RELEASE: ${{ matrix.release }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install Lean through elan
        run: |
          curl -sSfL https://github.com/leanprover/elan/releases/latest/download/elan-x86_64-unknown-linux-gnu.tar.gz | tar -xz -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/elan-init" -y --no-modify-path --default-toolchain "leanprover/lean4:v$FORMAL_TEST_RELEASE"
          "$HOME/.elan/bin/lean" --version
          # The scripts have a home folder of their own, so they get the toolchain and not elan's proxy.
          echo "$("$HOME/.elan/bin/lean" --print-prefix)/bin" >> "$GITHUB_PATH"
      - name: Commands that need no helper
        run: go test -timeout 20m ./internal/dev/e2e -run 'TestScripts/^(no-helper|scan-examples|mathlib)$'
      - name: Verdict cases
        if: ${{ !cancelled() }}
        run: FORMAL_TEST_FULL=1 go test -timeout 40m ./cmd/formal -run TestCases
