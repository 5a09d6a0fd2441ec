package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// library is a package that apps are written against, and the generator that goes with it.
type library struct{ name, installedAs, generator string }

var (
	cdktf    = library{"cdktf", "cdktf", "cdktf"}
	oldCDKTF = library{"cdktf", "cdktf-0.20", "cdktf"}
	cdktn    = library{"cdktn", "cdktn", "cdktn"}
)

// Every variable has a default, since their generators fail on a required one.
const moduleOfEveryType = `variable "name" {
  type        = string
  default     = "a"
  description = "Ends a comment: */ throw new Error('ran'); /*"
}
variable "k8s_size" { default = 1 }
variable "node" { default = true }
variable "get_all" { default = null }
variable "zones" {
  type    = set(string)
  default = []
}
variable "ports-by-name" {
  type    = map(list(number))
  default = {}
}
variable "disk" {
  type    = object({ size = number })
  default = null
}
output "name" { value = var.name }
output "x509v3_cert" { value = 1 }
`

// onLibrary is a TypeScript project with only that library installed.
func onLibrary(t *testing.T, l library, releases ...string) *testenv.Sandbox {
	s := testenv.New(t, "terraform", releases...)
	s.Must(os.Mkdir(filepath.Join(s.Dir, "node_modules"), 0o777))
	for name, installed := range map[string]string{l.name: l.installedAs, "constructs": "constructs"} {
		s.Must(os.Symlink(testenv.Tool("typescript", "node_modules", installed), filepath.Join(s.Dir, "node_modules", name)))
	}
	s.Write("package.json", fmt.Sprintf(`{"dependencies": {%q: "*"}}`, l.name))
	s.Write("tsconfig.json", readRepo(t, "testdata/typescript/project/tsconfig.json"))
	return s
}

// compareBindings runs their generator and ours on the same releases, each as "TYPE VERSION", and on some modules.
func compareBindings(t *testing.T, l library, releases ...string) {
	s := onLibrary(t, l, releases...)
	providers := []string{}
	for _, release := range releases {
		providerType, version, _ := strings.Cut(release, " ")
		if providerType == "random" {
			providers = append(providers, `{"name": "rnd", "source": "hashicorp/random", "version": "`+version+`"}`)
		} else {
			providers = append(providers, fmt.Sprintf("%q", providerType+"@~> "+version))
		}
	}
	s.Write("cdktf.json", `{"language": "typescript", "app": "unused", "sendCrashReports": false, "terraformProviders": [`+
		strings.Join(providers, ",")+`],
		"terraformModules": [{"name": "my-net", "source": "./modules/net"}, "./modules/net"]}`)
	s.Write("modules/net/main.tf", moduleOfEveryType)
	s.Vars = append(s.Vars, "CI=1", "DISABLE_VERSION_CHECK=1", "NODE_OPTIONS=--max-old-space-size=6000",
		"NODE_PATH="+filepath.Join(s.Dir, "node_modules")+string(filepath.ListSeparator)+testenv.Tool("typescript", "node_modules"))

	s.Run(testenv.Tool(l.generator+"-cli", "node_modules", ".bin", l.generator), "get")
	s.Must(os.Rename(filepath.Join(s.Dir, ".gen"), filepath.Join(s.Dir, ".theirs")))
	if l == cdktn { // which has every kind of file
		s.Write("cdktf.json", strings.Replace(s.Read("cdktf.json"), "typescript", "javascript", 1))
	}
	s.Run("tfsynth", "get")

	var counted struct{ Files, Exports, Members, Programs int }
	report := s.Run("node", filepath.Join(testenv.Root(), "testdata", "typescript", "compare.js"), l.name, ".theirs", ".gen")
	s.Must(json.Unmarshal([]byte(report), &counted))
	t.Logf("compared %+v", counted)
	if counted.Members < counted.Exports || counted.Programs < counted.Files || counted.Files < 2*len(releases) {
		t.Error("that is too little")
	}
	for _, release := range releases {
		providerType, _, _ := strings.Cut(strings.Replace(release, "random", "rnd", 1), " ")
		s.Write(providerType+".ts", fmt.Sprintf("export * from './.gen/providers/%s';\n", providerType))
	}
	s.Write("module.ts", "export * from './.gen/modules/my-net';\n")
	s.Run("node", testenv.Tool("typescript", "node_modules", "typescript", "bin", "tsc"), "--noEmit", "--incremental", "false")
}

func TestTypeScriptBindingsStandInForTheirs(t *testing.T) {
	t.Parallel()
	for _, l := range []library{cdktf, oldCDKTF, cdktn} {
		t.Run(l.installedAs, func(t *testing.T) {
			t.Parallel()
			compareBindings(t, l, "random 3.9.0", "local 2.6.1", "null 3.2.4", "tls 4.1.0", "time 0.13.1")
		})
	}
}

// A module gets an input for every member that its class inherits, under each library, and the name of a global.
func TestAModulesNamesChangeNothingItDoes(t *testing.T) {
	t.Parallel()
	for _, l := range []library{cdktf, oldCDKTF, cdktn} {
		t.Run(l.installedAs, func(t *testing.T) {
			t.Parallel()
			s := onLibrary(t, l)
			s.Write("cdktf.json", `{"language": "typescript", "app": "node dist/main.js", "terraformModules": ["./object"]}`)
			s.Write("members.js", fmt.Sprintf(`const c = require(%q), names = new Set(["skipAssetCreationFromLocalModules"]);
				let o = new (class extends c.TerraformModule {})(new c.TerraformStack(new c.App(), "s"), "m", {source: "a/b/c"});
				for (; o; o = Object.getPrototypeOf(o)) Object.getOwnPropertyNames(o).forEach((name) => name[0] == "_" || names.add(name));
				console.log([...names].join(" "));`, l.name))
			module := `output "interpolation_for" { value = 1 }` + "\n"
			for name := range strings.FieldsSeq(s.Run("node", "members.js")) {
				if key := strings.ToLower(capital.ReplaceAllString(name, "_$0")); !slices.Contains(grammar.Of(grammar.Module).Meta, key) {
					module += fmt.Sprintf("variable %q {\n type = string\n default = null\n}\n", key)
				}
			}
			s.Write("object/main.tf", module)
			s.Write("main.ts", fmt.Sprintf(`import { App, TerraformOutput, TerraformStack } from %q;
				import { Object as Store } from "./.gen/modules/object";
				const app = new App(), web = new TerraformStack(app, "web");
				const second = new Store(web, "second", { dependsOn: [new Store(web, "first")], fqn: "a", valueOf: "b" });
				second.withAttribute = "c";
				new TerraformOutput(web, "o", { value: second.interpolationForOutputAttribute });
				app.synth();`, l.name))
			s.Run("tfsynth", "get")
			s.Run("node", testenv.Tool("typescript", "node_modules", "typescript", "bin", "tsc"), "--outDir", "dist")
			s.Run("tfsynth", "synth")
			calls := jsondoc.FromValid([]byte(s.Read("cdktf.out/stacks/web/cdk.tf.json"))).Get("module")
			for _, call := range calls.Members() {
				call.Delete("//")
				call.Delete("source")
			}
			const want = `{"first":{},"second":{"depends_on":["module.first"],"fqn":"a","value_of":"b","with":"c"}}`
			if got := string(calls.Compact()); got != want {
				t.Errorf("got %s", got)
			}
		})
	}
}
