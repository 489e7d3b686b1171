#!/usr/bin/env bash
# Renews the console's libraries, unmodified and with their licences. Change a version below, run this, and commit.
set -euo pipefail
vendor="$(cd "$(dirname "$0")/.." && pwd)/treecall/api/console/vendor"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"

# Takes a package, its version, and the files that the console needs from it.
take() {
  tar -xzf "$(npm pack --silent --ignore-scripts "$1@$2")"
  mkdir -p "new/$1"
  (cd package && cp "${@:3}" LICENSE* "../new/$1/")
  rm -r package
  echo "$1 $2" >> new/VERSIONS
}

take preact 11.3.0 dist/preact.mjs hooks/dist/hooks.mjs
take htm 3.1.1 dist/htm.mjs
take marked 18.4.5 lib/marked.esm.js
take dompurify 3.5.3 dist/purify.es.mjs

rm -rf "$vendor"
mv new "$vendor"
