# {{notice}}
name: wicked-testing

on:
  pull_request:
  # An approving review can accept a changed check, so the gate runs again after one.
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  contents: read
  pull-requests: read

env:
  WICKED_TESTING_JUDGE: ${{ vars.WICKED_TESTING_JUDGE || 'none' }}
  WICKED_TESTING_JUDGE_URL: ${{ vars.WICKED_TESTING_JUDGE_URL }}
  WICKED_TESTING_JUDGE_MODEL: ${{ vars.WICKED_TESTING_JUDGE_MODEL }}
  WICKED_TESTING_JUDGE_KEY: ${{ secrets.WICKED_TESTING_JUDGE_KEY }}

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [@LIST@]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Install here what the scenarios need.
      - name: Run this shard
        env:
          SHARD: ${{ matrix.shard }}
        run: |
          {{install}}
          {{shard}}
      - uses: actions/upload-artifact@v4
        with:
          name: wicked-shard-${{ matrix.shard }}
          path: wicked-shard-${{ matrix.shard }}.tar
          retention-days: 1

  gate:
    needs: shard
    # A required check that is skipped counts as passed, so this one always runs.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install here what the scenarios need.
      - name: Drop any committed archive
        run: rm -f wicked-shard-*.tar
      - uses: actions/download-artifact@v4
        with:
          pattern: wicked-shard-*
          merge-multiple: true
      - name: Gate
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          {{install}}
          {{merge}}
          SUMMARY=$GITHUB_STEP_SUMMARY
          {{gate}}
      - name: Keep the evidence
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: wicked-testing-evidence
          path: |
            .wicked-testing/evidence
            .wicked-testing/report.html
          include-hidden-files: true
          retention-days: 14
