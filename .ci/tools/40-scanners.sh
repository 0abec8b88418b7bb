#!/usr/bin/env bash
# The programs behind the mutation, fuzz, security and infrastructure specialists.
set -euo pipefail
source "$(dirname "$0")/../env"

from_conda iac opentofu=1.11.5 conftest=0.68.0
from_conda hypothesis python=3.12 pytest=8.4.2 hypothesis=6.170.1
from_npm fast-check fast-check@4.11.0
from_npm stryker @stryker-mutator/core@10.1.1
from_go gremlins github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0
from_go gitleaks github.com/zricethezav/gitleaks/v8@v8.30.1
from_go gosec github.com/securego/gosec/v2/cmd/gosec@v2.26.1
on_path iac/bin/tofu iac/bin/conftest gremlins/bin/gremlins gitleaks/bin/gitleaks gosec/bin/gosec
