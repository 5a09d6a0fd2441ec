// Package lock reads and writes the two lock files: the engine's .terraform.lock.hcl, and
// tfsynth.lock.json for what that format cannot hold.
package lock

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// ProviderFile is the name of the engine's lock file.
const ProviderFile = ".terraform.lock.hcl"

const header = "# Provider versions and hashes, kept by tfsynth. Commit this file; `tfsynth upgrade` moves it.\n\n"

// Entry is a locked provider.
type Entry struct {
	Hashes  []string        `json:"hashes,omitempty"`
	Version pinning.Version `json:"version"`
}

// Merge adds the hashes of other if it is the same version.
func (e Entry) Merge(other Entry) Entry {
	if other.Version == e.Version {
		e.Hashes = sorted.Set(e.Hashes, other.Hashes)
	}
	return e
}

// Equal reports whether both have one version and the same hashes.
func (e Entry) Equal(other Entry) bool {
	return e.Version == other.Version && slices.Equal(sorted.Set(e.Hashes), sorted.Set(other.Hashes))
}

// Release is how records name a locked version, whichever engine's registry it is from.
func Release(p addr.Provider, entry Entry) string {
	return p.Short().String() + " " + entry.Version.String()
}

// Entries holds one version for each provider.
type Entries map[addr.Provider]Entry

// Find returns a provider's entry. One that the other engine wrote gives its version without hashes,
// since the two registries may serve different builds.
func (entries Entries) Find(p addr.Provider) Entry {
	if entry, ok := entries[p]; ok || !addr.IsDefaultHost(p.Host) {
		return entry
	}
	for _, host := range []string{addr.TerraformHost, addr.TofuHost} {
		if entry, ok := entries[p.Short().On(host)]; ok {
			return Entry{Version: entry.Version}
		}
	}
	return Entry{}
}

// Hashed reports whether every entry has hashes.
func (entries Entries) Hashed() bool {
	for _, entry := range entries {
		if len(entry.Hashes) == 0 {
			return false
		}
	}
	return true
}

// Render writes a new lock file.
func (entries Entries) Render() []byte { return Providers{}.With(entries) }

// Providers is a parsed .terraform.lock.hcl. The zero value is a file that does not exist.
type Providers struct {
	Entries Entries

	original        []byte
	header, trailer string
	blocks          map[addr.Provider]string // as typed, with the comments above each
}

var validHash = regexp.MustCompile(`^[a-z0-9]+:[A-Za-z0-9+/=_-]+$`)

// ParseProviders reads the engine's lock format.
func ParseProviders(name string, data []byte) (Providers, error) {
	text, err := textfile.Decode(name, data)
	if err != nil {
		return Providers{}, err
	}
	const fix = "restore it from version control, or delete the entry to resolve that provider again"
	syntax, err := textfile.ParseHCL(name, text)
	if err != nil {
		return Providers{}, err
	}
	body, _ := syntax.Body.(*hclsyntax.Body)
	if keys := slices.Sorted(maps.Keys(body.Attributes)); len(keys) > 0 {
		at := diag.At(name, body.Attributes[keys[0]].SrcRange.Start.Line)
		return Providers{}, diag.Errorf(at, "%q does not belong in a lock file", keys[0]).WithFix(fix)
	}
	f := Providers{Entries: Entries{}, original: data, blocks: map[addr.Provider]string{}}
	end := 0
	for _, block := range body.Blocks {
		if block.Type != "provider" {
			continue
		}
		p, entry, err := decodeEntry(block)
		if _, duplicate := f.Entries[p]; duplicate && err == nil {
			err = fmt.Errorf("duplicate entry for %s", p)
		}
		if err != nil {
			return Providers{}, diag.Errorf(diag.At(name, block.Range().Start.Line), "%v", err).WithFix(fix)
		}
		if end == 0 {
			end = block.Range().Start.Byte
			f.header = string(text[:end])
		}
		next := block.Range().End.Byte
		if rest, _, _ := bytes.Cut(text[next:], []byte("\n")); !bytes.Contains(rest, []byte("/*")) {
			next += len(bytes.TrimRight(rest, "\r")) // a comment after the closing brace
		}
		f.Entries[p] = entry
		f.blocks[p] = strings.TrimLeft(string(text[end:next]), "\r\n")
		end = next
	}
	if end > 0 {
		f.trailer = string(text[end:])
	}
	return f, nil
}

func decodeEntry(block *hclsyntax.Block) (addr.Provider, Entry, error) {
	var raw struct {
		Version string   `hcl:"version"`
		Hashes  []string `hcl:"hashes,optional"`
		Rest    hcl.Body `hcl:",remain"`
	}
	p, err := addr.ParseProvider(strings.Join(block.Labels, " "))
	if err != nil {
		return p, Entry{}, err
	}
	if problems := gohcl.DecodeBody(block.Body, nil, &raw); problems.HasErrors() {
		return p, Entry{}, fmt.Errorf("%s: %s", p, problems[0].Detail)
	}
	entry := Entry{Hashes: raw.Hashes}
	if entry.Version, err = pinning.ParseVersion(strings.TrimSpace(raw.Version)); err == nil {
		err = entry.check()
	}
	return p.On(addr.TerraformHost), entry, err
}

func (e Entry) check() error {
	if e.Version.IsZero() {
		return fmt.Errorf("an entry has no version")
	}
	for _, hash := range e.Hashes {
		if !validHash.MatchString(hash) {
			return fmt.Errorf("%.80q is not an h1: or zh: hash", hash)
		}
	}
	return nil
}

// Exists reports whether the file was read from somewhere.
func (f Providers) Exists() bool { return f.Entries != nil }

// With returns the file's content with exactly the given entries. What does not change stays byte for byte.
// New entries have no constraints line: the engines ignore it, yet fail if it is not in their normal form.
func (f Providers) With(entries Entries) []byte {
	if f.Exists() && maps.EqualFunc(f.Entries, entries, Entry.Equal) {
		return f.original
	}
	newline := "\n"
	if strings.Contains(f.header+f.trailer, "\r\n") {
		newline = "\r\n"
	}
	var blocks []string
	for _, p := range addr.SortedProviders(entries) {
		if entry := entries[p]; entry.Equal(f.Entries[p]) {
			blocks = append(blocks, f.blocks[p])
		} else {
			blocks = append(blocks, strings.ReplaceAll(renderEntry(p, entry), "\n", newline))
		}
	}
	if len(f.Entries) == 0 {
		f.header = header
	}
	if f.trailer == "" {
		f.trailer = newline
	}
	return []byte(f.header + strings.Join(blocks, newline+newline) + f.trailer)
}

func renderEntry(p addr.Provider, entry Entry) string {
	var b strings.Builder
	fmt.Fprintf(&b, "provider %q {\n  version = %q\n", p, entry.Version)
	if len(entry.Hashes) > 0 {
		b.WriteString("  hashes = [\n")
		for _, hash := range sorted.Set(entry.Hashes) {
			fmt.Fprintf(&b, "    %q,\n", hash)
		}
		b.WriteString("  ]\n")
	}
	return b.String() + "}"
}
