#!/usr/bin/env bash
# Unpacks this machine's archive of a release below a folder, and prints the folder that has the binary.
#
#   scripts/install.sh VERSION URL | FOLDER | github:OWNER/NAME DEST
set -euo pipefail

fail() { echo "error: $*" >&2; exit 1; }

[ $# = 3 ] || fail "usage: $0 VERSION FROM DEST"
version=${1#v} from=$2 dest=$3
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]] || fail "\"$1\" is not one version; give one such as 0.3.0"

case $(uname -s) in
Linux) os=linux suffix=tar.gz ;;
Darwin) os=darwin suffix=tar.gz ;;
MINGW* | MSYS*) os=windows suffix=zip ;;
*) fail "there is no archive for $(uname -s); build tfsynth with Go" ;;
esac
case $(uname -m) in
x86_64) arch=amd64 ;;
aarch64 | arm64) arch=arm64 ;;
*) fail "there is no archive for $(uname -m); build tfsynth with Go" ;;
esac
name=tfsynth_${version}_${os}_$arch
archive=$name.$suffix

fetch() {
	case $from in
	github:*) gh release download "v$version" --repo "${from#github:}" --pattern "$1" --dir "$dest" --clobber ;;
	*://*) curl --fail --silent --show-error --location --retry 3 --output "$dest/$1" "${from%/}/$1" ;;
	*) cp "$from/$1" "$dest/" ;;
	esac || fail "$1 could not be had; check the version, and where the release is"
}

mkdir -p "$dest"
fetch "$archive"
fetch checksums.txt
wanted=$(awk -v file="$archive" '$2 == file { print $1 }' <"$dest/checksums.txt")
got=$({ sha256sum || shasum -a 256; } <"$dest/$archive" 2>/dev/null | cut -d' ' -f1)
[ "$wanted" = "$got" ] || fail "$archive does not have the checksum that the release gives it"
(
	cd "$dest"
	if [ $suffix = zip ]; then unzip -qo "$archive"; else tar -xzf "$archive"; fi
)
echo "$dest/$name"
