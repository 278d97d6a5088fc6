#!/usr/bin/env bash
# Run the tests in files that carry the acceptance tag, and no others.
# Arguments go to `go test`.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t files < <(grep -rlE --include='*_test.go' '^//go:build acceptance' .)
mapfile -t packages < <(dirname "${files[@]}" | sort -u)
tests=$(sed -nE 's/^func (Test[A-Za-z0-9_]*)\(.*/\1/p' "${files[@]}" | sort -u | paste -sd '|')

# They mostly wait for services, so more run at once than there are cores.
exec go test -tags acceptance -parallel 4 -count=1 -timeout 20m -run "^($tests)\$" "$@" "${packages[@]}"
