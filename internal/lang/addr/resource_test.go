package addr_test

import (
	"fmt"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

func TestPartsOfAResourceAddress(t *testing.T) {
	r, err := addr.ParseResource(`module.a[ "x.y" ].module.b[1].x_y.n[2.0]`)
	if err != nil {
		t.Fatal(err)
	}
	for want, got := range map[string]any{
		`module.a["x.y"].module.b[1].x_y.n[2]`: r,
		`module.a["x.y"].module.b[1].x_y.n`:    r.Whole(),
		`module.a["x.y"].module.b[1]`:          r.Home(),
		`module.a.module.b.x_y.n`:              r.Config(),
		`x_y.n[2]`:                             r.InHome(),
		`x_y`:                                  r.Type(),
		`[module.a module.a["x.y"].module.b]`:  r.Calls(),
		`module.a`:                             addr.TopOf(r.String()),

		`[module.a["x.y"] module.a["x.y"].module.b[1]]`: r.Modules(),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestWhatIsNoResourceAddress(t *testing.T) {
	for _, text := range []string{
		"", "a", "a[0].b", "a.b.c", "a.b.c.d", "data.a.b", "module.m.data.a.b", "module.m.a",
		"a.b[0][1]", "a.b[1.5]", "a.b[2147483648]", "a.b[1e99999]", "a.b[c]", "(a.b)",
	} {
		if r, err := addr.ParseResource(text); err == nil {
			t.Errorf("%q is read as %s", text, r)
		}
	}
}
