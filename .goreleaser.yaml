# scripts/package runs this. It only builds: the release workflow is what publishes.
version: 2
project_name: wicked-testing
dist: dist

builds:
  - main: ./cmd/wicked-testing
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*]

checksum:
  name_template: checksums.txt
  algorithm: sha256

snapshot:
  version_template: '{{ envOrDefault "WT_VERSION" .Version }}'

changelog:
  disable: true

release:
  disable: true
