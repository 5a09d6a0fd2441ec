package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/export"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

// pair is a block and what overrides it. NAME stands for a name of the pair's own.
type pair struct{ base, override string }

func data(base, override string) pair {
	const start = `resource "terraform_data" "NAME" {;`
	return pair{start + "input = var.n;" + base + ";}", start + override + ";}"}
}

func lifecycle(base, override string) pair {
	return data("lifecycle {;"+base+";}", "lifecycle {;"+override+";}")
}

func variable(base, override string) pair {
	return pair{`variable "NAME" {;` + base + `;};output "NAME" { value = jsonencode(var.NAME) }`, `variable "NAME" {;` + override + ";}"}
}

const encryption = `terraform {; encryption {;
	key_provider "pbkdf2" "k" {; passphrase = "correct-horse-battery"; iterations = 200000;}
	method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
	state {; method = method.aes_gcm.m; enforced = true;};};}`

var merged = map[string][]pair{
	"": {
		data("", "input = null"),
		data("count = 1", "count = 2; triggers_replace = var.n"),
		data("depends_on = [terraform_data.changing]", "depends_on = []"),
		lifecycle("ignore_changes = [input]", "ignore_changes = []"),
		lifecycle("ignore_changes = all", "ignore_changes = [triggers_replace]"),
		lifecycle("ignore_changes = [triggers_replace]", "ignore_changes = all"),
		lifecycle("ignore_changes = [input]", "ignore_changes = [triggers_replace]"),
		lifecycle("", "replace_triggered_by = [terraform_data.changing]"),
		lifecycle("replace_triggered_by = [terraform_data.changing]", "replace_triggered_by = []; create_before_destroy = true"),
		variable("default = 1", "type = string"),
		variable("type = number; default = 1", `type = string; default = "a"`),
		variable(`type = object({ a = optional(string, "x") })`, "default = {}"),
		variable("default = 1; nullable = false", "default = null; nullable = true"),
		{`output "NAME" {; value = 1; sensitive = true;}`, `output "NAME" { sensitive = false }`},
		{`locals { NAME = 1 };output "NAME" { value = local.NAME }`, `locals { NAME = 2 }`},
		{`module "NAME" {; source = "../m"; providers = { random = random.other };}`, `module "NAME" { providers = {} }`},
		{`ephemeral "random_password" "NAME" { length = 5 };check "NAME" {; assert {;` +
			`condition = length(ephemeral.random_password.NAME.result) == 5; error_message = "Overridden.";};}`,
			`ephemeral "random_password" "NAME" { length = 7 }`},
		{`terraform { required_version = "> 9" }`, `terraform { required_version = "> 1" }`},
	},
	"tofu": {
		lifecycle("", "enabled = false"),
		{`module "NAME" { source = "../m" }`, `module "NAME" {; lifecycle { enabled = false };}`},
		{`provider "random" {; alias = "NAME"; for_each = { x = 1 };};resource "random_pet" "NAME" { provider = random.NAME["x"] }`,
			`provider "random" {; alias = "NAME"; for_each = { y = 1 };}`},
		{encryption, `terraform {; encryption {; key_provider "pbkdf2" "k" { passphrase = "another-horse-battery" };};}`},
	},
}

// The comparer of convert shares this reader's mistakes, so only the engines can judge it.
func TestOverridesMergeAsTheEnginesDo(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine, "random 3.9.0")
		base := `variable "n" { default = 1 };resource "terraform_data" "changing" { input = var.n };provider "random" { alias = "other" };`
		var override string
		for i, p := range append(merged[""], merged[engine]...) {
			name := fmt.Sprint("p", i)
			base += strings.ReplaceAll(p.base, "NAME", name) + ";"
			override += strings.ReplaceAll(p.override, "NAME", name) + ";"
		}
		s.Write("m/main.tf", hcl(`terraform {; required_providers {; random = {};};};resource "random_pet" "a" {}`))
		s.Write("apart/main.tf", hcl(base))
		s.Write("apart/override.tf", hcl(override))
		reader := config.NewReader(engine == "tofu", nil)
		blocks, err := reader.Folder(summary.Files(s.Dir+"/apart", "", engine == "tofu"))
		s.Must(err)
		texts, err := export.Write(blocks, reader, true)
		s.Must(err)
		for name, text := range texts {
			s.Write("merged/"+name, string(text))
		}

		in := func(dir string, args ...string) string {
			return s.Run(engine, append([]string{"-chdir=" + dir}, args...)...)
		}
		in("apart", "init")
		in("merged", "init")
		in("apart", "apply", "-auto-approve")
		s.Write("merged/terraform.tfstate", s.Read("apart/terraform.tfstate")) // which only the same key opens
		var plans []string
		for _, dir := range []string{"apart", "merged"} {
			in(dir, "plan", "-var", "n=2", "-out", "plan")
			plan := jsondoc.FromValid([]byte(in(dir, "show", "-json", "plan")))
			described := string(plan.Get("resource_changes").Canonical()) + string(plan.Get("output_changes").Canonical())
			for _, check := range plan.Get("checks").List() {
				described += check.Get("status").Str()
			}
			for _, resource := range plan.Get("configuration", "root_module", "resources").List() {
				described += string(resource.Get("depends_on").Compact())
			}
			for name, call := range plan.Get("configuration", "root_module", "module_calls").Members() {
				described += name + call.Get("module", "resources").List()[0].Get("provider_config_key").Str()
			}
			plans = append(plans, described)
		}
		if plans[0] != plans[1] || !strings.Contains(plans[0], `"update"`) {
			t.Errorf("the engine plans\n%s\nand for the merged files\n%s", plans[0], plans[1])
		}
	})
}

func TestWhatCannotBeMergedIsRefused(t *testing.T) {
	const condition = "{; condition = true; error_message = \"\";}"
	for want, p := range map[string]pair{
		"the precondition block":  lifecycle("", "precondition "+condition),
		"the validation block":    variable("", "validation "+condition),
		"depends_on":              data("", "depends_on = [a_b.c]"),
		"count and for_each":      data("count = 1", "for_each = {}"),
		"override.tf:1: the type": variable("type = set(string); default = []", "type = list(string)"),
		"the type of an override": variable(`type = object({ a = optional(string, "x") })`, "type = any"),
		"the check block":         {`check "a" {}`, `check "a" {}`},
		"without its method":      {encryption, "terraform {; encryption {; state { enforced = false };};}"},
	} {
		dir := stagetest.Files{"main.tf": hcl(p.base), "override.tf": hcl(p.override)}.Write(t, t.TempDir())
		_, err := config.NewReader(true, nil).Folder(summary.Files(dir, "", true))
		stagetest.Mentions(t, err, want)
	}
}
