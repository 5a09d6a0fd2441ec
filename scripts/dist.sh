#!/usr/bin/env bash
# Builds release archives and their checksums into dist/, or into $DIST.
#
#   scripts/dist.sh [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^const Version = "\(.*\)".*/\1/p' internal/sys/release/release.go)
out=${DIST:-$PWD/dist}
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
rm -f "$out"/tfsynth_*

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

for target; do
	name=tfsynth_${version}_${target/\//_}
	mkdir "$work/$name"
	(
		export GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0
		go build -trimpath -ldflags "-s -w" -o "$work/$name/" ./cmd/tfsynth
		notices >"$work/$name/NOTICES.txt"
	)
	cp -R LICENSE README.md CHANGELOG.md docs "$work/$name/"
	case $target in
	windows/*) git -C "$work/$name" init -q && git -C "$work/$name" add -f . &&
		git -C "$work/$name" archive --prefix="$name/" -o "$out/$name.zip" "$(git -C "$work/$name" write-tree)" ;; # needs no zip program
	*) tar -C "$work" -czf "$out/$name.tar.gz" "$name" ;;
	esac
	echo "built $name"
done
cd "$out"
{ sha256sum tfsynth_* 2>/dev/null || shasum -a 256 tfsynth_*; } >checksums.txt
