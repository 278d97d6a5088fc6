version: "2"
run:
  build-tags: [acceptance]
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions:
        # It changes the diagnostic in place, and returns it only for chaining.
        - (*github.com/engine/engine/internal/diag.Diagnostic).WithHint
    # Imports point down the layers of docs/architecture.md. Tests may reach up.
    depguard:
      rules:
        # The test bed serves tests alone.
        product:
          list-mode: lax
          files:
            - "${base-path}/cmd/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/testbed
        # Showing something needs no project.
        render:
          list-mode: lax
          files:
            - "${base-path}/cmd/internal/render/**"
            - "${base-path}/cmd/internal/modsource/**"
            - "${base-path}/cmd/internal/lookup/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/cmd/cli
            - pkg: github.com/engine/engine/cmd/internal/project
        # What a plan says is worked out once, and knows none of the forms in which it is shown.
        render-review:
          list-mode: lax
          files:
            - "${base-path}/cmd/internal/render/review/**"
            - "${base-path}/cmd/internal/render/trace/**"
            - "${base-path}/cmd/internal/render/diff/**"
            - "${base-path}/cmd/internal/render/value/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/cmd/internal/render$
            - pkg: github.com/engine/engine/cmd/internal/render/markdown
            - pkg: github.com/engine/engine/cmd/internal/render/page
            - pkg: github.com/engine/engine/cmd/internal/render/watch
        # A project knows no flags, and writes nothing for the user itself.
        project:
          list-mode: lax
          files:
            - "${base-path}/cmd/internal/project/**"
            - "${base-path}/cmd/internal/group/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/cmd/cli
            - pkg: github.com/engine/engine/cmd/internal/render
        # Mocks, and the running and reporting of tests, serve tests in any language.
        testing:
          list-mode: lax
          files:
            - "${base-path}/cmd/internal/mock/**"
            - "${base-path}/cmd/internal/testrun/**"
            - "${base-path}/cmd/internal/testreport/**"
            - "!$test"
          allow:
            - github.com/engine/engine/lang/ir
          deny:
            - pkg: go.starlark.net
            - pkg: github.com/engine/engine/lang
            - pkg: github.com/engine/engine/cmd/cli
            - pkg: github.com/engine/engine/cmd/internal/project
            - pkg: github.com/engine/engine/cmd/internal/sandbox
            - pkg: github.com/engine/engine/cmd/internal/startest
            - pkg: github.com/engine/engine/cmd/internal/tftest
        # The language server reaches no state, and providers only through its workspace.
        lsp:
          list-mode: lax
          files:
            - "${base-path}/cmd/internal/lsp/**"
            - "!${base-path}/cmd/internal/lsp/workspace/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/cmd/cli
            - pkg: github.com/engine/engine/cmd/internal/project
            - pkg: github.com/engine/engine/cmd/internal/modsource
            - pkg: github.com/engine/engine/libraries/
            - pkg: github.com/engine/engine/runtime
            - pkg: github.com/engine/engine/state$
            - pkg: github.com/engine/engine/state/
        # Stack files and inputs stand alone.
        cfg:
          list-mode: lax
          files:
            - "${base-path}/cfg/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/policy
            - github.com/engine/engine/encrypt
          deny:
            - pkg: github.com/engine/engine/
        # A front end makes a Program, and runs nothing.
        lang:
          list-mode: lax
          files:
            - "${base-path}/lang/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/lang
            - github.com/engine/engine/syntax
            - github.com/engine/engine/policy
            - github.com/engine/engine/libraries$
            - github.com/engine/engine/state$
          deny:
            - pkg: github.com/engine/engine/
        # What both languages share knows neither.
        lang-shared:
          list-mode: lax
          files:
            - "${base-path}/lang/internal/front/**"
            - "${base-path}/lang/ir/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/lang$
            - pkg: github.com/engine/engine/lang/hcl
            - pkg: github.com/engine/engine/lang/internal/script
            - pkg: github.com/engine/engine/lang/internal/late
            - pkg: github.com/engine/engine/lang/internal/lift
            - pkg: github.com/engine/engine/lang/internal/tf
        # Late values know nothing of what a script declares.
        lang-late:
          list-mode: lax
          files:
            - "${base-path}/lang/internal/late/**"
            - "${base-path}/lang/internal/lift/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/lang$
            - pkg: github.com/engine/engine/lang/hcl
            - pkg: github.com/engine/engine/lang/internal/front
            - pkg: github.com/engine/engine/lang/internal/script
            - pkg: github.com/engine/engine/lang/internal/tf
        # Terraform modules need no Starlark.
        lang-terraform:
          list-mode: lax
          files:
            - "${base-path}/lang/internal/tfconfig/**"
            - "${base-path}/lang/internal/tfbackend/**"
            - "${base-path}/lang/internal/tflower/**"
            - "${base-path}/lang/hclload/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/lang$
            - pkg: github.com/engine/engine/lang/internal/script
            - pkg: github.com/engine/engine/lang/internal/late
            - pkg: github.com/engine/engine/lang/internal/lift
        # Reading a module comes before lowering it.
        lang-reading:
          list-mode: lax
          files:
            - "${base-path}/lang/internal/tfconfig/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/lang/internal/tflower
            - pkg: github.com/engine/engine/lang/internal/tfbackend
        # The runtime knows no front end, gRPC, concrete backend or terminal.
        runtime:
          list-mode: lax
          files:
            - "${base-path}/runtime/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/runtime/internal
            - github.com/engine/engine/policy
            - github.com/engine/engine/lang/ir
            - github.com/engine/engine/libraries$
            - github.com/engine/engine/state$
            - github.com/engine/engine/encrypt$
          deny:
            - pkg: github.com/engine/engine/
            - pkg: google.golang.org/grpc
            - pkg: golang.org/x/term
        # No phase calls another.
        runtime-phases:
          list-mode: lax
          files:
            - "${base-path}/runtime/internal/planning/**"
            - "${base-path}/runtime/internal/applying/**"
            - "${base-path}/runtime/internal/refreshing/**"
            - "${base-path}/runtime/internal/inspecting/**"
            - "${base-path}/runtime/internal/validating/**"
            - "${base-path}/runtime/internal/editing/**"
            - "${base-path}/runtime/internal/discovering/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/runtime/internal/planning
            - pkg: github.com/engine/engine/runtime/internal/applying
            - pkg: github.com/engine/engine/runtime/internal/refreshing
            - pkg: github.com/engine/engine/runtime/internal/inspecting
            - pkg: github.com/engine/engine/runtime/internal/validating
            - pkg: github.com/engine/engine/runtime/internal/editing
            - pkg: github.com/engine/engine/runtime/internal/discovering
        # Apply does what the plan says, and decides nothing.
        runtime-apply:
          list-mode: lax
          files:
            - "${base-path}/runtime/internal/applying/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/runtime/internal/walk
            - pkg: github.com/engine/engine/runtime/internal/decide
            - pkg: github.com/engine/engine/runtime/internal/orphan
        # The walk knows its decider only by an interface.
        runtime-walk:
          list-mode: lax
          files:
            - "${base-path}/runtime/internal/walk/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/runtime/internal/decide
            - pkg: github.com/engine/engine/runtime/internal/orphan
            - pkg: github.com/engine/engine/runtime/internal/outputs
            - pkg: github.com/engine/engine/runtime/internal/adoption
            - pkg: github.com/engine/engine/runtime/internal/provision
            - pkg: github.com/engine/engine/runtime/internal/enforce
            - pkg: github.com/engine/engine/runtime/internal/owner
            - pkg: github.com/engine/engine/runtime/internal/trigger
            - pkg: github.com/engine/engine/runtime/internal/invoke
            - pkg: github.com/engine/engine/runtime/internal/reduce
            - pkg: github.com/engine/engine/runtime/internal/ripple
            - pkg: github.com/engine/engine/runtime/internal/ahead
        # A stage serves the phases.
        runtime-stages:
          list-mode: lax
          files:
            - "${base-path}/runtime/internal/walk/**"
            - "${base-path}/runtime/internal/decide/**"
            - "${base-path}/runtime/internal/orphan/**"
            - "${base-path}/runtime/internal/outputs/**"
            - "${base-path}/runtime/internal/adoption/**"
            - "${base-path}/runtime/internal/provision/**"
            - "${base-path}/runtime/internal/enforce/**"
            - "${base-path}/runtime/internal/owner/**"
            - "${base-path}/runtime/internal/trigger/**"
            - "${base-path}/runtime/internal/invoke/**"
            - "${base-path}/runtime/internal/reduce/**"
            - "${base-path}/runtime/internal/ripple/**"
            - "${base-path}/runtime/internal/ahead/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/runtime/internal/planning
            - pkg: github.com/engine/engine/runtime/internal/applying
            - pkg: github.com/engine/engine/runtime/internal/refreshing
            - pkg: github.com/engine/engine/runtime/internal/inspecting
            - pkg: github.com/engine/engine/runtime/internal/validating
            - pkg: github.com/engine/engine/runtime/internal/editing
            - pkg: github.com/engine/engine/runtime/internal/discovering
        # The services of a run serve its stages.
        runtime-services:
          list-mode: lax
          files:
            - "${base-path}/runtime/internal/run/**"
            - "${base-path}/runtime/internal/view/**"
            - "${base-path}/runtime/internal/object/**"
            - "${base-path}/runtime/internal/provider/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/runtime/internal/planning
            - pkg: github.com/engine/engine/runtime/internal/applying
            - pkg: github.com/engine/engine/runtime/internal/refreshing
            - pkg: github.com/engine/engine/runtime/internal/inspecting
            - pkg: github.com/engine/engine/runtime/internal/validating
            - pkg: github.com/engine/engine/runtime/internal/editing
            - pkg: github.com/engine/engine/runtime/internal/discovering
            - pkg: github.com/engine/engine/runtime/internal/walk
            - pkg: github.com/engine/engine/runtime/internal/decide
            - pkg: github.com/engine/engine/runtime/internal/orphan
            - pkg: github.com/engine/engine/runtime/internal/outputs
            - pkg: github.com/engine/engine/runtime/internal/adoption
            - pkg: github.com/engine/engine/runtime/internal/provision
            - pkg: github.com/engine/engine/runtime/internal/enforce
            - pkg: github.com/engine/engine/runtime/internal/owner
            - pkg: github.com/engine/engine/runtime/internal/trigger
            - pkg: github.com/engine/engine/runtime/internal/invoke
            - pkg: github.com/engine/engine/runtime/internal/reduce
            - pkg: github.com/engine/engine/runtime/internal/ripple
            - pkg: github.com/engine/engine/runtime/internal/ahead
        # The rest of the runtime asks no provider.
        runtime-foundations:
          list-mode: lax
          files:
            - "${base-path}/runtime/internal/**"
            - "!${base-path}/runtime/internal/planning/**"
            - "!${base-path}/runtime/internal/applying/**"
            - "!${base-path}/runtime/internal/refreshing/**"
            - "!${base-path}/runtime/internal/inspecting/**"
            - "!${base-path}/runtime/internal/validating/**"
            - "!${base-path}/runtime/internal/editing/**"
            - "!${base-path}/runtime/internal/discovering/**"
            - "!${base-path}/runtime/internal/walk/**"
            - "!${base-path}/runtime/internal/decide/**"
            - "!${base-path}/runtime/internal/orphan/**"
            - "!${base-path}/runtime/internal/outputs/**"
            - "!${base-path}/runtime/internal/adoption/**"
            - "!${base-path}/runtime/internal/provision/**"
            - "!${base-path}/runtime/internal/enforce/**"
            - "!${base-path}/runtime/internal/owner/**"
            - "!${base-path}/runtime/internal/trigger/**"
            - "!${base-path}/runtime/internal/invoke/**"
            - "!${base-path}/runtime/internal/reduce/**"
            - "!${base-path}/runtime/internal/ripple/**"
            - "!${base-path}/runtime/internal/ahead/**"
            - "!${base-path}/runtime/internal/run/**"
            - "!${base-path}/runtime/internal/view/**"
            - "!${base-path}/runtime/internal/object/**"
            - "!${base-path}/runtime/internal/provider/**"
            - "!$test"
          deny:
            - pkg: github.com/engine/engine/runtime/internal/planning$
            - pkg: github.com/engine/engine/runtime/internal/applying$
            - pkg: github.com/engine/engine/runtime/internal/refreshing$
            - pkg: github.com/engine/engine/runtime/internal/inspecting$
            - pkg: github.com/engine/engine/runtime/internal/validating$
            - pkg: github.com/engine/engine/runtime/internal/editing$
            - pkg: github.com/engine/engine/runtime/internal/discovering$
            - pkg: github.com/engine/engine/runtime/internal/walk$
            - pkg: github.com/engine/engine/runtime/internal/decide$
            - pkg: github.com/engine/engine/runtime/internal/orphan$
            - pkg: github.com/engine/engine/runtime/internal/outputs$
            - pkg: github.com/engine/engine/runtime/internal/adoption$
            - pkg: github.com/engine/engine/runtime/internal/provision$
            - pkg: github.com/engine/engine/runtime/internal/enforce$
            - pkg: github.com/engine/engine/runtime/internal/owner$
            - pkg: github.com/engine/engine/runtime/internal/trigger$
            - pkg: github.com/engine/engine/runtime/internal/invoke$
            - pkg: github.com/engine/engine/runtime/internal/reduce$
            - pkg: github.com/engine/engine/runtime/internal/ripple$
            - pkg: github.com/engine/engine/runtime/internal/ahead$
            - pkg: github.com/engine/engine/runtime/internal/run$
            - pkg: github.com/engine/engine/runtime/internal/view$
            - pkg: github.com/engine/engine/runtime/internal/object$
            - pkg: github.com/engine/engine/runtime/internal/provider$
        # Libraries know no program and no state. librarytest alone runs both.
        libraries:
          list-mode: lax
          files:
            - "${base-path}/libraries/**"
            - "!${base-path}/libraries/librarytest/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/libraries
          deny:
            - pkg: github.com/engine/engine/
        # State knows no program, and of libraries only their names.
        state:
          list-mode: lax
          files:
            - "${base-path}/state/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/state
            - github.com/engine/engine/encrypt
            - github.com/engine/engine/libraries$
          deny:
            - pkg: github.com/engine/engine/
        # What the front ends and the runtime share reads a Program, and is part of neither.
        evaluation:
          list-mode: lax
          files:
            - "${base-path}/internal/analysis/**"
            - "${base-path}/internal/eval/**"
            - "${base-path}/internal/inputvalue/**"
            - "${base-path}/internal/schemaless/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/lang/ir
            - github.com/engine/engine/state$
          deny:
            - pkg: github.com/engine/engine/
        # The rest stands on nothing above it.
        foundations:
          list-mode: lax
          files:
            - "${base-path}/syntax/**"
            - "${base-path}/typecheck/**"
            - "${base-path}/stateref/**"
            - "${base-path}/policy/**"
            - "${base-path}/encrypt/**"
            - "${base-path}/diagnostics/**"
            - "${base-path}/internal/**"
            - "!${base-path}/internal/analysis/**"
            - "!${base-path}/internal/eval/**"
            - "!${base-path}/internal/inputvalue/**"
            - "!${base-path}/internal/schemaless/**"
            - "!$test"
          allow:
            - github.com/engine/engine/internal
            - github.com/engine/engine/typecheck
            - github.com/engine/engine/stateref
            - github.com/engine/engine/encrypt
          deny:
            - pkg: github.com/engine/engine/
            - pkg: github.com/engine/engine/internal/analysis
            - pkg: github.com/engine/engine/internal/eval
formatters:
  enable: [gofmt]
