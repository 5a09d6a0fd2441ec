package modtree_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
)

func TestLocate(t *testing.T) {
	const (
		reference  = `"localModules": "reference"`
		callsOther = "module \"other\" {\n source = \"../other\"\n}\n"
		readsAbove = "locals {\n a = file(\"${path.module}/../../shared.txt\")\n}\n"
	)
	hash := regexp.MustCompile(`module/\w+`)
	for name, c := range map[string]struct{ settings, terraform, module, source, copied, said, problem string }{
		"a copy": {source: "./assets/module/HASH", copied: "assets/module/HASH/main.tf"},
		"a copy with what it calls": {
			module: callsOther,
			source: "./assets/module/HASH/net",
			copied: "assets/module/HASH/net/main.tf assets/module/HASH/other/main.tf",
		},
		"a mirror":    {settings: `"localModules": "mirror"`, source: "./modules/net", copied: "modules/net/main.tf"},
		"a reference": {settings: reference, module: readsAbove, source: "../../../modules/net"},
		"a reference in a remote run": {
			settings:  reference,
			terraform: `"cloud": {}`,
			source:    "../../../modules/net",
			said:      "uploads that folder alone",
		},
		"a module has its own copy": {
			settings: reference + `, "pinning": {"moduleMode": true}`,
			source:   "./assets/module/HASH",
			copied:   "assets/module/HASH/main.tf",
		},
		"a call that leads nowhere": {
			module:  strings.Replace(callsOther, "../other", "../gone", 1),
			problem: "modules/gone does not exist",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := stagetest.Read(t, c.settings, stagetest.Files{
				"web.tf.json":         `{"terraform": {` + c.terraform + `}, "module": {"net": {"source": "./modules/net"}}}`,
				"modules/net/main.tf": c.module + "# net\n", "modules/other/main.tf": "# other\n", "shared.txt": "text",
			})
			children, err := modtree.New(r.Engine, nil, r.Project.Dir).Locate(r.Drafts, r.Sets, r.Project)
			if stagetest.Mentions(t, err, c.problem); err != nil {
				return
			}
			located := children.Stacks[0]
			var copied []string
			for _, file := range located.Files {
				if strings.HasSuffix(file.Name, ".tf") {
					copied = append(copied, file.Name)
				}
			}
			slices.Sort(copied)
			got := located.Doc.Get("module", "net", "source").Str() + " with " + strings.Join(copied, " ")
			if got, want := hash.ReplaceAllString(got, "module/HASH"), c.source+" with "+c.copied; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			if said := r.Said(); (said == "") != (c.said == "") || !strings.Contains(said, c.said) {
				t.Errorf("it said %q, want %q", said, c.said)
			}
			if given := r.Drafts[0].Doc.Get("module", "net", "source").Str(); given != "./modules/net" {
				t.Errorf("the draft was changed to %s", given)
			}
		})
	}
}

func TestACopyKeepsItsPlace(t *testing.T) {
	const (
		place      = "assets/module/0123456789ABCDEF0123456789ABCDEF"
		callsOther = "module \"other\" {\n source = \"../other\"\n}\n"
	)
	for name, c := range map[string]struct {
		locked                  map[string]string
		inState, module         string
		source, copied, problem string
	}{
		"after an edit":      {locked: map[string]string{"./net": place}, source: place, copied: place + "/main.tf"},
		"that a state holds": {inState: "./" + place, source: place, copied: place + "/main.tf"},
		"when it gains a call": {
			locked: map[string]string{"./net": place}, module: callsOther,
			source: place, copied: place + "/main.tf assets/module/other/main.tf",
		},
		"when it loses one": {locked: map[string]string{"./net": place + "/net"}, source: place + "/net", copied: place + "/net/main.tf"},
		"unless its twin has it too": {
			locked: map[string]string{"./net": place, "./other": place}, problem: "would both be copied to " + place,
		},
	} {
		t.Run(name, func(t *testing.T) {
			calls := `"net": {"source": "./net"}`
			if c.problem != "" {
				calls += `, "other": {"source": "./other"}`
			}
			r := stagetest.Read(t, "", stagetest.Files{
				"web.tf.json": `{"module": {` + calls + `}}`, "net/main.tf": c.module + "# net\n", "other/main.tf": "# other\n",
			})
			places := modtree.Places{Locked: c.locked, InState: func(string, string) string { return c.inState }}
			children, err := modtree.New(r.Engine, nil, r.Project.Dir).Keeping(places).Locate(r.Drafts, r.Sets, r.Project)
			if stagetest.Mentions(t, err, c.problem); err != nil {
				return
			}
			var copied []string
			for _, file := range children.Stacks[0].Files {
				copied = append(copied, file.Name)
			}
			source := children.Stacks[0].Doc.Get("module", "net", "source").Str()
			if source != "./"+c.source || strings.Join(copied, " ") != c.copied || children.Copies(false)["./net"] != c.source {
				t.Errorf("got %s with %s, and the lock has %v", source, copied, children.Copies(false))
			}
		})
	}
}
