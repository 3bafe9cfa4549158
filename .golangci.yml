version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        # The learning library computes and nothing else: no I/O, logger or metrics.
        horde:
          files: ["${config-path}/horde/**", "!$test", "!**/internal/vectorize/**"]
          deny:
            - {pkg: github.com/horde/horde/sensors, desc: the learner knows nothing of sources}
            - {pkg: github.com/horde/horde/grid, desc: the learner knows nothing of the simulator}
            - {pkg: github.com/horde/horde/room, desc: the learner knows nothing of the simulator}
            - {pkg: github.com/prometheus, desc: metrics belong to the daemon}
            - {pkg: go.uber.org/zap, desc: the library returns errors and does not log}
            - {pkg: log, desc: the library returns errors and does not log}
            - {pkg: net, desc: the library does no I/O}
            - {pkg: os, desc: the library does no I/O}
        sensors:
          files: ["${config-path}/sensors/**", "!$test"]
          deny:
            - {pkg: github.com/horde/horde/horde, desc: sources know nothing of the learner}
            - {pkg: github.com/horde/horde/grid, desc: the simulator is passed in as a transport}
            - {pkg: github.com/horde/horde/room, desc: the simulator is passed in as a transport}
        # The exact answers must be independent of the learner that they check.
        grid:
          files: ["${config-path}/grid/**", "!$test", "!**/*acquire*", "!**/acquire/**"]
          deny:
            - {pkg: github.com/horde/horde/horde, desc: only the acquire experiment uses the learner}
            - {pkg: github.com/horde/horde/sensors, desc: the simulator speaks bytes}
        # So must the robot that the learner is judged on.
        room:
          files: ["${config-path}/room/**", "${config-path}/internal/simline/**", "!$test"]
          deny:
            - {pkg: github.com/horde/horde/horde, desc: the simulator knows nothing of the learner}
            - {pkg: github.com/horde/horde/sensors, desc: the simulator speaks bytes}
        everywhere:
          deny:
            - {pkg: C$, desc: plain go build must give a static binary}
            - {pkg: math/rand$, desc: use math/rand/v2}
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # The classic dashboard format is the one that older releases of Grafana read too.
      - {linters: [staticcheck], text: 'SA1019: .*grafana-foundation-sdk/go/dashboard\.'}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/horde/horde]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
