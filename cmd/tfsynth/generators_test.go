package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// library is a package that apps are written against, and the generator that goes with it.
type library struct{ name, installedAs, generator string }

var (
	cdktf    = library{"cdktf", "cdktf", "cdktf"}
	oldCDKTF = library{"cdktf", "cdktf-0.20", "cdktf"}
	cdktn    = library{"cdktn", "cdktn", "cdktn"}
)

// Every variable has a default, since their generators fail on a required one.
const moduleOfEveryType = `variable "name" {
  type        = string
  default     = "a"
  description = ">>> 1\nEnds a comment: */ throw new Error('ran'); /* \"\"\"; raise Exception('ran') # \\"
}
variable "k8s_size" { default = 1 }
variable "node" { default = true }
variable "get_all" { default = null }
variable "zones" {
  type    = set(string)
  default = []
}
variable "ports-by-name" {
  type    = map(list(number))
  default = {}
}
variable "disk" {
  type    = object({ size = number })
  default = null
}
output "name" { value = var.name }
output "x509v3_cert" { value = 1 }
`

// localName is a release's in a compared project. CDKTF's Python crashes on a provider that is named like one of Node's modules.
func localName(release string) string {
	providerType, _, _ := strings.Cut(release, " ")
	return cmp.Or(map[string]string{"random": "rnd", "tls": "my-tls"}[providerType], providerType)
}

// Declarations of moduleOfEveryType.
const (
	namedModule = `{"name": "my-net", "source": "./modules/network"}`
	bothModules = namedModule + `, "./modules/network"`
)

// declare writes a project with some settings, some modules, and some releases, each as "TYPE VERSION".
func declare(s *testenv.Sandbox, settings, modules string, releases []string) {
	var providers []string
	for _, release := range releases {
		providerType, version, _ := strings.Cut(release, " ")
		entry := fmt.Sprintf("%q", providerType+"@~> "+version)
		if name := localName(release); name != providerType {
			entry = fmt.Sprintf(`{"name": %q, "source": "hashicorp/%s", "version": %q}`, name, providerType, version)
		}
		providers = append(providers, entry)
	}
	s.Write("cdktf.json", `{`+settings+`, "app": "unused", "sendCrashReports": false,
		"terraformProviders": [`+strings.Join(providers, ",")+`], "terraformModules": [`+modules+`]}`)
	s.Write("modules/network/main.tf", moduleOfEveryType)
}

// generate runs the library's own generator, and moves its folder aside.
func (l library) generate(s *testenv.Sandbox, folder, aside string) {
	s.Vars = append(s.Vars, "CI=1", "DISABLE_VERSION_CHECK=1", "NODE_OPTIONS=--max-old-space-size=6000")
	s.Run(testenv.Tool(l.generator+"-cli", "node_modules", ".bin", l.generator), "get")
	s.Must(os.Rename(filepath.Join(s.Dir, folder), filepath.Join(s.Dir, aside)))
}

// checkCounts keeps a comparison from passing because it has found nothing to compare.
func checkCounts(t *testing.T, report string, releases []string) {
	var counted struct{ Files, Exports, Members, Programs int }
	err := json.Unmarshal([]byte(report), &counted)
	t.Logf("compared %+v", counted)
	if err != nil || counted.Members < counted.Exports || counted.Programs < counted.Files || counted.Files < 2*len(releases) {
		t.Errorf("that is too little (%v)", err)
	}
}
