package schemacache

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/pinning"
	"github.com/tfsynth/tfsynth/schema"
)

const printed = `{
	"provider": {"block": {"attributes": {"region": {"type": "string", "optional": true}}}},
	"resource_schemas": {
		"acme_b": {"block": {"attributes": {"size": {"type": "number", "required": true}}}},
		"acme_a": {"block": {}}
	},
	"data_source_schemas": {"acme_b": {"block": {"description": "reads one"}}},
	"functions": {"parse": {"return_type": "bool"}},
	"of_a_later_engine": {"acme_c": {}}
}`

var acme = addr.Provider{Host: "registry.example.test:8443", Namespace: "acme", Type: "acme"}

func release(t *testing.T, text string) lock.Entry {
	version, err := pinning.ParseVersion(text)
	must(t, err)
	return lock.Entry{Version: version}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cached returns an engine that is not installed, whose cache has acme 1.0.0 in a file.
func cached(t *testing.T) (e *engine.Engine, file string) {
	dir := t.TempDir()
	env := []string{"HOME=" + dir}
	e = engine.Find(t.Context(), engine.Settings{Choice: filepath.Join(dir, "absent"), Cache: dir, Log: console.New(nil), Env: env})
	file = pathOf(e, acme, release(t, "1.0.0"))
	must(t, store(file, release(t, "1.0.0"), gjson.Parse(printed)))
	return e, file
}

func TestACachedSchemaNeedsNoEngine(t *testing.T) {
	e, _ := cached(t)
	s, err := Load(t.Context(), e, acme, release(t, "1.0.0"))
	must(t, err)
	if names := s.Names("resource"); !slices.Equal(names, []string{"acme_a", "acme_b"}) {
		t.Errorf("the resources are %v", names)
	}
	if b, err := s.Block("resource", "acme_b"); err != nil || !b.Attributes["size"].Required {
		t.Errorf("the resource is %+v (%v)", b, err)
	}
	if b, err := s.Block("data", "acme_b"); err != nil || b.Description != "reads one" {
		t.Errorf("the data source is %+v (%v)", b, err)
	}
	if b, err := s.Block("provider", ""); err != nil || b.Attributes["region"] == nil {
		t.Errorf("the provider is %+v (%v)", b, err)
	}
	if f, err := s.Function("parse"); err != nil || f.Returns.Kind != schema.Bool {
		t.Errorf("the function is %+v (%v)", f, err)
	}
	if b, err := s.Block("resource", "acme_c"); err != nil || b != nil {
		t.Errorf("what the provider lacks is %+v (%v)", b, err)
	}
}

func TestAnotherReleaseOrADamagedFileNeedsTheEngine(t *testing.T) {
	e, file := cached(t)
	needsEngine := func(what, version string) {
		if _, err := Load(t.Context(), e, acme, release(t, version)); err == nil || !strings.Contains(err.Error(), "was not found") {
			t.Errorf("%s gives %v", what, err)
		}
	}
	needsEngine("another release", "1.0.1")
	whole, err := os.ReadFile(file)
	must(t, err)
	for what, content := range map[string][]byte{"an empty file": nil, "one cut short": whole[:len(whole)-1], "a bad index": whole[1:]} {
		must(t, os.WriteFile(file, content, 0o666))
		needsEngine(what, "1.0.0")
	}
}

func TestADamagedPieceNamesItsFileAndSparesTheOthers(t *testing.T) {
	e, file := cached(t)
	whole, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, []byte(strings.Replace(string(whole), `"reads one"`, `?reads one?`, 1)), 0o666))
	s, err := Load(t.Context(), e, acme, release(t, "1.0.0"))
	must(t, err)
	if _, err := s.Block("data", "acme_b"); err == nil || !strings.Contains(err.Error(), file+", which is safe to delete") {
		t.Errorf("got %v", err)
	}
	_, err = s.Block("resource", "acme_b")
	must(t, err)
}
