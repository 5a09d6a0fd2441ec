package resolve_test

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// Prod is locked with 1.0.0 and 2.0.0 published, and dev after 1.1.0 and 3.0.0. Then come 1.2.0 and 4.0.0.
func TestPromotion(t *testing.T) {
	for name, c := range map[string]struct {
		dev, prod, only string
		want, refusal   string
	}{
		"whatever came since":        {dev: "a=; b:m=", prod: "a=; b:m=", want: "a:3.0.0 b:3.0.0"},
		"under other names":          {dev: "x=; y:n=", prod: "a=; b:m=", want: "a:3.0.0 b:3.0.0"},
		"only what is named":         {dev: "a=; b:m=", prod: "a=; b:m=", only: "m", want: "a:2.0.0 b:3.0.0"},
		"what dev lacks stays":       {dev: "a=", prod: "a=; b:m=", want: "a:3.0.0 b:2.0.0"},
		"each stack has its own":     {dev: "a=< 2; b=>= 2", prod: "a=< 2; b=>= 2", want: "a:1.1.0 b:3.0.0"},
		"or the one that fits":       {dev: "x=< 2; y=>= 2", prod: "a=< 2; b=>= 2", want: "a:1.1.0 b:3.0.0"},
		"a call goes by its name":    {dev: "x:m=< 2; y:n=", prod: "a:m=; b:n=", want: "a:1.1.0 b:3.0.0"},
		"down too":                   {dev: "a=< 2", prod: "a=", want: "a:1.1.0"},
		"a provider that is refused": {dev: "a=", prod: "a=< 3", refusal: "dev has provider hashicorp/random at 3.0.0"},
		"a module that is refused":   {dev: "a:m=", prod: "a:m=< 3", refusal: "dev has module acme/vpc/aws at 3.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			prod, dev := &world{}, &world{}
			prod.publish("1.0.0 2.0.0")
			_, err := prod.solve(t, "", stacks(c.prod), resolve.Question{})
			stagetest.Mentions(t, err, "")
			dev.publish("1.0.0 1.1.0 2.0.0 3.0.0")
			tried, err := dev.solve(t, "", stacks(c.dev), resolve.Question{})
			stagetest.Mentions(t, err, "")
			prod.publish("1.1.0 1.2.0 3.0.0 4.0.0")

			q := resolve.Question{Upgrade: resolve.Select(), Promotion: &resolve.Promotion{From: "dev", Answers: tried.All}}
			if c.only != "" {
				q.Upgrade = resolve.Select(c.only)
			}
			promoted, err := prod.solve(t, "", stacks(c.prod), q)
			if stagetest.Mentions(t, err, c.refusal); err != nil {
				return
			}
			inits := prod.inits
			locked, _ := prod.solve(t, "", stacks(c.prod), resolve.Question{})
			if versions(promoted) != c.want || versions(locked) != c.want || inits > 0 {
				t.Errorf("got %s after %d inits, and then %s; want %s", versions(promoted), inits, versions(locked), c.want)
			}
		})
	}
}
