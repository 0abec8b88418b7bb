#!/usr/bin/env bash
# Lints and type-checks the JavaScript that specialists and build guides run, and the npm wrapper.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/env

mapfile -t scripts < <(git ls-files 'internal/specialist/*.js' 'internal/onboard/*.js' 'npm/*.js' | grep -v /testdata/)
tools=$WT_TEST_TOOLS/js-checks/node_modules
"$tools/.bin/oxlint" --deny-warnings "${scripts[@]}"

# The types are installed outside the repository, so the scripts are checked in a copy beside a link to them.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar c "${scripts[@]}" | tar x -C "$copy"
ln -s "$WT_TEST_TOOLS/web/node_modules" "$copy/node_modules"
cd "$copy"
"$tools/.bin/tsc" --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2023 --module preserve --moduleDetection force \
  --typeRoots "$tools/@types" --types node,k6 "${scripts[@]}"
