package tfsynth

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tfsynth/tfsynth"

// layers are the folders of internal. A package imports only from its own and from earlier ones.
var layers = []string{"base", "sys", "lang", "project", "engine", "pipeline", "bindings", "command", "dev"}

const (
	base        = `internal/base/.*`
	public      = `pinning|overrides|schema`
	deployRules = `internal/command/deploy/(request|graph|guard)`
)

// ownImports says what each package may import from this module. The first row that matches decides.
var ownImports = []struct{ importer, allowed string }{
	{base, ``},
	{`schema`, `internal/lang/expr|` + base},
	{public, base},
	{`tf(/.*)?`, `tf|overrides|` + base},
	{`internal/.*`, public + `|internal/.*`},
	{`\.`, `internal/bindings/scaffold`},
	{`synth`, public + `|internal/.*|\.`},
	{`cmd/tfsynth|scripts/.*`, `.*`},
}

func matches(pattern, path string) bool {
	return regexp.MustCompile(`^(` + pattern + `)$`).MatchString(path)
}

// layerOf is -1 outside internal, and for a folder that is no layer.
func layerOf(path string) int {
	rest, _ := strings.CutPrefix(path, "internal/")
	folder, _, _ := strings.Cut(rest, "/")
	return slices.Index(layers, folder)
}

func mayImportOwn(importer, imported string) bool {
	if strings.HasPrefix(imported, "internal/dev/") && !matches(`scripts/.*|internal/dev/.*`, importer) {
		return false
	}
	if strings.HasPrefix(importer, "internal/") && layerOf(imported) > layerOf(importer) {
		return false
	}
	for _, row := range ownImports {
		if matches(row.importer, importer) {
			return matches(row.allowed, imported)
		}
	}
	return false
}

func mayImportOther(importer, imported string) bool {
	isStandard := !matches(`[^/]+\..*`, imported)
	switch {
	case strings.Contains(imported, "terraform-exec"):
		return importer == "internal/engine"
	case matches(public+`|`+deployRules, importer) && matches(`(os|net)(/.*)?|io/fs`, imported):
		return false
	case matches(`tf(/.*)?|overrides|`+base, importer): // which are copied into apps
		return isStandard || strings.HasPrefix(imported, "github.com/tidwall/")
	}
	return true
}

func TestImportDirections(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil || !strings.Contains(string(out), module+"/tf ") {
		t.Fatalf("go list: %v", err)
	}
	fromRoot := strings.NewReplacer(module+"/", "", module, ".").Replace
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		importer := fromRoot(paths[0])
		if strings.HasPrefix(importer, "internal/") && layerOf(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, imported := range paths[1:] {
			mayImport := mayImportOther
			if strings.HasPrefix(imported, module) {
				mayImport = mayImportOwn
			}
			if !mayImport(importer, fromRoot(imported)) {
				t.Errorf("%s may not import %s", importer, fromRoot(imported))
			}
		}
	}
}
