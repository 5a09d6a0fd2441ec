package python

import (
	"embed"
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

//go:embed template/*.py template/*.js
var templates embed.FS

func template(name string) string {
	text, _ := templates.ReadFile("template/" + name) // it is embedded
	return string(text)
}

// unchecked keeps an app's own linter and formatter from files that it cannot change.
const unchecked = Header + "# ruff: noqa\n# fmt: off\n"

// ScriptFile is what a package has Node load.
const ScriptFile = "tfsynth-bindings.js"

const scriptsSource = unchecked + `"""The JavaScript that runs beside the app."""

ASSEMBLY = %q
SCRIPTS = {"index.js": '''%s''', %q: '''%s'''}
`

// runtimeFiles returns what each package has, so that it needs no other. The script is JavaScript's runtime, or a module's class.
func runtimeFiles(library, script string) map[string][]byte {
	files := map[string][]byte{"py.typed": []byte(Header)}
	for _, name := range []string{"_bridge.py", "_checks.py", "_runtime.py", "_values.py"} {
		files[name] = []byte(unchecked + strings.Replace(template(name), "import cdktf ", "import "+library+" ", 1))
	}
	bridge := template("bridge.js")
	// jsii loads a name only once, and an app may have the bindings of several projects.
	assembly := "tfsynth-" + fsutil.Key(bridge, script, string(files["_bridge.py"]))
	files["_scripts.py"] = fmt.Appendf(nil, scriptsSource, assembly, escaped(bridge, '\'', true), ScriptFile, escaped(script, '\'', true))
	return files
}
