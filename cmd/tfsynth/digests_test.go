//go:build unix

package main

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// listed returns the one stack of a new project, which includes all the files. In them VALUE and PROJECT stand for a value and its folder.
func listed(t *testing.T, files map[string]string, value string) deploy.Listed {
	dir := fsutil.Resolved(t.TempDir())
	const project = `{"stacks": {"web": "web.tf.json"}, "include": {"web": ["own/*"]}}`
	all := map[string]string{"cdktf.json": project, "own/a.tf": "", "web.tf.json": "{}"}
	maps.Copy(all, files)
	for name, text := range all {
		text = strings.NewReplacer("VALUE", value, "PROJECT", dir).Replace(text)
		if err := fsutil.Replace(filepath.Join(dir, name), []byte(text), 0o644, false); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("tfsynth", "-C", dir, "list", "--json")
	cmd.Env = append(os.Environ(), "TFSYNTH_CACHE_DIR="+t.TempDir(), "TFSYNTH_DIGEST_KEY=key")
	out, err := cmd.Output()
	var listing deploy.Listing
	if err != nil || json.Unmarshal(out, &listing) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return listing.Stacks[0]
}

func TestDigests(t *testing.T) {
	data := func(body string) string { return `{"resource": {"terraform_data": {"password": {` + body + `}}}}` }
	run := func(command string) string { return data(`"provisioner": [{"local-exec": {` + command + `}}]`) }
	const changes, secret, nothing = "digest", "secretsDigest", "neither"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"an argument":      {map[string]string{"web.tf.json": data(`"input": "VALUE"`)}, changes},
		"a variable":       {map[string]string{"web.tf.json": `{"variable": {"a": {}}}`, "terraform.tfvars": `a = "VALUE"`}, changes},
		"the state":        {map[string]string{"web.tf.json": `{"terraform": {"backend": {"local": {"path": "PROJECT/VALUE"}}}}`}, changes},
		"an included file": {map[string]string{"own/x.txt": "VALUE"}, changes},
		"an absolute path": {map[string]string{"web.tf.json": data(`"input": {"source": "PROJECT/src"}`), "src/a/b": "VALUE"}, changes},
		"a script":         {map[string]string{"web.tf.json": run(`"command": "sh PROJECT/a.sh -x"`), "a.sh": "VALUE"}, changes},
		"a script there": {
			map[string]string{"web.tf.json": run(`"command": "./a.sh", "working_dir": "PROJECT"`), "a.sh": "VALUE"}, changes},
		"a log":            {map[string]string{"web.tf.json": run(`"command": "date >> PROJECT/a.log"`), "a.log": "VALUE"}, nothing},
		"another file":     {map[string]string{"README.md": "VALUE"}, nothing},
		"another's value":  {map[string]string{"terraform.tfvars": `a = "VALUE"`}, nothing},
		"an ephemeral one": {map[string]string{"own/a.tf": `variable "a" { ephemeral = true }`, "a.auto.tfvars": `a = "VALUE"`}, nothing},

		"a sensitive one":  {map[string]string{"own/a.tf": `variable "a" { sensitive = true }`, "a.auto.tfvars": `a = "VALUE"`}, secret},
		"one by its name":  {map[string]string{"own/a.tf": `variable "token" {}`, "own/b.auto.tfvars": `token = "VALUE"`}, secret},
		"a default":        {map[string]string{"web.tf.json": `{"variable": {"a": {"sensitive": true, "default": "VALUE"}}}`}, secret},
		"a default in HCL": {map[string]string{"own/a.tf": "variable \"a\" {\n sensitive = true\n default = \"VALUE\"\n}"}, secret},
		"a password":       {map[string]string{"web.tf.json": data(`"input": {"password": "VALUE"}`)}, secret},
		"one in a list":    {map[string]string{"own/a.tf": "locals {\n a = {\n name = \"TOKEN\"\n value = \"VALUE\"\n}\n}"}, secret},
		"one in HCL":       {map[string]string{"own/a.tf": `locals { api_key = "VALUE" }`}, secret},
		"one in a file":    {map[string]string{"own/app.yaml": "db:\n  password: VALUE\n"}, secret},
		"a file of one":    {map[string]string{"own/password.txt": "VALUE"}, secret},
	} {
		one, again, other := listed(t, c.files, "one"), listed(t, c.files, "one"), listed(t, c.files, "two")
		got := nothing
		if one.Digest != other.Digest {
			got = changes
		} else if one.Secrets != other.Secrets {
			got = secret
		}
		if got != c.want || one.Digests != again.Digests {
			t.Errorf("%s: %s changes, want %s; in another folder %v is %v", name, got, c.want, one.Digests, again.Digests)
		}
	}
}
