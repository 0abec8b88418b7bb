#!/usr/bin/env bash
# The oldest bash on offer, to run blocks in beside the system's own.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda old-bash bash=4.4.18
