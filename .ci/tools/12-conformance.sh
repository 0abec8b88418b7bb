#!/usr/bin/env bash
# The protocol's own conformance checks, for `serve --http`.
set -euo pipefail
source "$(dirname "$0")/../env"

from_npm conformance @modelcontextprotocol/conformance@0.1.16
