package draft_test

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
)

func filesOf(r *stagetest.Run) string {
	var names []string
	for _, file := range r.Drafts[0].Files {
		names = append(names, file.Name)
	}
	return strings.Join(names, ", ")
}

func TestInclude(t *testing.T) {
	for include, c := range map[string]struct{ want, said, error string }{
		`"a": ["tf/*.tf", "tf/main.tf"]`:    {want: "main.tf"},
		`"*": ["tf/**"]`:                    {want: "main.tf, sub/x.txt"},
		`"a": ["tf/sub"], "b": ["missing"]`: {want: "sub/x.txt", said: `include: no stack matches "b"`},
		`"a": ["tf"]`:                       {want: "tf/.#main.tf, tf/main.tf, tf/sub/x.txt", said: `include "tf/*" instead`},
		`"a": ["tf/*.tofu"]`:                {error: `cdktf.json:1: "tf/*.tofu" matches no file`},
		`"a": ["tf/[a"]`:                    {error: "is not a valid glob"},
		`"a": ["tf/*.tf", "other/*.tf"]`:    {error: "tf/main.tf and other/main.tf would both be main.tf"},
		`"a": ["*.json"]`:                   {error: "is the file of stack a itself"},
		`"a": ["other/cdk.tf.json"]`:        {error: "has a cdk.tf.json of its own"},
		`"a": ["tf/terraform.tfstate"]`:     {error: "it is output, state or the engine's own"},
		`"a": ["other/main.tf"]`:            {error: "other/main.tf:1: invalid syntax"},
		`"a": ["other/wide.tofu"]`:          {error: "save it as plain UTF-8"},
	} {
		r, err := stagetest.Try(t, `"include": {`+include+`}`, stagetest.Files{
			"a.tf.json": "{}", "tf/main.tf": "", "tf/.#main.tf": "", "tf/sub/x.txt": "", "tf/terraform.tfstate": "",
			"other/main.tf": "{", "other/cdk.tf.json": "{}", "other/wide.tofu": "\xff\xfe#\x00",
		})
		if stagetest.Mentions(t, err, c.error); err == nil && (filesOf(r) != c.want || !strings.Contains(r.Said(), c.said)) {
			t.Errorf("%s: got %q, saying %q", include, filesOf(r), r.Said())
		}
	}
}

func TestABareNumberThatCreatesAKeyWarns(t *testing.T) {
	for path, warns := range map[string]bool{"new.0.port": true, "map.1": true, `new[\"0\"]`: false, "map.80": false, "list.0": false} {
		r := stagetest.Read(t, "", stagetest.Files{
			"a.tf.json":              `{"locals": {"a": {"map": {"80": 1}, "list": [1]}}}`,
			"tfsynth.overrides.json": `{"a": {"locals.a.` + path + `": 2}}`,
		})
		if strings.Contains(r.Said(), "is not an array, so this creates the key") != warns {
			t.Errorf("%s: said %q", path, r.Said())
		}
	}
}
