package prebuilt

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/pipeline/pin"
	"github.com/tfsynth/tfsynth/pinning"
)

func TestRewrite(t *testing.T) {
	root := t.TempDir()
	folders := map[string]string{"@cdktf/provider-aws": filepath.Join(root, ".gen", "providers", "aws")}
	spelt := strings.NewReplacer("PKG", "@cdktf/provider-aws", "GEN", "../.gen/providers/aws").Replace
	for _, c := range []struct{ source, asCommonJS, asModule string }{
		{`import { s3 } from "PKG";`, `import { s3 } from "GEN";`, `import { s3 } from "GEN/index.js";`},
		{`import aws from 'PKG/lib'`, `import * as aws from 'GEN'`, `import * as aws from 'GEN/index.js'`},
		{`export*from"PKG/lib/s3-bucket/"`, `export*from"GEN/s3-bucket"`, `export*from"GEN/s3-bucket/index.js"`},
		{"from\r\n 'PKG/lib/vpc/index.js'", "from\r\n 'GEN/vpc'", "from\r\n 'GEN/vpc/index.js'"},
		{"await import(/* a */ `PKG/lib/index`)", "await import(/* a */ `GEN`)", "await import(/* a */ `GEN/index.js`)"},
		{`import a = require( "PKG/lib/vpc" )`, `import a = require( "GEN/vpc" )`, `import a = require( "GEN/vpc" )`},
		{`jest.mock("PKG/lib/lazy-index")`, `jest.mock("GEN/lazy-index")`, `jest.mock("GEN/lazy-index.js")`},
		{`from "PKG/lib/a/index-structs/structs400"`, `from "GEN/a/index-structs/structs400"`, `from "GEN/a/index-structs/structs400.js"`},
		{`from "PKG/lib/index-resource"`, `from "GEN/index-resource"`, `from "GEN/index-resource/index.js"`},
		{"// it's `\nrequire('PKG') // '", "// it's `\nrequire('GEN') // '", "// it's `\nrequire('GEN') // '"},
		{`/** @type {import("PKG").A} */`, `/** @type {import("GEN").A} */`, `/** @type {import("GEN/index.js").A} */`},
		{source: `const text = 'require("PKG")';`},
		{source: "const template = `\\`\nimport a from 'PKG';\n`;"},
		{source: `const deps = ["PKG"];`},
		{source: `require("PKG/package.json")`},
		{source: "require(`PKG/lib/${name}`)"},
		{source: `import { a } from "PKGcc";`},
	} {
		for extension, want := range map[string]string{"": c.asCommonJS, ".js": c.asModule} {
			if want == "" {
				want = c.source
			}
			if got := rewrite([]byte(spelt(c.source)), filepath.Join(root, "lib", "a.ts"), folders, extension); string(got) != spelt(want) {
				t.Errorf("%s with %q: got %s", c.source, extension, got)
			}
		}
	}
}

// Whatever a policy has written beside the package, it must write under the new declaration.
func TestTheConstraintChangesNothingThatIsWritten(t *testing.T) {
	version, _ := pinning.ParseVersion("3.7.2")
	for _, c := range []struct {
		policy     pinning.Policy
		moduleMode bool
		want       string
	}{
		{pinning.PolicyExact, false, ">= 3.7.2, < 4.0.0"},
		{pinning.PolicyExact, true, ">= 3.7.2"},
		{pinning.PolicyFloor, false, ">= 3.7.2"},
		{pinning.PolicyConstraint, false, ""},
		{pinning.PolicyConstraint, true, ""},
	} {
		written := pinning.Write(c.policy, pinning.Constraint{}, version, c.moduleMode)
		got := constraintFor(version, []pin.Pin{{Written: written, FollowsDeclaration: c.policy == pinning.PolicyConstraint}})
		declared, _ := pinning.Parse(pinning.Provider, got)
		if got != c.want || pinning.Write(c.policy, declared, version, c.moduleMode) != written {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
