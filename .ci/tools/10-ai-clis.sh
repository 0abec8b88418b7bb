#!/usr/bin/env bash
# The AI CLIs that the judge and the installer are tested with. They stay off PATH:
# a test names the one it wants, so that none is ever started by accident.
set -euo pipefail
source "$(dirname "$0")/../env"

from_npm claude @anthropic-ai/claude-code@2.1.358
from_npm codex @openai/codex@0.177.3
from_npm gemini @google/gemini-cli@0.72.0
from_npm copilot @github/copilot@1.0.102
from_npm opencode opencode-ai@1.19.5
