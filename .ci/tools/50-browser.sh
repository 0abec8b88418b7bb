#!/usr/bin/env bash
# The browser and the packages behind the web specialists. Tests link $WT_TEST_TOOLS/web/node_modules into their projects.
set -euo pipefail
source "$(dirname "$0")/../env"

from_debian chromium fonts-dejavu-core
from_npm web @playwright/test@1.65.2 axe-core@4.14.1 vitest@3.2.4 vite@6.3.5 jsdom@26.1.0 \
  @testing-library/dom@10.4.2 @testing-library/user-event@14.6.14
from_npm js-checks typescript@7.0.2 oxlint@1.97.0 @types/node@22.19.1 @types/k6@1.2.0
