package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// compareAssemblies builds a jsii library that exports all its bindings, with their generator's and with ours.
// Ours must offer other languages all that theirs does. Each release is "TYPE VERSION".
func compareAssemblies(t *testing.T, l library, releases ...string) {
	s := testenv.New(t, "terraform", releases...)
	modules := testenv.Tool(l.generator+"-cli", "node_modules")
	s.Must(os.Symlink(modules, filepath.Join(s.Dir, "node_modules")))
	installed := func(name string) string {
		return jsondoc.FromValid([]byte(s.Read("node_modules/" + name + "/package.json"))).Get("version").Str()
	}
	peers := fmt.Sprintf(`{%q: %q, "constructs": %q}`, l.name, installed(l.name), installed("constructs"))
	s.Write("package.json", `{"name": "names", "version": "1.0.0", "license": "MIT", "author": {"name": "a"},
		"repository": {"type": "git", "url": "x"}, "main": "lib/index.js", "types": "lib/index.d.ts",
		"peerDependencies": `+peers+`, "devDependencies": `+peers+`,
		"jsii": {"outdir": "dist", "targets": {}, "tsc": {"outDir": "lib", "rootDir": "src", "types": ["node"]}}}`)
	var providers []string
	index := "export * as net from './gen/modules/net';\n"
	for _, release := range releases {
		providerType, version, _ := strings.Cut(release, " ")
		providers = append(providers, strconv.Quote(providerType+"@"+version))
		index += fmt.Sprintf("export * as %sProvider from './gen/providers/%[1]s';\n", providerType)
	}
	s.Write("cdktf.json", `{"language": "typescript", "app": "unused", "sendCrashReports": false, "codeMakerOutput": "src/gen",
		"terraformModules": ["./net"], "terraformProviders": [`+strings.Join(providers, ",")+`]}`)
	s.Write("net/main.tf", moduleOfEveryType)
	s.Write("src/index.ts", index)
	s.Vars = append(s.Vars, "CI=1", "DISABLE_VERSION_CHECK=1", "NODE_OPTIONS=--max-old-space-size=6000")

	s.Run("sh", "-c", "node_modules/.bin/"+l.generator+" get && node_modules/.bin/jsii && mv .jsii theirs.jsii")
	s.Run("sh", "-c", "tfsynth get && node_modules/.bin/jsii")
	compared := s.Run("node", filepath.Join(testenv.Root(), "testdata", "typescript", "assemblies.js"), "theirs.jsii", ".jsii")
	if count, _ := strconv.Atoi(strings.TrimSpace(compared)); count < 100*len(releases) {
		t.Errorf("only %d members were compared", count)
	}
}

func TestAJSIILibraryExportsTheBindings(t *testing.T) {
	t.Parallel()
	compareAssemblies(t, cdktf, "random 3.9.0", "tls 4.1.0")
}
