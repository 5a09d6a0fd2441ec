package main

import (
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// The page runs in the example, which is linked as npm would link it, to packages that the toolchain has installed.
func TestTheMonorepo(t *testing.T) {
	t.Parallel()
	s := testenv.New(t, "tofu", "random 3.6.3", "random 3.9.0")
	s.Vars = append(s.Vars, "TERRAFORM_BINARY_NAME=tofu", "NODE_PATH=", "npm_config_update_notifier=false", "npm_config_offline=true")
	s.Run("sh", "-c", `git -C "$0" ls-files -co --exclude-standard | tar -C "$0" -cT - | tar -x && git init -q &&
		mkdir -p node_modules/@acme && ln -s "$1"/* "$1"/.bin node_modules &&
		ln -s ../../packages/providers ../../packages/names node_modules/@acme`,
		filepath.Join(testenv.Root(), "examples", "monorepo"), testenv.Tool("monorepo", "node_modules"))
	followPage(s, filepath.Join(testenv.Root(), "docs", monorepoPage))
	runTranscript(s, "$ grep -c 'version *= \"3.9.0' apps/jobs/.terraform.lock.hcl\n1")

	s.Write("hcl.js", `const { TerraformStack, Testing } = require("cdktf");
		const stack = new TerraformStack(Testing.app(), "s");
		new (require("@acme/providers/random/provider").RandomProvider)(stack, "random");
		try { Testing.synthHcl(stack) } catch (error) { console.log(error.message) }`)
	runTranscript(s, "$ node hcl.js | grep 'write JSON only: test with Testing.synth'")
}
