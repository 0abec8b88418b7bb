#!/usr/bin/env bash
# The programs behind the load, chaos, integration, data and observability specialists.
set -euo pipefail
source "$(dirname "$0")/../env"

from_debian hey
from_debian postgresql
from_conda k6 k6=1.2.3
from_go toxiproxy github.com/Shopify/toxiproxy/v2/cmd/server@v2.11.0
from_npm otel @opentelemetry/api@1.9.0 @opentelemetry/sdk-trace-base@2.0.1 @opentelemetry/core@2.0.1 \
  @opentelemetry/exporter-trace-otlp-http@0.203.0 @opentelemetry/exporter-trace-otlp-proto@0.203.0
on_path k6/bin/k6
ln -sf "$WT_TEST_TOOLS/toxiproxy/bin/server" "$WT_TEST_TOOLS/bin/toxiproxy-server"
