package pinning_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
	goversion "github.com/hashicorp/go-version"

	"github.com/tfsynth/tfsynth/pinning"
)

func version(t testing.TB, text string) pinning.Version {
	t.Helper()
	v, err := pinning.ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func constraint(t testing.TB, dialect pinning.Dialect, text string) pinning.Constraint {
	t.Helper()
	if text == "" {
		return pinning.Constraint{}
	}
	c, err := pinning.Parse(dialect, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func measured(t testing.TB, name string) (published []pinning.Version, rows [][]string) {
	t.Helper()
	data, err := os.ReadFile("../testdata/constraints/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(string(data), "\n"), "\n") {
		if list, ok := strings.CutPrefix(line, "# Published: "); ok {
			for text := range strings.FieldsSeq(list) {
				published = append(published, version(t, text))
			}
		} else if !strings.HasPrefix(line, "#") {
			row := strings.Split(line, "\t")
			row[0] = strings.ReplaceAll(row[0], `\t`, "\t")
			rows = append(rows, row)
		}
	}
	return published, rows
}

func TestSelectionMatchesTheEngines(t *testing.T) {
	for _, table := range []struct {
		file         string
		column, rows int
		dialect      pinning.Dialect
	}{
		{file: "provider-constraints.tsv", column: 1, rows: 146, dialect: pinning.Provider},
		{file: "provider-constraints.tsv", column: 2, rows: 146, dialect: pinning.Provider},
		{file: "module-constraints.tsv", column: 1, rows: 74, dialect: pinning.Module},
		{file: "module-constraints.tsv", column: 2, rows: 74, dialect: pinning.TofuModule},
	} {
		published, rows := measured(t, table.file)
		if len(rows) != table.rows {
			t.Fatalf("%s has %d rows, want %d", table.file, len(rows), table.rows)
		}
		for _, row := range rows {
			got := "invalid"
			if c, err := pinning.Parse(table.dialect, row[0]); err == nil {
				if got = c.Select(published).String(); got == "" {
					got = "none"
				} else if !c.Satisfiable() {
					t.Errorf("%q selects %s but is not satisfiable", row[0], got)
				}
			}
			if got != row[table.column] {
				t.Errorf("%s column %d: %q selects %s, want %s", table.file, table.column, row[0], got, row[table.column])
			}
		}
	}
}

func TestWrite(t *testing.T) {
	// declared, resolved, constraint, floor, exact, module mode with constraint, module mode otherwise
	for _, row := range [][7]string{
		{">= 3.84.0", "4.19.0", ">= 3.84.0", ">= 4.19.0", "4.19.0", ">= 3.84.0", ">= 4.19.0"},
		{"~> 3.1", "3.9.0", "~> 3.1", ">= 3.9.0, < 4.0.0", "3.9.0", ">= 3.1.0", ">= 3.9.0"},
		{"~> 3.6.0", "3.6.3", "~> 3.6.0", ">= 3.6.3, < 3.7.0", "3.6.3", ">= 3.6.0", ">= 3.6.3"},
		{
			">= 3.1, < 3.8, != 3.7.2",
			"3.6.3",
			">= 3.1, < 3.8, != 3.7.2",
			">= 3.6.3, != 3.7.2, < 3.8.0",
			"3.6.3",
			">= 3.1.0, != 3.7.2",
			">= 3.6.3, != 3.7.2",
		},
		{"3.4.3", "3.4.3", "3.4.3", "3.4.3", "3.4.3", ">= 3.4.3", ">= 3.4.3"},
		{"< 3.5", "3.4.3", "< 3.5", ">= 3.4.3, < 3.5.0", "3.4.3", "", ">= 3.4.3"},
		{"", "3.9.0", "", ">= 3.9.0", "3.9.0", "", ">= 3.9.0"},
		{"= 2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.1", ">= 2.0.0-rc.1", ">= 2.0.0-rc.1"},
		{"~> 1", "1.10.0", "~> 1", ">= 1.10.0, < 2.0.0", "1.10.0", ">= 1.0.0", ">= 1.10.0"},
		{"> 1.2, != 1.0.0", "1.3.0", "> 1.2, != 1.0.0", ">= 1.3.0", "1.3.0", "> 1.2.0", ">= 1.3.0"},
	} {
		declared := constraint(t, pinning.Provider, row[0])
		resolved := version(t, row[1])
		got := [7]string{
			row[0], row[1],
			pinning.Write(pinning.PolicyConstraint, declared, resolved, false),
			pinning.Write(pinning.PolicyFloor, declared, resolved, false),
			pinning.Write(pinning.PolicyExact, declared, resolved, false),
			pinning.Write(pinning.PolicyConstraint, declared, resolved, true),
			pinning.Write(pinning.PolicyExact, declared, resolved, true),
		}
		if got != row || pinning.Write(pinning.PolicyFloor, declared, resolved, true) != row[6] {
			t.Errorf("got  %q\nwant %q", got, row)
		}
	}
	if got := pinning.Write(pinning.PolicyFloor, constraint(t, pinning.Module, "~> 1"), version(t, "2.1.0"), false); got != ">= 2.1.0" {
		t.Errorf(`a module's "~> 1" has no ceiling, got %q`, got)
	}
}

func TestWithFloor(t *testing.T) {
	for declared, want := range map[string]string{
		"": ">= 3.6.0", ">= 3.1.0": ">= 3.6.0", "~> 3.7": ">= 3.6.0, < 4.0.0",
		">=3.1,<4, != 3.7.2": ">= 3.6.0, <4, != 3.7.2", "3.9.0": ">= 3.6.0, <= 3.9.0",
	} {
		if got := constraint(t, pinning.Provider, declared).WithFloor(version(t, "3.6.0")); got != want {
			t.Errorf("%q: got %q, want %q", declared, got, want)
		}
	}
}

func TestSatisfiable(t *testing.T) {
	for text, want := range map[string]bool{
		">= 2, < 1": false, ">= 1, <= 1": true, "> 1, <= 1": false, "1.2.3, 1.2.9": false, "~> 1.2, ~> 2.0": false, "~> 1.2, < 1.3": true,
	} {
		if got := constraint(t, pinning.Provider, text).Satisfiable(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

// engineAllows judges with the libraries that the engines use, so that the package is not its own judge.
// For modules they differ from go-version on prereleases alone, which only their bare name selects.
func engineAllows(t *testing.T, dialect pinning.Dialect, text string, v pinning.Version) bool {
	switch {
	case text == "":
		return !v.IsPrerelease()
	case dialect == pinning.Provider:
		spec, err := constraints.ParseRubyStyleMulti(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		return versions.MeetingConstraints(spec).Has(versions.MustParseVersion(v.String()))
	case v.IsPrerelease():
		return text == v.String()
	}
	parsed, err := goversion.NewConstraint(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return parsed.Check(goversion.Must(goversion.NewVersion(v.String())))
}

func checkLaws(t *testing.T, dialect pinning.Dialect, declared pinning.Constraint, published []pinning.Version) (checked int) {
	allows := func(text string, v pinning.Version) bool { return engineAllows(t, dialect, text, v) }
	refused := slices.DeleteFunc(slices.Clone(published), func(v pinning.Version) bool { return allows(declared.String(), v) })
	for _, resolved := range published {
		if slices.Contains(refused, resolved) {
			continue
		}
		for _, policy := range []pinning.Policy{pinning.PolicyConstraint, pinning.PolicyFloor, pinning.PolicyExact} {
			for _, moduleMode := range []bool{false, true} {
				checked++
				text := pinning.Write(policy, declared, resolved, moduleMode)
				if moduleMode && !allows(text, version(t, "999.0.0")) {
					t.Fatalf("%q in module mode gives the ceiling %q", declared, text)
				}
				if moduleMode && resolved.IsPrerelease() {
					if dialect != pinning.Provider {
						continue
					}
					text += ", " + resolved.String() // the caller names it
				}
				if !allows(text, resolved) {
					t.Fatalf("%q, %s, module mode %v: %q refuses the resolved %s", declared, policy, moduleMode, text, resolved)
				}
				for _, v := range refused {
					if !moduleMode && allows(text, v) {
						t.Fatalf("%q at %s, %s: %q admits %s", declared, resolved, policy, text, v)
					}
				}
			}
		}
	}
	return checked
}

func TestLaws(t *testing.T) {
	published, _ := measured(t, "provider-constraints.tsv")
	random := rand.New(rand.NewPCG(1, 2))
	operators := []string{"", "= ", "!= ", "!= ", "> ", ">= ", ">=", "< ", "<= ", "~> ", "~>"}
	checked := 0
	for i := range 600 {
		var terms []string
		for range 1 + random.IntN(3) {
			operand := published[random.IntN(len(published))].String()
			if parts := strings.Split(operand, "."); random.IntN(2) == 0 {
				operand = strings.Join(parts[:1+random.IntN(2)], ".")
			}
			terms = append(terms, operators[random.IntN(len(operators))]+operand)
		}
		dialect := pinning.Dialect(i % 2)
		checked += checkLaws(t, dialect, constraint(t, dialect, strings.Join(terms, ", ")), published)
	}
	if checked < 5000 {
		t.Fatalf("only %d cases had a version to resolve to", checked)
	}
}

func FuzzParse(f *testing.F) {
	published, rows := measured(f, "provider-constraints.tsv")
	for _, row := range rows {
		f.Add(row[0], true)
		f.Add(row[0], false)
	}
	f.Fuzz(func(t *testing.T, text string, provider bool) {
		dialect := pinning.Module
		if provider {
			dialect = pinning.Provider
		}
		if c, err := pinning.Parse(dialect, text); err == nil {
			checkLaws(t, dialect, c, published[8:14])
		}
	})
}

func ExampleWrite() {
	declared, _ := pinning.Parse(pinning.Provider, "~> 3.1")
	resolved, _ := pinning.ParseVersion("3.9.0")
	fmt.Println(pinning.Write(pinning.PolicyFloor, declared, resolved, false))
	fmt.Println(pinning.Write(pinning.PolicyConstraint, declared, resolved, true))
	// Output:
	// >= 3.9.0, < 4.0.0
	// >= 3.1.0
}

func TestWithCeiling(t *testing.T) {
	limit, _ := pinning.ParseVersion("4.0.0")
	for text, want := range map[string]string{
		">= 3.1, < 3.7": ">= 3.1, < 4.0.0",
		"~> 3.1.0":      ">= 3.1.0, < 4.0.0",
		"3.2.0":         ">= 3.2.0, < 4.0.0",
		"<= 9,!=3.5.0":  "!=3.5.0, < 4.0.0",
		"~> 3.1":        "~> 3.1",
		">= 3, < 4":     ">= 3, < 4",
		">= 3.1":        ">= 3.1",
	} {
		c, err := pinning.Parse(pinning.Provider, text)
		if got := c.WithCeiling(limit); err != nil || got != want {
			t.Errorf("%s: got %q, %v, want %q", text, got, err, want)
		}
	}
}
