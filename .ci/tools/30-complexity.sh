#!/usr/bin/env bash
# The programs that our complexity figures are compared with.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda complexity python=3.12 lizard=1.20.0 radon=6.0.1
from_go gocyclo github.com/fzipp/gocyclo/cmd/gocyclo@v0.6.0
on_path complexity/bin/lizard complexity/bin/radon gocyclo/bin/gocyclo
