#!/usr/bin/env bash
# The linter, and a Node that the npm tools accept.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda lint golangci-lint=2.12.2
from_conda node nodejs=22
on_path lint/bin/golangci-lint node/bin/node node/bin/npm node/bin/npx
