#!/usr/bin/env bash
# Does the main job with a release's npm packages and its wheel, in a new folder. It needs an engine, Node and Python, and no Go.
#
#   scripts/smoke.sh DIST
set -euo pipefail

dist=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'cd && rm -rf "$work"' EXIT
mkdir "$work/my größe project"
cd "$work/my größe project"

echo '{}' >package.json
npm install --offline --save-optional "$dist"/*.tgz
PATH=$PWD/node_modules/.bin:$PATH
tfsynth init
npm install
npm test
tfsynth apply --auto-approve
tfsynth validate

python3 -m venv "$work/venv"
programs=$work/venv/bin
[ -d "$programs" ] || programs=$work/venv/Scripts
"$programs/pip" install --quiet --disable-pip-version-check --no-index --find-links "$dist" tfsynth
"$programs/tfsynth" plan --frozen --detailed-exitcode
"$programs/tfsynth" destroy --skip-synth --auto-approve
