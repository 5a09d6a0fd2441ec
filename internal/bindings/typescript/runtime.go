package typescript

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
)

const runtimeFile = "_runtime"

//go:generate sh -c "for name in runtime newer lazily; do node ../../../scripts/transpile.js template/${DOLLAR}name.ts >template/${DOLLAR}name.js; done"
//go:embed template
var templates embed.FS

func template(name string) string {
	text, _ := templates.ReadFile("template/" + name) // it is embedded
	return string(text)
}

var typeParameters = regexp.MustCompile(`((?:class|extends) \w+)<[\w, ]+>`)

// Runtime returns, by name, the only files that hold the version. They need no schema.
func (p Provider) Runtime() map[string][]byte {
	source := p.runtime("runtime.ts", template("newer.ts"))
	if p.ForJSII {
		source = typeParameters.ReplaceAllString(source, "$1") + "\ntype T = any;\ntype Reference = any;\n"
	}
	files := map[string][]byte{runtimeFile + ".ts": fmt.Appendf(nil, "%s\nconst release: Release = %s;\n", source, p.release())}
	if p.WithScripts {
		files[runtimeFile+".js"] = []byte(p.Script())
	}
	return files
}

// Script is the runtime in CommonJS. It also runs on an older cdktn, since only the app knows where its own is installed.
func (p Provider) Script() string {
	newer := "if (cdktf.TerraformEphemeralResource) {\n" + template("newer.js") + "}\n"
	return fmt.Sprintf("%s\nconst release = %s;\n", p.runtime("runtime.js", newer), p.release())
}

func (p Provider) runtime(name, newer string) string {
	source := Header + strings.Replace(template(name), `"cdktf"`, quoted(p.Package), 1)
	if p.HasNewerBlocks {
		source += newer
	}
	return source
}

func (p Provider) release() string {
	optional := func(text string) string {
		if text == "" {
			return "undefined"
		}
		return quoted(text)
	}
	return fmt.Sprintf("{ bindings: %s, name: %s, type: %s, source: %s, version: %s, constraint: %s }",
		quoted(p.Bindings), quoted(p.Name), quoted(p.Type), quoted(p.Source), optional(p.Version), optional(p.Constraint))
}
