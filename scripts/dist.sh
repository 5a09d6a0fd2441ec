#!/usr/bin/env bash
# Builds the archives, npm packages and wheels of a release, and their checksums, into dist/, or into $DIST.
#
#   scripts/dist.sh [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

out=${DIST:-$PWD/dist}
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
rm -f "$out"/tfsynth_*.{tar.gz,zip} "$out"/tfsynth-*.{tgz,whl}

# notices prints the licence of each module that is linked in, and where its source is, as the MPL asks.
notices() {
	echo "tfsynth includes the software below. The source of each module is at https://MODULE, at the version shown."
	printf '\n==== The Go standard library (go.dev), %s\n\n' "$(go env GOVERSION)"
	cat "$(go env GOROOT)/LICENSE" 2>/dev/null || echo "BSD-3-Clause: https://go.dev/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/tfsynth | sort -u |
		while read -r module release dir; do
			printf '\n==== %s %s\n\n' "$module" "$release"
			find "$dir" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} + | grep '' ||
				{ echo "no licence file in $module" >&2; exit 1; }
		done
}

build() {
	go build -trimpath -buildvcs=false -ldflags "-s -w" -o "$1/" ./cmd/tfsynth
	notices >"$1/NOTICES.txt"
}

for target; do
	GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0 build "$work/${target/\//_}"
	echo "built $target"
done
go run ./scripts/pack "$work" "$out"
