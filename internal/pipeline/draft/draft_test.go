package draft_test

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
)

const stack = `{
"resource": {"random_pet": {"name": {"length": 1, "provisioner": [
  {"local-exec": {"command": "a"}},
  {"local-exec": {"command": "b"}}]}}}}`

func TestOverridesLeaveTheAppsStackAndItsLines(t *testing.T) {
	for _, entry := range []string{`"resource.random_pet.name.length": 2`, `"resource.random_pet.name.provisioner[0]": null`} {
		d := stagetest.Read(t, "", stagetest.Files{"web.tf.json": stack, "tfsynth.overrides.json": `{"*": {` + entry + `}}`}).Drafts[0]
		before := d.FromApp.Doc.Get("resource", "random_pet", "name")
		after := d.Doc.Get("resource", "random_pet", "name")
		isSame := string(before.Compact()) == string(after.Compact())
		if before.Get("length").Text != "1" || len(before.Get("provisioner").Items) != 2 || isSame {
			t.Errorf("%s: before %s, after %s", entry, before.Compact(), after.Compact())
		}
		provisioners := after.Get("provisioner").Items
		if got := d.Where(provisioners[len(provisioners)-1].Get("local-exec", "command")); got != "web.tf.json:4" {
			t.Errorf("%s: the last command is at %s", entry, got)
		}
	}
}

func TestOverridesThatApplyNowhere(t *testing.T) {
	for overrides, want := range map[string]string{
		`{"wbe": {"locals.a": 1}}`:                          `did you mean "web"?`,
		`{"*": {"resource.random_pet.nmae.length": 1}}`:     "the nearest is resource.random_pet.name",
		`{"*": {"terraform.required_providers.random": 1}}`: "must be an object",
		`{"*": {"terraform.backend.local.path": "x"}}`:      "",
	} {
		_, err := stagetest.Try(t, "", stagetest.Files{"web.tf.json": stack, "tfsynth.overrides.json": overrides})
		stagetest.Mentions(t, err, want)
	}
}
