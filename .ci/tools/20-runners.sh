#!/usr/bin/env bash
# The real test runners that build guides are drafted for.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda pytest python=3.12 pytest=8.4.2
on_path pytest/bin/pytest

# A test links or copies $WT_TEST_TOOLS/NAME/node_modules into its project.
from_npm vitest vitest@3.2.4 vite@6.3.5
from_npm jest jest@29.7.0
from_npm mocha mocha@11.7.1

if ! cargo --version >/dev/null 2>&1; then
  from_conda rust rust=1.89.0
  on_path rust/bin/cargo rust/bin/rustc rust/bin/rustdoc
fi
