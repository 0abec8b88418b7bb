#!/usr/bin/env bash
# The programs behind the load, chaos, integration and data specialists.
set -euo pipefail
source "$(dirname "$0")/../env"

from_debian hey
from_debian postgresql
from_conda k6 k6=1.2.3
from_go toxiproxy github.com/Shopify/toxiproxy/v2/cmd/server@v2.11.0
on_path k6/bin/k6
ln -sf "$WT_TEST_TOOLS/toxiproxy/bin/server" "$WT_TEST_TOOLS/bin/toxiproxy-server"
