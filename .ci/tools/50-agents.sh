#!/usr/bin/env bash
# What the running agents and the CI templates are tested with.
set -euo pipefail
source "$(dirname "$0")/../env"

# Only Debian's package has promtool. It is unpacked, since installing it would start a server.
unpack_prometheus() (
  mkdir -p "$WT_TEST_TOOLS/prometheus/lists/partial"
  cd "$WT_TEST_TOOLS/prometheus"
  apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User=root)
  "${apt[@]}" update && "${apt[@]}" download prometheus && dpkg-deb -x prometheus_*.deb .
)

once prometheus unpack_prometheus
from_conda actionlint actionlint=1.7.12
on_path prometheus/usr/bin/prometheus prometheus/usr/bin/promtool actionlint/bin/actionlint
