package cliconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

const installation = `provider_installation {
  filesystem_mirror {
    path    = "/mirror"
    include = ["acme/*"]
  }
  network_mirror {
    url     = "https://mirror.example.test/"
    exclude = ["example.test/*/*"]
  }
  direct {}
}`

func load(t *testing.T, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), "cli.tfrc")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(false, []string{"TF_CLI_CONFIG_FILE=" + path})
}

func TestMethods(t *testing.T) {
	c, err := load(t, installation)
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"acme/widget":              "filesystem_mirror network_mirror direct",
		"hashicorp/random":         "network_mirror direct",
		"example.test/acme/widget": "direct",
	} {
		p, _ := addr.ParseProvider(source)
		var got []string
		for _, m := range c.Methods(p.On(addr.TerraformHost)) {
			got = append(got, m.Kind)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

// FuzzLoad looks for a panic, and for an error that quotes the file.
func FuzzLoad(f *testing.F) {
	const token = "s3cr3t-t0ken"
	for _, seed := range []string{
		installation, `credentials "h" { token = "` + token + `" }`, `credentials "h" { token = ` + token + ` }`,
		`{"credentials": {"h": {"token": "` + token + `"}}, "provider_installation": [{"direct": {}}]}`,
		`host "h" { services = { "modules.v1" = "https://h/" } }`, `credentials_helper "h" { args = [] }`, `host "\400" {}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := load(t, text)
		if err == nil {
			c.Methods(addr.Implied("random").On(addr.TerraformHost))
		} else if strings.Contains(err.Error(), token) {
			t.Errorf("the error shows a token: %v", err)
		}
	})
}
