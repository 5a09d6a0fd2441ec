package lock

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

const (
	kept = `# null is special
provider "registry.terraform.io/hashicorp/null" {
  version     = "3.2.4"
  constraints = "~> 3.2"
  hashes = ["zh:bb", "h1:aa="]
} # really`
	providers = "# Mine.\n\nprovider \"registry.terraform.io/hashicorp/local\" {\n  version = \"2.6.1\"\n}\n\n" + kept + "\n"
	own       = "{\n\"format\": 1,\n\"modules\": {\"web/vpc\": {\"source\": \"acme/vpc/aws\", \"version\": \"3.4.1\"}}\n}\n"
)

func load(t *testing.T, files map[string]string) (*Project, error) {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir)
}

func TestLocksAsPeopleSaveThem(t *testing.T) {
	clean, _ := load(t, map[string]string{ProviderFile: providers, OwnFile: own})
	for name, save := range map[string]func(string) string{
		"BOM":                     func(s string) string { return "\ufeff" + s },
		"CRLF":                    strings.NewReplacer("\n", "\r\n").Replace,
		"case, spaces and commas": strings.NewReplacer("hashicorp", "HashiCorp", `"3.`, `" 3.`, "}}\n", "},}, // note\n").Replace,
		"UTF-16": func(s string) string {
			data := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(s)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return string(data)
		},
	} {
		p, err := load(t, map[string]string{ProviderFile: save(providers), OwnFile: save(own)})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if updates, err := p.Updates(clean.State); len(p.Shared) != 2 || len(updates) > 0 || err != nil {
			t.Errorf("%s: read %v, and would rewrite %d files (%v)", name, p.State, len(updates), err)
		}
	}
}

func TestDamagedLocksAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{ProviderFile, "\n", "is empty"},
		{ProviderFile, providers + kept, ":14: duplicate entry for registry.terraform.io/hashicorp/null"},
		{ProviderFile, strings.Replace(providers, "2.6.1", "latest", 1), `:3: "latest" is not a version`},
		{ProviderFile, strings.Replace(providers, "zh:bb", `$${x}`, 1), "is not an h1: or zh: hash"},
		{OwnFile, "<<<<<<< ours\n" + own, ":1: holds merge-conflict markers"},
		{OwnFile, strings.Replace(own, "modules", "moduels", 1), `unknown field "moduels"`},
		{OwnFile, "{}", `it has no "format"`},
	} {
		_, err := load(t, map[string]string{c[0]: c[1]})
		if err == nil || !strings.HasPrefix(err.Error(), c[0]) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestUntouchedEntriesStayByteForByte(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		ends := strings.NewReplacer("\n", newline).Replace
		file, err := ParseProviders("lock", []byte(ends(providers)))
		if err != nil {
			t.Fatal(err)
		}
		entries := maps.Clone(file.Entries)
		local := addr.Implied("local").On(addr.TerraformHost)
		entries[addr.Implied("time").On(addr.TerraformHost)] = entries[local]
		delete(entries, local)
		want := "# Mine.\n\n" + kept + "\n\nprovider \"registry.terraform.io/hashicorp/time\" {\n  version = \"2.6.1\"\n}\n"
		if got := string(file.With(entries)); got != ends(want) {
			t.Errorf("got:\n%q\nwant:\n%q", got, ends(want))
		}
	}
}

func TestLineEndsThatWouldHideEveryEntry(t *testing.T) {
	_, err := load(t, map[string]string{ProviderFile: strings.ReplaceAll(providers, "\n", "\r")})
	if err == nil || !strings.Contains(err.Error(), "carriage returns alone") {
		t.Errorf("got %v", err)
	}
}

// FuzzProviders requires that whatever is read can be written with one entry more, and loses none.
func FuzzProviders(f *testing.F) {
	fromWindows := "\ufeff" + strings.ReplaceAll(providers, "\n", "\r\n")
	for _, seed := range []string{providers, kept, fromWindows, `provider "a/b" { version = "1" } /* c */`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseProviders(ProviderFile, []byte(text))
		if err != nil {
			return
		}
		want := maps.Clone(file.Entries)
		version, _ := pinning.ParseVersion("1.0.0")
		want[addr.Provider{Host: "zz.example.test", Namespace: "a", Type: "b"}] = Entry{Version: version}
		again, err := ParseProviders(ProviderFile, file.With(want))
		if err != nil || !maps.EqualFunc(again.Entries, want, Entry.Equal) {
			t.Errorf("got %v, %v from:\n%s", again.Entries, err, file.With(want))
		}
	})
}

// FuzzOwn requires that whatever is read is written in a form that reads the same.
func FuzzOwn(f *testing.F) {
	parse := func(data []byte) (ownFormat, error) {
		root, err := textfile.ParseObject(OwnFile, data)
		if err != nil {
			return ownFormat{}, err
		}
		return parseOwn(root)
	}
	f.Add(own)
	f.Add(`{"format": 1, "providers": {"s": {"a/b": {"version": "1.0.0", "hashes": ["h1:a"]}}},
		"platforms": {"a/b": {"1.0.0": ["linux_amd64"]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		state, err := parse([]byte(text))
		if err != nil {
			return
		}
		first, _ := renderOwn(state)
		state, err = parse(first)
		if second, _ := renderOwn(state); err != nil || string(first) != string(second) {
			t.Errorf("%s\nbecame %s, %v", first, second, err)
		}
	})
}
