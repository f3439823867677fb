name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  DEBIAN_FRONTEND: noninteractive

jobs:
  checks:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command:
          - bash .ci/run --full
          - tools/matrix clang no-openmp
          - tools/matrix '*-newest'
          - tools/matrix eigen-only libc++ mingw
          - tools/matrix asan
          - tools/matrix tsan
          - tools/matrix aarch64
          - tools/matrix 'accuracy-*'
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates bzip2 make binutils libc6-dev
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .github/install_toolchain /usr/local/bin
      - run: ${{ matrix.command }}
