# {{notice}}
steps:
  # Use an agent that has bash, git and what the scenarios need.
  - label: wicked-testing shard
    parallelism: @COUNT@
    command: |
      {{install}}
      SHARD=$((BUILDKITE_PARALLEL_JOB + 1))
      {{shard}}
      buildkite-agent artifact upload "wicked-shard-$SHARD.tar"
  - wait
  - label: wicked-testing
    command: |
      {{install}}
      git fetch --quiet origin "${BUILDKITE_PULL_REQUEST_BASE_BRANCH:-$BUILDKITE_PIPELINE_DEFAULT_BRANCH}"
      BASE=$(git merge-base HEAD FETCH_HEAD)
      buildkite-agent artifact download 'wicked-shard-*.tar' .
      {{merge}}
      SUMMARY=$(mktemp)
      {{gate}}
    artifact_paths:
      - .wicked-testing/evidence/**/*
      - .wicked-testing/report.html
