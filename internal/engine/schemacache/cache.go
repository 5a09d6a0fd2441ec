// Package schemacache keeps provider schemas by address and version, indexed so that one resource's
// can be read without parsing the rest.
package schemacache

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/schema"
)

// Function is the kind under which functions are indexed, beside the kinds of block.
const Function = "function"

var kindOf = map[string]string{
	"resource_schemas": "resource", "data_source_schemas": "data", "ephemeral_resource_schemas": "ephemeral",
	"action_schemas": "action", "functions": Function,
}

// Schema is one release's schema. It implements schema.Provider, and is safe for concurrent use.
// Its file is a line with the header, and then the pieces of the engine's JSON one after another.
type Schema struct {
	header
	path  string
	start int64
}

type header struct {
	Entry  lock.Entry          `json:"entry,omitzero"`
	Size   int64               `json:"size"`
	Pieces map[string][2]int64 `json:"pieces"` // by KIND/NAME: offset and length
}

func pathOf(e *engine.Engine, p addr.Provider, entry lock.Entry) string {
	if e.InDevelopment(p) {
		return filepath.Join(e.Scratch, "schemas", fsutil.Key(p.String())) // it is no release's
	}
	return filepath.Join(e.Cache, "schemas", strings.ReplaceAll(p.Host, ":", "_"), p.Namespace, p.Type, entry.Version.String()+".v2")
}

// Load returns a release's schema, installing the release and asking the engine only if it is not cached.
func Load(ctx context.Context, e *engine.Engine, p addr.Provider, entry lock.Entry) (*Schema, error) {
	if s := open(pathOf(e, p, entry)); s != nil {
		return s, nil
	}
	if err := e.Missing(); err != nil {
		return nil, err
	}
	defer e.Step("Reading the schema of %s", engine.Release{Provider: p, Version: entry.Version})()
	document, installed, err := e.Schemas(ctx, p, entry)
	if err != nil {
		return nil, err
	}
	for name, provider := range gjson.GetBytes(document, "provider_schemas").ForEach {
		address, _ := addr.ParseProvider(name.Str)
		if locked, ok := installed[address]; ok && err == nil {
			err = store(pathOf(e, address, locked), locked, provider)
		}
	}
	if s := open(pathOf(e, p, entry)); s != nil || err != nil {
		return s, err
	}
	return nil, fmt.Errorf("%s printed no schema for %s", e.Name(), p)
}

func store(path string, entry lock.Entry, provider gjson.Result) error {
	h := header{Entry: entry, Pieces: map[string][2]int64{}}
	var pieces []string
	add := func(key, raw string) {
		h.Pieces[key] = [2]int64{h.Size, int64(len(raw))}
		h.Size += int64(len(raw))
		pieces = append(pieces, raw)
	}
	for section, content := range provider.ForEach {
		if section.Str == "provider" {
			add("provider/", content.Raw)
		} else if kind := kindOf[section.Str]; kind != "" {
			for name, piece := range content.ForEach {
				add(kind+"/"+name.Str, piece.Raw)
			}
		}
	}
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	data = append(slices.Grow(data, int(h.Size)+1), '\n')
	for _, piece := range pieces {
		data = append(data, piece...)
	}
	return fsutil.Replace(path, data, 0o644, false)
}

// open returns nil for a file that is missing or damaged.
func open(path string) *Schema {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	line, _ := bufio.NewReader(f).ReadBytes('\n')
	s := &Schema{path: path, start: int64(len(line))}
	if info, err := f.Stat(); err != nil || json.Unmarshal(line, &s.header) != nil || info.Size() != s.start+s.Size {
		return nil
	}
	return s
}

// Names lists what the provider has of a kind, in sorted order.
func (s *Schema) Names(kind string) []string {
	var names []string
	for key := range s.Pieces {
		if name, ok := strings.CutPrefix(key, kind+"/"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Raw returns the engine's JSON for one thing, or nil if there is none.
func (s *Schema) Raw(kind, name string) ([]byte, error) {
	piece, ok := s.Pieces[kind+"/"+name]
	if !ok {
		return nil, nil
	}
	f, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	offset, length := piece[0], piece[1]
	data := make([]byte, max(0, min(length, s.Size)))
	_, err = f.ReadAt(data, s.start+offset)
	return data, s.damaged(kind, name, err)
}

func (s *Schema) damaged(kind, name string, err error) error {
	if err != nil {
		return fmt.Errorf("reading %s/%s from %s, which is safe to delete: %w", kind, name, s.path, err)
	}
	return nil
}

func read[T any](s *Schema, kind, name string) (*T, error) {
	data, err := s.Raw(kind, name)
	if data == nil || err != nil {
		return nil, err
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, s.damaged(kind, name, err)
	}
	return value, nil
}

// Block implements schema.Provider.
func (s *Schema) Block(kind, typeName string) (*schema.Block, error) {
	versioned, err := read[struct{ Block schema.Block }](s, kind, typeName)
	if versioned == nil {
		return nil, err
	}
	return &versioned.Block, nil
}

// Function implements schema.Provider.
func (s *Schema) Function(name string) (*schema.Function, error) {
	return read[schema.Function](s, Function, name)
}
