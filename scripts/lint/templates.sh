#!/usr/bin/env bash
# Type-checks the source that is whole only once tfsynth has completed it, or has made its bindings. make lint runs this.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
tools=$root/.toolchain
work=$(mktemp -d "$tools/typescript/lint.XXXXXX") # where the libraries resolve
trap 'rm -rf "$work"' EXIT
export TF_CLI_CONFIG_FILE=$tools/cli.tfrc TFSYNTH_CACHE_DIR=$tools/cache TFSYNTH_ENGINE=terraform

cd "$root/internal/bindings/typescript/template"
release='declare const release: Release;'
{ cat runtime.ts && echo "$release"; } >"$work/cdktf.ts"
{ sed 's/"cdktf"/"cdktn"/' runtime.ts && cat newer.ts && echo "$release"; } >"$work/cdktn.ts"
{ cat lazily.ts && echo 'export {};'; } >"$work/lazily.ts"
"$tools/lint/node_modules/.bin/tsc" --noEmit --strict --noUncheckedIndexedAccess --module node16 --skipLibCheck --typeRoots "$work" "$work"/*.ts

mypy() { "$tools/python/bin/mypy" --strict --explicit-package-bases --cache-dir "$tools/cache/mypy" "$@"; }
cd "$root"
mypy internal/bindings/python/template

"$root/tfsynth" init "$work/starter" --language python >/dev/null
cp -R examples/python "$work/example"
for project in starter example; do
	cd "$work/$project"
	"$root/tfsynth" get >/dev/null
	mypy main.py
done
