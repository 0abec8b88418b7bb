version: "2"

run:
  timeout: 15m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [depguard, errorlint, misspell, unconvert]
  exclusions:
    # Close, Remove and printing, whose errors nobody can act on.
    presets: [std-error-handling]
  settings:
    # Imports run one way: cmd, mcp, tools, the internal services, store and evidence, then the leaves.
    depguard:
      rules:
        tools:
          files: ["${base-path}/tools/**", "!$test"]
          deny:
            - pkg: github.com/wicked-testing/wicked-testing/mcp
              desc: mcp is a face on the tools
        services:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/wicked-testing/wicked-testing/mcp
              desc: a service may not import what calls it
            - pkg: github.com/wicked-testing/wicked-testing/tools
              desc: a service may not import what calls it
        storage:
          files: ["${base-path}/store/**", "${base-path}/evidence/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/wicked-testing/wicked-testing
              desc: store and evidence may import only the leaves
          allow:
            - github.com/wicked-testing/wicked-testing/internal/digest
            - github.com/wicked-testing/wicked-testing/internal/diskfile
            - github.com/wicked-testing/wicked-testing/internal/fault
            - github.com/wicked-testing/wicked-testing/internal/keys
            - github.com/wicked-testing/wicked-testing/internal/lazyre
            - github.com/wicked-testing/wicked-testing/internal/outcome
            - github.com/wicked-testing/wicked-testing/internal/project
            - github.com/wicked-testing/wicked-testing/internal/spelling
            - github.com/wicked-testing/wicked-testing/internal/stamp
            - github.com/wicked-testing/wicked-testing/internal/textfile
            - github.com/wicked-testing/wicked-testing/internal/verdict
            - github.com/wicked-testing/wicked-testing/internal/version
