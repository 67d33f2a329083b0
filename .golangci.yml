version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    # The arrows of docs/architecture.md. "lax" allows every import that is not denied.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: ["**/internal/**"]
          allow: [ampsim/internal]
          deny: [{pkg: ampsim, desc: internal is vocabulary and imports nothing above it}]
        bynet:
          list-mode: lax
          files: ["**/bynet/**"]
          allow: [ampsim/internal, ampsim/bynet]
          deny: [{pkg: ampsim, desc: bynet imports only internal}]
        parsing-engine:
          list-mode: lax
          files: ["**/parsing-engine/**", "!$test"]
          allow: [ampsim/internal, ampsim/parsing-engine]
          deny:
            - {pkg: ampsim, desc: the parsing engine imports only internal}
            - {pkg: os, desc: the parsing engine does no I/O}
            - {pkg: net, desc: the parsing engine does no I/O}
        coordinator:
          list-mode: lax
          files: ["**/coordinator/**"]
          allow: [ampsim/internal, ampsim/bynet, ampsim/parsing-engine, ampsim/coordinator]
          deny: [{pkg: ampsim, desc: the coordinator reaches AMPs and clients only over the BYNET}]
        ampnode:
          list-mode: lax
          files: ["**/ampnode/**"]
          allow: [ampsim/internal, ampsim/bynet, ampsim/parsing-engine, ampsim/ampnode]
          deny: [{pkg: ampsim, desc: an AMP reaches the coordinator and clients only over the BYNET}]
        loaders:
          list-mode: lax
          files: ["**/loaders/**"]
          allow: [ampsim/internal, ampsim/bynet, ampsim/parsing-engine, ampsim/loaders]
          deny: [{pkg: ampsim, desc: a client reaches nodes only over the BYNET}]
        lab:
          list-mode: lax
          files: ["**/lab/**"]
          allow: [ampsim/internal, ampsim/bynet, ampsim/parsing-engine, ampsim/loaders, ampsim/lab]
          deny: [{pkg: ampsim, desc: the lab works on a cluster from outside}]
formatters:
  enable: [gofmt]
