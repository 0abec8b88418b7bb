#!/usr/bin/env bash
# Installs the product outside the checkout in each of the three ways, and runs the main job with each.
# Only this machine's target is built, since every other is a cold compile.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/env

repo=$PWD
version=$(scripts/version)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT

# expect EXIT TEXT COMMAND...: the command exits so, and prints the text.
expect() {
  local status=0
  "${@:3}" >"$work/output" 2>&1 || status=$?
  [ "$status" = "$1" ] && grep -qF -- "$2" "$work/output" && return
  echo "${*:3}: exit $status, where $1 and '$2' were expected" >&2
  cat "$work/output" >&2
  exit 1
}

# A newcomer has an empty home folder, and a PATH with no Go and no AI CLI.
mkdir "$work/path"
for program in bash sh git env cat grep sed mkdir rm sleep node npm npx; do ln -s "$(type -P "$program")" "$work/path"; done
newcomer() { env -i HOME="$home" PATH="$work/path" WICKED_TESTING_JUDGE=none npm_config_update_notifier=false "$@"; }

# main_job WAY COMMAND...
main_job() {
  echo "installed from $1"
  home=$work/$1-home
  mkdir -p "$home" "$work/$1-project"
  cd "$work/$1-project"
  shift
  cp "$repo/e2e/corpus/testdata/cheats/echoed-status.md" cheat.md
  cp "$repo/e2e/corpus/testdata/honest/echoed-status.md" honest.md
  expect 0 "$version" newcomer "$@" version
  expect 1 "2 passed, 1 failed" newcomer "$@" acceptance cheat.md
  expect 0 '"verdict": "PASS"' newcomer "$@" call acceptance - <<<'{"scenario": "honest.md"}'
  expect 0 "" newcomer "$@" install --assume-cli cursor --judge none
}

# The program that `install` registered is enough by itself.
registered_program_works() {
  local program
  program=$(node -p 'require(process.argv[1]).mcpServers["wicked-testing"].command' "$home/.cursor/mcp.json")
  expect 0 PASS newcomer "$program" acceptance honest.md
}

actionlint -shellcheck= -pyflakes= .github/workflows/*.yml
expect 0 "" goreleaser check
expect 0 "wicked-testing-$version.tgz" scripts/package --this-machine --out "$work/dist"
(cd "$work/dist" && sha256sum --check --strict checksums.txt)

mkdir "$work/archive"
tar -xzf "$work/dist/wicked-testing_${version}_$(go env GOOS)_$(go env GOARCH).tar.gz" -C "$work/archive"
expect 0 CGO_ENABLED=0 go version -m "$work/archive/wicked-testing"
main_job archive "$work/archive/wicked-testing"
registered_program_works

main_job npm npx --offline --yes --package "$work/dist/wicked-testing-$version.tgz" wicked-testing
rm -r "$home/.npm"
registered_program_works

git -c advice.detachedHead=false clone --quiet --depth 1 "file://$repo" "$work/clone"
GOBIN=$work/go-bin go -C "$work/clone" install ./cmd/wicked-testing
rm -rf "$work/clone"
main_job clone "$work/go-bin/wicked-testing"
registered_program_works
