package prebuilt

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/project"
)

func TestPythonImportsAreRewritten(t *testing.T) {
	p := &project.Project{Dir: t.TempDir(), BindingsDir: "infra/imports"}
	imported := []Package{{Name: "cdktf-cdktf-provider-google-beta", Provider: &Provider{Name: "google-beta"}}}
	spelt := strings.NewReplacer("OLD", "cdktf_cdktf_provider_google_beta", "NEW", "infra.imports.google_beta").Replace
	for source, want := range map[string]string{
		"from OLD.provider import P\r\n":           "from NEW.provider import P\r\n",
		"from OLD import (a,\n b)":                 "from NEW import (a,\n b)",
		"# OLD\rimport OLD":                        "# OLD\rimport NEW",
		"import OLD as beta":                       "import NEW as beta",
		"import OLD.a\nOLD.a.A(x, 'it\\'s') # OLD": "import NEW.a\nNEW.a.A(x, 'it\\'s') # OLD",
		"'''it's\nimport OLD'''\nimport OLD":       "'''it's\nimport OLD'''\nimport NEW",
		`x = "OLD"; other.OLD; OLD_too`:            `x = "OLD"; other.OLD; OLD_too`,
	} {
		if got := (&pythonApp{project: p}).rewrite([]byte(spelt(source)), "main.py", imported, p); string(got) != spelt(want) {
			t.Errorf("%q became %q", source, got)
		}
	}
}

func TestAVariableMayHideTheBindings(t *testing.T) {
	for source, want := range map[string]int{
		"import cdktn_provider_aws.vpc\ndef adopt(imports): pass":                 2,
		"imports = []\nimport os, cdktn_provider_aws":                             1,
		"from cdktn_provider_aws import vpc\ndef adopt(imports): pass":            0,
		"import cdktn_provider_aws, imports.tls\nfrom imports import x # imports": 0,
		"import cdktn_provider_aws\nself.imports = 'imports'":                     0,
	} {
		if got := hidingLine(source, "imports"); got != want {
			t.Errorf("%q: got line %d", source, got)
		}
	}
}
