#!/usr/bin/env bash
# What builds the release archives.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda goreleaser goreleaser=2.11.2
on_path goreleaser/bin/goreleaser
