#!/usr/bin/env bash
# What the running agents and the CI templates are tested with.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda prometheus prometheus=2.34.0
from_conda actionlint actionlint=1.7.12
on_path prometheus/bin/prometheus prometheus/bin/promtool actionlint/bin/actionlint
