package guard

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/dev/targettest"
	"github.com/tfsynth/tfsynth/internal/project"
)

func TestRivals(t *testing.T) {
	chosen := targettest.Stacks("web")
	dev := project.Environment{Name: "dev"}
	for want, claim := range map[string]*target.Claim{
		"": nil,
		`a "workspace" of its own, or a "backendConfig" with another key`: {Environment: "prod", Stack: "web"},
		"take it out of prod/web.json":                                    {Environment: "prod", Stack: "web", File: "prod/web.json"},
	} {
		expect(t, want, Rivals(dev, chosen, func(*target.Stack) *target.Claim { return claim }), want)
	}
}

func TestSuccessors(t *testing.T) {
	const stops = "its state is empty while stack old is gone"
	empty := states{"new": {}}
	for name, c := range map[string]struct {
		gone                   target.Gone
		isInEnvironment, isNew bool
		held                   states
		want                   string
	}{
		"on a fresh clone":        {gone: target.Gone{IsListed: true}, held: empty, want: stops},
		"perhaps another stage's": {gone: target.Gone{IsListed: true, WasRunHere: true}, held: empty},
		"not in an environment":   {gone: target.Gone{IsListed: true, WasRunHere: true}, isInEnvironment: true, held: empty, want: stops},
		"with its environment":    {gone: target.Gone{IsListed: true, OrphanedIn: "old.json"}, held: empty, want: "pass --migrate-state"},
		"given up":                {held: empty},
		"another has its state":   {gone: target.Gone{IsListed: true, Heir: "other"}, held: empty},
		"said to be new":          {gone: target.Gone{IsListed: true}, isNew: true, held: empty},
		"applied already":         {gone: target.Gone{IsListed: true}, held: states{"new": targettest.State("1", "a.b")}},
		"unreadable":              {gone: target.Gone{IsListed: true}, want: "access denied"},
	} {
		f := factsOf(request.Request{Action: request.Apply}, "new", c.held)
		f.IsInEnvironment = c.isInEnvironment
		f.Stacks[0].Config.Resources["a.b"] = true
		f.Stacks[0].History.IsNew = c.isNew
		c.gone.Name = "old"
		expect(t, name, Successors(f, []target.Gone{c.gone}), c.want)
	}
}
