#!/usr/bin/env bash
# The MCP Inspector, a client that shares no code with our server.
set -euo pipefail
source "$(dirname "$0")/../env"

from_npm inspector @modelcontextprotocol/inspector@2.12.0
