name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm
      options: --init
    timeout-minutes: 90
    env:
      WT_TEST_WITHOUT_SHARED: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - name: The tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(scripts/version)"
      - run: scripts/release --dry-run
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          if-no-files-found: error
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.tgz
            dist/checksums.txt

  # A job of its own, so that no test runs beside the rights to publish.
  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - run: sha256sum --check --strict checksums.txt
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # npm trusts this workflow by its identity, so there is no token.
      - run: npm publish ./wicked-testing-*.tgz --provenance
