#!/usr/bin/env bash
# Usage: dev.sh [SERVE-FLAG...]
# Runs the backend, rebuilt when a source file changes, behind Vite's development server.
set -euo pipefail
cd "$(dirname "$0")/.."

export PUBLIC_URL=${PUBLIC_URL:-http://localhost:5173}
# shellcheck disable=SC2016 # the inner shell expands it
scripts/tool watchexec --restart --quiet --watch backend --exts go,sql,md,txt,json --shell none -- \
  sh -c 'go -C backend build -o ../bin/studio-dev ./cmd/studio && exec bin/studio-dev serve "$@"' sh "$@" &
backend=$!
(cd frontend && exec node_modules/.bin/vite --clearScreen false) &
frontend=$!
trap 'kill $backend $frontend 2>/dev/null; wait' EXIT
wait $backend
