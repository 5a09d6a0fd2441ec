package main

import (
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
	declare(s, `"language": "typescript"`, bothModules, releases)
	s.Vars = append(s.Vars,
		"NODE_PATH="+filepath.Join(s.Dir, "node_modules")+string(filepath.ListSeparator)+testenv.Tool("typescript", "node_modules"))

	l.generate(s, ".gen", ".theirs")
	if l == cdktn { // which has every kind of file
		s.Write("cdktf.json", strings.Replace(s.Read("cdktf.json"), "typescript", "javascript", 1))
	}
	s.Run("tfsynth", "get")

	compare := filepath.Join(testenv.Root(), "testdata", "typescript", "compare.js")
	checkCounts(t, s.Run("node", compare, l.name, ".theirs", ".gen"), releases)
	for _, release := range releases {
		s.Write(localName(release)+".ts", fmt.Sprintf("export * from './.gen/providers/%s';\n", localName(release)))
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
