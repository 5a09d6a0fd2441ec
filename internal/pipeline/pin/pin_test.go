package pin_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/pin"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// The provider is declared as "~> 3.1" and the module as "~> 3.0", and both have resolved to 3.6.3.
func TestWhatIsWritten(t *testing.T) {
	const (
		stack    = `{"terraform": {"required_version": "~> 1.5"}, "provider": {"random": {}}, "module": {"m": {"source": "acme/vpc/aws"}}}`
		provider = `"terraform.required_providers.random.version": `
	)
	for name, c := range map[string]struct {
		pinning, override string
		flag              pinning.Policy
		// want is the versions of the provider, the module and the engine.
		want, note string
	}{
		"default":    {want: "3.6.3 | 3.6.3 | ~> 1.5"},
		"constraint": {pinning: `"policy": "constraint"`, want: "~> 3.1 | 3.6.3 | ~> 1.5"},
		"floor": {
			pinning: `"policy": "floor", "modules": {"vpc": "floor"}`,
			want:    ">= 3.6.3, < 4.0.0 | >= 3.6.3, < 4.0.0 | ~> 1.5",
		},
		"provider before project": {pinning: `"policy": "floor", "providers": {"random": "exact"}`, want: "3.6.3 | 3.6.3 | ~> 1.5"},
		"stack before provider": {
			pinning: `"providers": {"random": "exact"}, "stacks": {"w*": {"policy": "constraint"}}`,
			want:    "~> 3.1 | 3.6.3 | ~> 1.5",
		},
		"flag before all": {
			pinning: `"providers": {"random": "exact"}`,
			flag:    pinning.PolicyConstraint,
			want:    "~> 3.1 | 3.6.3 | ~> 1.5",
		},
		"override before flag": {override: provider + `"< 4"`, flag: pinning.PolicyExact, want: "< 4 | 3.6.3 | ~> 1.5"},
		"deleted by override":  {override: provider + `null, "module.m.version": "> 1"`, want: " | > 1 | ~> 1.5"},
		"no versions":          {pinning: `"versions": "none"`, want: " | 3.6.3 | ~> 1.5"},
		"module mode":          {pinning: `"moduleMode": true`, want: ">= 3.6.3 | 3.6.3 | >= 1.5.0", note: "drops the upper bound"},
		"override in module mode": {
			pinning:  `"moduleMode": true`,
			override: provider + `"< 4"`,
			want:     "< 4 | 3.6.3 | >= 1.5.0",
			note:     "binds every caller",
		},
	} {
		t.Run(name, func(t *testing.T) {
			const declared = `"terraformProviders": ["random@~> 3.1"], "terraformModules": ["acme/vpc/aws@~> 3.0"]`
			r := stagetest.Read(t, declared+`, "pinning": {`+c.pinning+`}`,
				stagetest.Files{"web.tf.json": stack, "tfsynth.overrides.json": `{"web": {` + c.override + `}}`})
			d := r.Drafts[0]
			set := r.Sets[0]
			v, _ := pinning.ParseVersion("3.6.3")
			answers := resolve.Answers{
				Providers: []resolve.Answer{{Need: resolve.Need{Provider: set.Providers[0].Address}, Chosen: lock.Entry{Version: v}}},
				Modules:   []resolve.ModuleAnswer{{ModuleNeed: resolve.ModuleNeed{Call: "m"}, Chosen: lock.Revision{Version: v}}},
			}
			before := string(d.Doc.Compact())
			decision := pin.Decide(set, answers, pin.Settings{
				Settings:   d.Settings,
				Policy:     c.flag,
				Placement:  d.Placement,
				ModuleMode: d.IsModule(),
			})
			s := decision.Apply(d.Stack)
			got := strings.Join([]string{
				s.Required().Get("random", "version").Str(),
				s.Doc.Get("module", "m", "version").Str(),
				s.Doc.Get("terraform", "required_version").Str(),
			}, " | ")
			for _, note := range decision.Notes {
				r.Report(note)
			}
			if got != c.want || !strings.Contains(cmp.Or(r.Said(), "nothing"), cmp.Or(c.note, "nothing")) {
				t.Errorf("got %q, want %q; it said %q", got, c.want, r.Said())
			}
			if string(d.Doc.Compact()) != before {
				t.Error("the draft changed")
			}
		})
	}
}

func TestStrayRules(t *testing.T) {
	const settings = `"pinning": {"providers": {"Random": "floor", "rnadom": "floor"}}`
	r := stagetest.Read(t, settings, stagetest.Files{"web.tf.json": `{"provider": {"random": {}}}`})
	if got := pin.StrayRules(r.Project, r.Sets); len(got) != 1 || got[0].Fix != `did you mean "random"?` {
		t.Errorf("got %v", got)
	}
}
