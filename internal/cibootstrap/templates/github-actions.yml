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

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install here what the scenarios need.
      - name: Gate
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          GITHUB_TOKEN: ${{ github.token }}
          WICKED_TESTING_JUDGE: ${{ vars.WICKED_TESTING_JUDGE || 'none' }}
          WICKED_TESTING_JUDGE_URL: ${{ vars.WICKED_TESTING_JUDGE_URL }}
          WICKED_TESTING_JUDGE_MODEL: ${{ vars.WICKED_TESTING_JUDGE_MODEL }}
          WICKED_TESTING_JUDGE_KEY: ${{ secrets.WICKED_TESTING_JUDGE_KEY }}
        run: |
          {{install}}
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
