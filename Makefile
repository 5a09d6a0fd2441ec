TOOLS := $(CURDIR)/.toolchain
export PATH := $(TOOLS)/bin:$(PATH)
# As a release is built, so that linting, testing and packing compile each package only once.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath
LINTERS := $(TOOLS)/lint/node_modules
PYTHON := $(TOOLS)/python/bin
TFSYNTH := TF_CLI_CONFIG_FILE="$(TOOLS)/cli.tfrc" TFSYNTH_CACHE_DIR="$(TOOLS)/cache" ./tfsynth --engine terraform

.PHONY: demo quick test lint test-long fuzz corpus bench dist

# Synthesizes examples/policies with a real engine and a local provider mirror.
demo:
	@scripts/toolchain.sh demo
	@go build -o tfsynth ./cmd/tfsynth
	@$(TFSYNTH) -C examples/policies synth

# Every test that needs no toolchain.
quick:
	go test -short -vet=off ./...

# Tidying also downloads what our dependencies' tests import, which a test needs to tidy a project offline.
test:
	@scripts/toolchain.sh test
	@go mod tidy -diff
	go test -timeout 45m ./...

test-long:
	@scripts/toolchain.sh long
	@go mod download
	go test -tags long -timeout 3h -run 'Long|TestScripts' -v ./internal/lang/history ./synth ./cmd/tfsynth
	scripts/dist.sh

# The examples are a module of their own, which compiles only once its bindings are generated.
# It does not require the package that our rules for gocritic are written with.
lint:
	@scripts/toolchain.sh lint
	@go mod download
	go build ./...
	go vet -tags long ./...
	golangci-lint run
	GOOS=windows golangci-lint run ./internal/sys/...
	shellcheck .ci/run scripts/*.sh scripts/lint/*.sh
	actionlint
	NODE_PATH="$(LINTERS)" "$(LINTERS)/.bin/eslint" --config scripts/lint/eslint.config.js .
	"$(LINTERS)/.bin/tsc" --noEmit --strict --allowJs --checkJs --module node16 --skipLibCheck --typeRoots "$(LINTERS)/@types" --types node \
		scripts/pack/launcher.js scripts/transpile.js internal/bindings/prebuilt/watch.js internal/bindings/python/template/bridge.js
	"$(PYTHON)/ruff" check
	"$(PYTHON)/ruff" format --check
	@go build -o tfsynth ./cmd/tfsynth
	scripts/lint/templates.sh
	@for example in aws local module; do $(TFSYNTH) -C examples/$$example get >/dev/null || exit; done
	cd examples && go build ./... && go vet ./... && golangci-lint run --disable gocritic

FUZZTIME ?= 1m
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) || exit; done

# Converts each folder in CORPUS to Go, and exports it back to HCL. Providers come from the toolchain's mirror unless TF_CLI_CONFIG_FILE is set.
corpus:
	@scripts/toolchain.sh test
	@TF_CLI_CONFIG_FILE="$${TF_CLI_CONFIG_FILE-$(TOOLS)/cli.tfrc}" scripts/corpus.sh "$(CORPUS)"

bench:
	@scripts/toolchain.sh bench
	@go mod download
	@go run ./scripts/bench $(BENCHFLAGS)

dist:
	@scripts/dist.sh
