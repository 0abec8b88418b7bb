#!/usr/bin/env bash
# The programs that our complexity figures are compared with, and real source to compare them on.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda complexity python=3.12 lizard=1.20.0 radon=6.0.1
from_go gocyclo github.com/fzipp/gocyclo/cmd/gocyclo@v0.6.0
from_npm complexity-js eslint@8.57.1 @typescript-eslint/parser@7.18.0 typescript@5.5.4 rxjs@7.8.1
on_path complexity/bin/lizard complexity/bin/radon gocyclo/bin/gocyclo

from_debian bsh-src librust-regex-syntax-dev
unpack_sources() {
  local to=$WT_TEST_TOOLS/complexity-debian
  mkdir -p "$to/java" "$to/rust"
  tar -xzf /usr/src/bsh-src/bsh.tar.gz -C "$to/java" && cp -r /usr/share/cargo/registry/regex-syntax-*/src/{ast,hir} "$to/rust"
}
once complexity-debian unpack_sources
