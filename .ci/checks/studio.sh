#!/usr/bin/env bash
# Lints and type-checks the studio's page, and lints its browser test.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/env

tools=$WT_TEST_TOOLS/js-checks/node_modules/.bin
"$tools/oxlint" --deny-warnings internal/studio/page e2e/studio/testdata
"$tools/tsc" --noEmit --allowJs --checkJs --strict --target es2024 --module preserve --types "" internal/studio/page/*.{js,d.ts}
