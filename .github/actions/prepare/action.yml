name: prepare
description: Gives Debian's Go image what .ci/install expects of a machine

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git config --global --add safe.directory '*'
        apt-get -qq update
        apt-get -qq install -y --no-install-recommends bzip2
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
