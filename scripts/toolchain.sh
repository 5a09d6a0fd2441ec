#!/usr/bin/env bash
# Prepares .toolchain/ with what a job needs, and nothing more. Safe to run again.
#
#   scripts/toolchain.sh demo | test | lint | long | bench
#
# Programs come from conda-forge where micromamba exists, otherwise from their makers' releases.
# The two differ in hash, so lock files made from this mirror must not be committed.
set -euo pipefail

TERRAFORM=1.15.5
OLD_TERRAFORM=1.5.7
TOFU=1.11.5
PAST_TERRAFORM=(0.12.31 0.13.7 1.3.9 1.7.5 1.8.5 1.9.8 1.10.3 1.11.2 1.13.5 1.14.9)
PAST_TOFU=1.9.1
TERRAGRUNT=1.0.6
POSTGRES=18
MINIO=2025.01.20.14.49.07
NODE=22.22.0
LINTER=2.12.2
TRIVY=0.70.0
TFLINT=0.62.1
ACTIONLINT=1.7.12
SHELLCHECK=0.10.0
APIDIFF=v0.0.0-20261121134650-e1094eeca1b5
CDKTF_PACKAGES=(cdktf@0.21.0 constructs@10 @cdktf/provider-random@12.0.1 @cdktf/provider-local@11.1.1
	@cdktf/provider-null@11.0.1)
TYPESCRIPT_PACKAGES=(typescript@5.4.5 ts-node@10.9.2 tsx@4 @types/node@20 constructs@10.7 cdktf@0.21.0 cdktf-0.20@npm:cdktf@0.20.12 cdktn@0.24.0)
LINT_PACKAGES=(eslint@10 @eslint/js@10 typescript-eslint@8 globals@16 typescript@5.9.3 @types/node@20 pyright@1.1.414)
PYTHON_PACKAGES=(cdktf==0.21.0 cdktn==0.24.0 cdktf-cdktf-provider-random==12.0.1 cdktf-cdktf-provider-null==11.0.1 mypy==2.5.0 ruff==0.17.8)

root=$(cd "$(dirname "$0")/.." && pwd)
dir=$root/.toolchain
platform=$(go env GOHOSTOS)_$(go env GOHOSTARCH)
mkdir -p "$dir/bin" "$dir/mirror/registry.terraform.io"
work=$(mktemp -d "$dir/tmp.XXXXXX")
trap 'rm -rf "$work"' EXIT
export PATH=$dir/bin:$PATH

have() { command -v "$1" >/dev/null 2>&1; }
say() { echo "toolchain: $*" >&2; }
conda() { micromamba create --quiet --yes --override-channels -c conda-forge -p "$@" >/dev/null; }
digest() { { sha256sum "$1" 2>/dev/null || shasum -a 256 "$1"; } | cut -d' ' -f1; }

# release BASE_URL ARCHIVE SUMS_FILE DEST [LEVELS] unpacks a release archive once its checksum matches. A tar file loses one level, or LEVELS.
release() {
	local base=$1 archive=$2 sums=$3 dest=$4 want got
	curl -fsSL -o "$work/$archive" "$base/$archive"
	want=$(curl -fsSL "$base/$sums" | awk -v f="$archive" '$2 == f { print $1 }')
	got=$(digest "$work/$archive")
	[ "$want" = "$got" ] || { say "checksum mismatch for $archive"; exit 1; }
	mkdir -p "$dest"
	case $archive in
	*.zip) unzip -q "$work/$archive" -d "$dest" ;;
	*) tar -xzf "$work/$archive" -C "$dest" --strip-components="${5:-1}" ;;
	esac
}

hashicorp_release() {
	release "https://releases.hashicorp.com/$1/$2" "$1_$2_$platform.zip" "$1_$2_SHA256SUMS" "$3"
}

# single URL SHA256 DEST downloads a release that is one file.
single() {
	mkdir -p "$(dirname "$3")"
	curl -fsSL -o "$3" "$1"
	[ "$(digest "$3")" = "$2" ] || { say "checksum mismatch for $1"; exit 1; }
	chmod +x "$3"
}

# program NAME VERSION CONDA_PACKAGE [INSTALLED_NAME] installs one self-contained binary.
program() {
	local name=$1 version=$2 package=$3 url stamp=$dir/bin/.${4:-$1}-$2
	[ -e "$stamp" ] && return
	say "installing $name $version"
	if have micromamba; then
		conda "$work/$name" --no-deps "$package=$version"
	else
		case $name in
		terraform) hashicorp_release terraform "$version" "$work/$name/bin" ;;
		tofu) release "https://github.com/opentofu/opentofu/releases/download/v$version" \
			"tofu_${version}_$platform.zip" "tofu_${version}_SHA256SUMS" "$work/$name/bin" ;;
		golangci-lint) release "https://github.com/golangci/golangci-lint/releases/download/v$version" \
			"golangci-lint-$version-${platform/_/-}.tar.gz" "golangci-lint-$version-checksums.txt" "$work/$name/bin" ;;
		trivy)
			url=${platform/linux_/Linux-} && url=${url/darwin_/macOS-} && url=${url/amd64/64bit}
			release "https://github.com/aquasecurity/trivy/releases/download/v$version" \
				"trivy_${version}_${url/arm64/ARM64}.tar.gz" "trivy_${version}_checksums.txt" "$work/$name/bin" 0
			;;
		tflint) release "https://github.com/terraform-linters/tflint/releases/download/v$version" \
			"tflint_$platform.zip" checksums.txt "$work/$name/bin" ;;
		actionlint) release "https://github.com/rhysd/actionlint/releases/download/v$version" \
			"actionlint_${version}_$platform.tar.gz" "actionlint_${version}_checksums.txt" "$work/$name/bin" 0 ;;
		shellcheck)
			have shellcheck || { say "install micromamba, or shellcheck with your package manager"; exit 1; }
			return
			;;
		terragrunt)
			url=https://github.com/gruntwork-io/terragrunt/releases/download/v$version
			single "$url/terragrunt_$platform" \
				"$(curl -fsSL "$url/SHA256SUMS" | awk -v f="terragrunt_$platform" '$2 == f { print $1 }')" "$work/$name/bin/$name"
			;;
		minio)
			url=https://dl.min.io/server/minio/release/${platform/_/-}/archive/minio.RELEASE.$(echo "$version" | tr . - | sed 's/-/T/3')Z
			single "$url" "$(curl -fsSL "$url.sha256sum" | cut -d' ' -f1)" "$work/$name/bin/$name"
			;;
		esac
	fi
	rm -f "$dir/bin/${4:-$name}" # it may be a link to the same file
	mv "$work/$name/bin/$name" "$dir/bin/${4:-$name}"
	rm -rf "${work:?}/$name"
	touch "$stamp"
}

engines() {
	program terraform $TERRAFORM terraform
	program tofu $TOFU opentofu
}

# postgres provides a server in postgres/bin. Its makers publish no binaries, so without micromamba it is the machine's.
postgres() {
	[ -e "$dir/postgres/.installed" ] && return
	say "installing PostgreSQL"
	rm -rf "$dir/postgres"
	if have micromamba; then
		conda "$dir/postgres" "postgresql=$POSTGRES"
	elif have pg_config && [ -x "$(pg_config --bindir)/postgres" ]; then
		mkdir "$dir/postgres"
		ln -s "$(pg_config --bindir)" "$dir/postgres/bin"
	else
		say "install micromamba, or PostgreSQL's server with your package manager"
		exit 1
	fi
	touch "$dir/postgres/.installed"
}

# ensure_jq is for the manual's examples.
ensure_jq() {
	have jq && return
	have micromamba || { say "install micromamba, or jq with your package manager"; exit 1; }
	conda "$dir/jq" jq
	ln -sf ../jq/bin/jq "$dir/bin/"
}

# provider TYPE VERSION... adds releases to the mirror, under both engines' registry hosts.
provider() {
	local type=$1 version unpacked package alias
	shift
	for version in "$@"; do
		package=hashicorp/$type/$version/$platform
		alias=$dir/mirror/registry.opentofu.org/$package
		[ -e "$alias" ] && continue
		say "installing provider $type $version"
		unpacked=$work/$type-$version
		if have micromamba; then
			conda "$unpacked" --no-deps "terraform-provider-$type=$version"
			unpacked=$(dirname "$(find "$unpacked" -type f -name "terraform-provider-${type}_v*" | head -n 1)")
		else
			hashicorp_release "terraform-provider-$type" "$version" "$unpacked"
		fi
		rm -rf "$dir/mirror/registry.terraform.io/$package"
		mkdir -p "$dir/mirror/registry.terraform.io/$package" "$(dirname "$alias")"
		mv "$unpacked"/terraform-provider-"$type"* "$dir/mirror/registry.terraform.io/$package/"
		# The engines follow a link only at the last level of a mirror.
		ln -s "../../../../registry.terraform.io/$package" "$alias"
	done
}

# node_at_least MAJOR uses the machine's Node where it is new enough.
node_at_least() {
	have node && have npm && have npx && [ "$(node -p 'parseInt(process.versions.node)')" -ge "$1" ] && return
	say "installing node $NODE"
	rm -rf "$dir/nodejs"
	if have micromamba; then
		conda "$dir/nodejs" "nodejs=${NODE%%.*}"
	else
		local target=${platform/_amd64/-x64}
		release "https://nodejs.org/dist/v$NODE" "node-v$NODE-${target/_/-}.tar.gz" SHASUMS256.txt "$dir/nodejs"
	fi
	ln -sf ../nodejs/bin/{node,npm,npx} "$dir/bin/"
	hash -r
}

# packages FOLDER PACKAGE... installs npm packages into their own folder.
packages() {
	local prefix=$dir/$1
	shift
	[ "$(cat "$prefix/.installed" 2>/dev/null)" = "$*" ] && return
	say "installing $*"
	mkdir -p "$prefix"
	npm install --prefix "$prefix" --silent --no-audit --no-fund --no-update-notifier --ignore-scripts "$@"
	echo "$*" >"$prefix/.installed"
}

# monorepo installs the example's dependencies apart from it.
monorepo() {
	local wanted
	wanted=$(jq -r '.devDependencies | to_entries[] | "\(.key)@\(.value)"' "$root/examples/monorepo/package.json")
	# shellcheck disable=SC2086 # a word for each
	packages monorepo $wanted
}

# venv FOLDER PACKAGE... installs Python packages into their own virtual environment.
venv() {
	local prefix=$dir/$1
	shift
	[ "$(cat "$prefix/.installed" 2>/dev/null)" = "$*" ] && return
	say "installing $*"
	rm -rf "$prefix"
	if ! { python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' && python3 -m venv "$prefix"; } 2>/dev/null; then
		have micromamba || { say "install micromamba, or Python 3.10 or later with its venv module"; exit 1; }
		rm -rf "$prefix"
		conda "$prefix" python=3.12 pip
	fi
	"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
	echo "$*" >"$prefix/.installed"
}

# java_generator is the CLI that goes with the Java app's library. Its own terminal package has no build for a newer Node.
java_generator() {
	mkdir -p "$dir/cdktf-cli-0.19"
	echo '{"overrides": {"@cdktf/node-pty-prebuilt-multiarch": "0.10.2"}}' >"$dir/cdktf-cli-0.19/package.json"
	packages cdktf-cli-0.19 cdktf-cli@0.19.2
}

# maven fills a repository with all that the Java app needs, by building its pom around an empty program.
maven() {
	cmp -s "$root/testdata/java/pom.xml" "$dir/maven/.installed" && return
	say "installing the Java app's packages"
	if ! have mvn || ! have javac; then
		have micromamba || { say "install micromamba, or Maven and a JDK"; exit 1; }
		conda "$dir/java" maven openjdk=17
		printf '#!/bin/sh\nJAVA_HOME="%s" exec "%s" "$@"\n' "$dir/java/lib/jvm" "$dir/java/bin/mvn" >"$dir/bin/mvn"
		chmod +x "$dir/bin/mvn"
	fi
	mkdir -p "$work/java/src/main/java/example"
	cp "$root/testdata/java/pom.xml" "$work/java"
	echo 'package example; public class Main { public static void main(String[] args) {} }' >"$work/java/src/main/java/example/Main.java"
	mvn --batch-mode --quiet --file "$work/java" -Dmaven.repo.local="$dir/maven" compile exec:java
	cp "$work/java/pom.xml" "$dir/maven/.installed"
}

# released builds each released commit from git history, and records the API that it exported.
released() {
	local commit target
	if [ ! -e "$dir/bin/.apidiff-$APIDIFF" ]; then
		say "installing apidiff"
		GOBIN=$dir/bin go install "golang.org/x/exp/cmd/apidiff@$APIDIFF"
		touch "$dir/bin/.apidiff-$APIDIFF"
	fi
	# shellcheck disable=SC2013 # a word for each
	for commit in $(cat "$root/testdata/released.txt"); do
		target=$dir/released/$commit
		[ -e "$target/api" ] && continue
		say "building the release $commit"
		git -C "$root" cat-file -e "$commit^{commit}" || { say "this needs the git history: run git fetch --unshallow"; exit 1; }
		mkdir -p "$work/$commit" "$target"
		git -C "$root" archive "$commit" | tar -x -C "$work/$commit"
		go build -C "$work/$commit" -buildvcs=false -o "$target/tfsynth" ./cmd/tfsynth
		(cd "$work/$commit" && GOFLAGS=-buildvcs=false apidiff -m -w "$target/api" "$(go list -m)" 2>/dev/null)
	done
}

case ${1:-} in
demo)
	program terraform $TERRAFORM terraform
	provider random 3.6.3 3.9.0
	;;
lint)
	program golangci-lint $LINTER golangci-lint
	program terraform $TERRAFORM terraform
	provider random 3.9.0
	provider local 2.6.1
	provider google 7.33.0
	provider aws 6.46.0
	program actionlint $ACTIONLINT actionlint
	program shellcheck $SHELLCHECK shellcheck
	node_at_least 22
	packages typescript "${TYPESCRIPT_PACKAGES[@]}"
	packages lint "${LINT_PACKAGES[@]}"
	venv python "${PYTHON_PACKAGES[@]}"
	;;
test | long | bench)
	engines
	program terraform $OLD_TERRAFORM terraform terraform-old
	program minio $MINIO minio-server
	program trivy $TRIVY trivy
	program tflint $TFLINT tflint
	program actionlint $ACTIONLINT actionlint
	postgres
	ensure_jq
	released
	provider random 3.1.0 3.4.3 3.5.1 3.6.0 3.6.3 3.7.2 3.9.0
	provider local 2.6.1
	provider null 3.2.4
	provider tls 4.1.0
	provider time 0.13.1
	provider google 3.90.0 4.19.0 7.33.0
	provider aws 6.46.0
	node_at_least 22
	packages node "${CDKTF_PACKAGES[@]}"
	packages cdktf-cli cdktf-cli@0.21.0
	packages cdktn-cli cdktn-cli@0.24.0
	packages typescript "${TYPESCRIPT_PACKAGES[@]}"
	packages pnpm pnpm@10
	ln -sf ../pnpm/node_modules/.bin/pnpm "$dir/bin/"
	packages lint "${LINT_PACKAGES[@]}"
	venv python "${PYTHON_PACKAGES[@]}"
	venv python-cdktf-0.20 cdktf==0.20.12
	monorepo
	case $1 in
	long)
		provider google 4.0.0 4.5.0 4.10.0 4.14.0 4.25.0 4.40.0
		for version in "${PAST_TERRAFORM[@]}"; do
			program terraform "$version" terraform "terraform-$version"
		done
		program tofu $PAST_TOFU opentofu tofu-$PAST_TOFU
		venv python-managers pipenv poetry uv
		java_generator
		maven
		;;
	bench) program terragrunt $TERRAGRUNT terragrunt ;;
	esac
	;;
*)
	echo "usage: $0 demo | test | lint | long | bench" >&2
	exit 1
	;;
esac

cat >"$dir/cli.tfrc" <<TFRC
disable_checkpoint = true
provider_installation {
  filesystem_mirror {
    path = "$dir/mirror"
  }
}
TFRC
