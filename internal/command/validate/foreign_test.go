package validate

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
)

func TestOnlyForeignTypesAreChecked(t *testing.T) {
	s := subjectOf(t, "", stagetest.Files{"web.tf.json": `{
		"provider": {"acme": {"zone": 1}},
		"resource": {
			"acme_vm": {"a": {"name": "${provider::acme::f()}", "old": 1}},
			"acme_net": {"a": {"acme_vm": "${acme_vm.a.gone}"}},
			"acme_new": {"a": {}}
		},
		"check": {"c": {"data": {"acme_image": {"a": {}}}}}
	}`})
	release := acme(t)
	for types, want := range map[string]string{
		"":           "",
		"acme":       "web.tf.json:2 has no argument zone in the provider block",
		"acme_vm":    "web.tf.json:5 has no attribute gone in acme_vm",
		"acme_net":   "web.tf.json:5 has no argument acme_vm in acme_net",
		"acme_new":   "web.tf.json:6 has no resource acme_new",
		"acme_image": "web.tf.json:8 requires the argument name in acme_image",
	} {
		findings, err := s.checkForeign(release.Provider, release.Schema, strings.Fields(types))
		if got := described(findings); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", types, got, err, want)
		}
	}
}
