package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/release"
)

func releases(t *testing.T) []string { return strings.Fields(readRepo(t, "testdata/released.txt")) }

func TestExportedAPIOnlyGrows(t *testing.T) {
	testenv.NeedsTools(t)
	t.Parallel()
	for _, commit := range releases(t) {
		var stderr strings.Builder
		cmd := exec.Command(testenv.Tool("bin", "apidiff"), "-m", "-incompatible", testenv.Tool("released", commit, "api"),
			"github.com/tfsynth/tfsynth")
		cmd.Dir, cmd.Stderr = testenv.Root(), &stderr
		if out, err := cmd.Output(); err != nil || len(out) > 0 {
			t.Errorf("since %s: %v\n%s%s", commit, err, out, &stderr)
		}
	}
}

// promised are kinds of project. Each is made with a released binary.
var promised = map[string]func(s *testenv.Sandbox, released string){
	"go": func(s *testenv.Sandbox, released string) {
		s.Run(released, "init")
		s.Run("sh", "-c", "mkdir -p plain/a linked/a && echo a | tee plain/a/x plain/a.txt >linked/a/x")
		s.Run("sh", "-c", "chmod +x plain/a.txt && ln -s a linked/b")
		s.Write("main.go", strings.Replace(s.Read("main.go"), "app.Main()", `assets := app.Stack("assets")
			tf.Output(assets, "paths", []string{tf.FileAsset(assets, "a", "plain/a.txt").Path,
		tf.FolderAsset(assets, "b", "linked").Path, tf.ZipAsset(assets, "c", "plain").Path})
			app.Main()`, 1))
	},
	"plain": func(s *testenv.Sandbox, _ string) {
		stagetest.Files{
			"cdktf.json": `{"stacks": {"web": "web.tf.json", "old": "old.tf.json", "lib": "lib.tf.json"},
			"terraformProviders": ["random@~> 3.1"],
				"pinning": {"policy": "floor", "stacks": {"old": {"versions": "file"}, "lib": {"moduleMode": true}}}}`,
			"tfsynth.overrides.json": `{"old": {"terraform.required_providers.random.version": "3.6.3"}}`,
			"web.tf.json": `{"module": {"m": {"source": "./mod"}}, "terraform": {"required_providers": {"random": {"version": ">= 3.7.2"}}},
				"resource": {"random_pet": {"a": {"keepers": {"motd": "${file(\"${path.module}/files/motd.txt\")}"}}}}}`,
			"old.tf.json":    `{"resource": {"random_pet": {"a": {}}}}`,
			"lib.tf.json":    `{"provider": {"random": {"alias": "b"}}, "module": {"m": {"source": "./mod"}}}`,
			"files/motd.txt": "hello\n",
			"mod/main.tf":    `resource "random_pet" "a" { keepers = { where = path.module } }`,
			"mod/key.pem":    "key\n",
			"mod/lib/a.txt":  "a\r\n",
			"shared/b.txt":   "b\n",
		}.Write(s.T, s.Dir)
		s.Must(os.Chmod(filepath.Join(s.Dir, "mod", "key.pem"), 0o600))
		s.Must(os.Symlink("key.pem", filepath.Join(s.Dir, "mod", "link.pem")))
		s.Run("sh", "-c", "cd mod && mkdir empty && ln -s lib alias && ln -s .. lib/up && ln -s ../shared one && ln -s ../shared two")
	},
	"cdktf across stacks": cdktfApp("cross-stack"),
	"cdktf with assets":   cdktfApp("module-asset"),
	"registry module": func(s *testenv.Sandbox, _ string) {
		registry, err := s.StartRegistry()
		s.Must(err)
		s.T.Cleanup(registry.Close)
		s.Vars = append(s.Vars, "SSL_CERT_FILE="+s.Certificate())
		module := stagetest.Files{"main.tf": `resource "random_pet" "a" { keepers = { where = path.module } }`}.Write(s.T, s.T.TempDir())
		s.Must(registry.Publish("acme/vpc/aws", "3.4.1", module))
		s.Write("cdktf.json", `{"stacks": {"web": "web.tf.json"}, "terraformModules": ["acme/vpc/aws@~> 3.0"]}`)
		s.Write("web.tf.json", `{"module": {"vpc": {"source": "acme/vpc/aws"}}}`)
	},
}

func cdktfApp(name string) func(*testenv.Sandbox, string) {
	return func(s *testenv.Sandbox, _ string) {
		s.Must(os.CopyFS(s.Dir, os.DirFS(filepath.Join(testenv.Root(), "testdata", "cdktf-apps", name))))
	}
}

// TestUpdatingTfsynthChangesNothing applies each project with each release, and goes on with today's binary.
func TestUpdatingTfsynthChangesNothing(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		for _, commit := range releases(t) {
			for name, create := range promised {
				t.Run(commit+"/"+name, func(t *testing.T) {
					t.Parallel()
					s := testenv.New(t, engine, "random 3.6.3", "random 3.7.2", "local 2.6.1", "null 3.2.4")
					released := testenv.Tool("released", commit, "tfsynth")
					create(s, released)
					s.Run(released, "synth")
					if out := s.Run(released, "apply", "*", "--auto-approve"); !strings.Contains(out, "Creation complete") {
						t.Fatalf("the release created nothing:\n%s", out)
					}
					s.Must(s.Publish("random", "3.9.0"))
					s.Run("tfsynth", "synth", "--check")
					s.Run("tfsynth", "synth", "--frozen")
					s.Run("tfsynth", "plan", "*", "--frozen", "--detailed-exitcode")
					s.Run("tfsynth", "synth", "--check")
					if name == "go" {
						// The program also compiles, to the same output, with today's library and bindings.
						s.Must(os.RemoveAll(filepath.Join(s.Dir, "generated")))
						s.Run("tfsynth", "get")
						s.Run("tfsynth", "synth", "--check", "--frozen")
						s.Run("tfsynth", "plan", "*", "--frozen", "--detailed-exitcode")
					}
				})
			}
		}
	})
}

// A released lock has no hashes, and no entry for a nested or a git module. Each stack keeps what init has installed for it.
func TestUnlockedModulesAreAdopted(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine)
		released := testenv.Tool("released", "cce7817", "tfsynth")
		registry := trustedRegistry(s)
		repository := t.TempDir()
		release := func(version string) {
			module := stagetest.Files{"main.tf": `resource "terraform_data" "x" { input = "` + version + ` in ${path.module}" }`}
			s.Must(registry.Publish("acme/label/null", version, module.Write(t, t.TempDir())))
			s.Run("sh", "-c", "cd "+module.Write(t, repository)+" && git init -q && git add . && git commit -qm next")
		}
		vpc := stagetest.Files{"main.tf": `module "label" { source = "acme/label/null" }`}
		s.Must(registry.Publish("acme/vpc/aws", "1.0.0", vpc.Write(t, t.TempDir())))
		s.Write("cdktf.json", `{"stacks": {"a": "s.tf.json", "b": "s.tf.json"}}`)
		git := `{"source": "git::file://` + repository + `"}`
		s.Write("s.tf.json", `{"module": {"vpc": {"source": "acme/vpc/aws"}, "one": `+git+`, "two": `+git+`}}`)
		release("1.0.0")
		s.Run(released, "apply", "a", "--auto-approve")
		release("1.1.0")
		s.Run(released, "apply", "b", "--auto-approve")
		release("1.2.0")

		before := s.Read("tfsynth.lock.json")
		s.Run("tfsynth", "synth", "--check")
		if out := s.Run("sh", "-c", "tfsynth plan --frozen --detailed-exitcode 2>&1"); !strings.Contains(out, "has no hashes of these") {
			t.Errorf("nothing says that the modules are not locked:\n%s", out)
		}
		if s.Read("tfsynth.lock.json") != before {
			t.Error("--frozen has changed the lock")
		}
		s.Run("tfsynth", "plan", "*", "--detailed-exitcode")
		s.Must(os.RemoveAll(filepath.Join(s.Dir, "cdktf.out")))
		s.Vars = append(s.Vars, "TFSYNTH_CACHE_DIR="+t.TempDir())
		s.Run("tfsynth", "plan", "*", "--frozen", "--detailed-exitcode")
	})
}

// Under such a policy a release has locked one version and let init take the newest, which is then the one in the state.
func TestModulesThatInitHasChosenStay(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine)
		released := testenv.Tool("released", "cce7817", "tfsynth")
		registry := trustedRegistry(s)
		release := func(version string) {
			module := stagetest.Files{"main.tf": `resource "terraform_data" "x" { input = "` + version + `" }`}
			s.Must(registry.Publish("acme/label/null", version, module.Write(t, t.TempDir())))
		}
		s.Write("cdktf.json", `{"stacks": {"a": "s.tf.json"}, "pinning": {"modules": {"one": "floor", "two": "constraint"}}}`)
		s.Write("s.tf.json", `{"module": {"one": {"source": "acme/label/null"},
			"two": {"source": "acme/label/null", "version": "~> 1.0"}}}`)
		release("1.0.0")
		s.Run(released, "synth")
		release("1.1.0")
		s.Run(released, "apply", "--auto-approve")

		s.Must(os.RemoveAll(filepath.Join(s.Dir, "cdktf.out", "stacks", "a", ".terraform")))
		s.Run("tfsynth", "synth", "--check")
		s.Run("tfsynth", "plan", "--frozen", "--detailed-exitcode")
		release("1.2.0")
		s.Run("tfsynth", "plan", "--frozen", "--detailed-exitcode")
		s.Run("tfsynth", "synth")
		s.Must(os.RemoveAll(filepath.Join(s.Dir, "cdktf.out")))
		s.Run("tfsynth", "plan", "--frozen", "--detailed-exitcode")
	})
}

func trustedRegistry(s *testenv.Sandbox) *testenv.Registry {
	registry, err := s.StartRegistry()
	s.Must(err)
	s.T.Cleanup(registry.Close)
	s.Vars = append(s.Vars, "SSL_CERT_FILE="+s.Certificate())
	return registry
}

// releasesSince returns a release and all after it.
func releasesSince(t *testing.T, commit string) []string {
	all := releases(t)
	return all[slices.Index(all, commit):]
}

// noEngine is a program with the engine's name that always fails.
func noEngine(s *testenv.Sandbox) string {
	s.Must(fsutil.Replace(s.Path("broken", s.Engine), []byte("#!/bin/sh\nexit 1\n"), 0o755, false))
	return s.Path("broken", s.Engine)
}

// The app has bindings of its own, and imports others from a package that stays as the release made it.
func TestReleasedTypeScriptBindingsKeepWorking(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		for _, commit := range releasesSince(t, "cce7817") {
			s, released := testenv.New(t, engine, "random 3.6.3", "null 3.2.4"), testenv.Tool("released", commit, "tfsynth")
			s.Must(os.Symlink(testenv.Tool("typescript", "node_modules"), filepath.Join(s.Dir, "node_modules")))
			stagetest.Files{
				"shared/cdktf.json": `{"language": "typescript", "app": "true", "terraformProviders": ["null"]}`,
				"cdktf.json": `{"language": "typescript", "app": "node_modules/.bin/tsx main.ts", "terraformProviders": ["random@~> 3.1"],
					"terraformModules": ["./net"], "pinning": {"policy": "floor"}}`,
				"net/main.tf": `variable "size" {}`,
				"main.ts": `import { App, TerraformStack } from "cdktf";
					import { Net } from "./.gen/modules/net";
					import { pet, provider } from "./.gen/providers/random";
					import { NullProvider } from "./shared/.gen/providers/null/provider";
					const app = new App(), web = new TerraformStack(app, "web");
					new provider.RandomProvider(web, "random"), new NullProvider(web, "null");
					new Net(web, "net", { size: new pet.Pet(web, "pet").id });
					app.synth();`,
			}.Write(t, s.Dir)
			s.Run(released, "-C", "shared", "get")
			s.Run(released, "apply", "--auto-approve")
			s.Must(s.Publish("random", "3.9.0"))
			// As in a job that has the committed bindings, but no cache and no engine.
			s.Run("env", "TFSYNTH_CACHE_DIR="+t.TempDir(), "tfsynth", "synth", "--check", "--engine", noEngine(s))
			s.Run("tfsynth", "plan", "--frozen", "--detailed-exitcode")
			if s.Run("tfsynth", "upgrade"); !strings.Contains(s.Read(".gen/versions.json"), "3.9.0") {
				t.Errorf("the bindings of %s do not follow the lock", commit)
			}
		}
	})
}

// The release leaves a recorded move, a module's unrecorded one, and an export.
func TestReleasedRecordsKeepWorking(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		for _, commit := range releasesSince(t, "cce7817") {
			s, released := testenv.New(t, engine, "random 3.6.3"), testenv.Tool("released", commit, "tfsynth")
			s.Write("cdktf.json", `{"stacks": {"web": "web.tf.json", "lib": "lib.tf.json"},
				"pinning": {"stacks": {"lib": {"moduleMode": true}}}}`)
			pet := func(name string) string { return `{"resource": {"random_pet": {"` + name + `": {}}}}` }
			s.Write("web.tf.json", pet("old"))
			s.Write("lib.tf.json", pet("old"))
			s.Run(released, "apply", "web", "--auto-approve")
			s.Write("web.tf.json", pet("new"))
			s.Run(released, "refactor", "--auto-approve")
			s.Write("lib.tf.json", pet("new"))
			s.Run(released, "synth")
			s.Run(released, "export", "--to", "hcl")

			s.Run("tfsynth", "synth", "--check")
			s.Run("tfsynth", "export", "--to", "hcl", "--check")
			out := s.Run("tfsynth", "apply", "web", "--frozen", "--auto-approve")
			if !strings.Contains(out, "0 added, 0 changed, 0 destroyed") {
				t.Errorf("the move that %s recorded is lost:\n%s", commit, out)
			}
			s.Run("tfsynth", "refactor", "--auto-approve")
			if !strings.Contains(s.Read("tfsynth.moved.json"), "stacks/lib/random_pet.old") {
				t.Errorf("the move that %s saw is lost", commit)
			}
		}
	})
}

// Without the stack's folder, only states.json tells that the backend has changed.
func TestAReleaseRemembersWhereTheStateIs(t *testing.T) {
	t.Parallel()
	for _, commit := range releasesSince(t, "cce7817") {
		s := testenv.New(t, "terraform")
		stack := `{"terraform": {"backend": {"local": {"path": "../../../first.state"}}}, "resource": {"terraform_data": {"a": {}}}}`
		stagetest.Files{"cdktf.json": `{"stacks": {"web": "web.tf.json"}}`, "web.tf.json": stack}.Write(t, s.Dir)
		s.Run(testenv.Tool("released", commit, "tfsynth"), "apply", "--auto-approve")
		s.Run("rm", "-r", "cdktf.out/stacks", "cdktf.out/manifest.json", "cdktf.out/.tfsynth/ledger.json")
		s.Write("web.tf.json", strings.Replace(stack, "first", "second", 1))
		if out, err := s.Command("tfsynth", "plan").CombinedOutput(); err == nil || !strings.Contains(string(out), "first.state") {
			t.Errorf("since %s: %v\n%s", commit, err, out)
		}
	}
}

func TestTheChangelogStartsWithThisVersion(t *testing.T) {
	_, sections, _ := strings.Cut(readRepo(t, "CHANGELOG.md"), "\n## ")
	if heading, _, _ := strings.Cut(sections, "\n"); heading != release.Version {
		t.Errorf("it starts with %q, and the source says %s", heading, release.Version)
	}
}

func TestBindingsStayAsReleased(t *testing.T) {
	t.Parallel()
	for _, commit := range releases(t) {
		var generated []string
		for _, binary := range []string{testenv.Tool("released", commit, "tfsynth"), "tfsynth"} {
			s := testenv.New(t, "terraform", "tls 4.1.0", "time 0.13.1")
			s.GoModule("example.com/app")
			s.Write("cdktf.json", `{"app": "go run .", "terraformProviders": ["tls", "time"], "terraformModules": ["./mod"]}`)
			s.Write("mod/main.tf", "variable \"rules\" { type = list(object({ port = optional(number) })) }\n"+
				"output \"id\" { value = \"a\" }")
			s.Run(binary, "get", "--all")
			generated = append(generated, s.Run("sh", "-c", "find generated -name '*.go' | sort | xargs tail -n +1"))
		}
		if generated[0] != generated[1] || !strings.Contains(generated[1], "package tls_private_key") {
			t.Errorf("since %s:\n%s", commit, owned.Diff("bindings", []byte(generated[0]), []byte(generated[1])))
		}
	}
}
