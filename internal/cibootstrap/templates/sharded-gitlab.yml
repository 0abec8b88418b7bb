# {{notice}}
wicked-testing-shard:
  # Use an image that has bash, git and what the scenarios need.
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  parallel: @COUNT@
  script:
    - |
      {{install}}
      SHARD=$CI_NODE_INDEX
      {{shard}}
  artifacts:
    expire_in: 1 day
    paths:
      - wicked-shard-$CI_NODE_INDEX.tar

wicked-testing:
  needs: [wicked-testing-shard]
  # Use an image that has bash, git and what the scenarios need.
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      {{install}}
      BASE=$CI_MERGE_REQUEST_DIFF_BASE_SHA
      {{merge}}
      SUMMARY=$(mktemp)
      {{gate}}
  artifacts:
    when: always
    expire_in: 14 days
    paths:
      - .wicked-testing/evidence
      - .wicked-testing/report.html
