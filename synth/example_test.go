package synth_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/pinning"
	"github.com/tfsynth/tfsynth/synth"
)

// The project's lock already has its provider, so this starts no engine.
func ExampleVersions() {
	options := synth.Options{Dir: "testdata/locked", Engine: "terraform", Policy: pinning.PolicyFloor}
	result, err := synth.Versions(context.Background(), options)
	if err != nil {
		fmt.Println(err)
		return
	}
	pin := result.Stacks[0].Providers[0]
	fmt.Printf("%s: declared %q, resolved %s, written %q\n", pin.Name, pin.Declared, pin.Resolved, pin.Written)
	// Output: random: declared "~> 3.1", resolved 3.6.3, written ">= 3.6.3, < 4.0.0"
}

func ExampleRun() {
	output, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(output)

	result, err := synth.Run(context.Background(), synth.Options{
		Dir: "testdata/locked", Engine: "terraform", Output: output, Frozen: true, ModuleMode: new(true),
		Report: func(d synth.Diagnostic) { fmt.Println(d) },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, change := range result.Changes {
		if change.Action == synth.ActionCreate {
			fmt.Println("created", filepath.Base(change.Path))
		}
	}
	// Output:
	// note: stack web: module mode drops the upper bound of "~> 3.1" for provider random, from cdktf.json:1
	// created cdk.tf.json
	// created manifest.json
}

func ExampleDiagnostics() {
	options := synth.Options{Dir: "testdata/locked", Engine: "terraform", Stacks: []string{"wbe", "db"}}
	_, err := synth.Versions(context.Background(), options)
	for _, d := range synth.Diagnostics(err) {
		fmt.Println(d.Severity, "|", d.Message, "|", d.Fix)
	}
	// Output:
	// error | no stack matches "wbe" | did you mean "web"?
	// error | no stack matches "db" | choose from web
}

// A test can deploy a project, check it, and destroy it.
func ExampleApply() {
	ctx := context.Background()
	options := synth.Options{Dir: "../infra", Environment: "test", Stacks: []string{"*"}}
	destroysNothing := func(_ context.Context, _ string, planned synth.DeployedStack) bool {
		return planned.Changes != nil && planned.Changes.Destroy == 0
	}
	deployed, err := synth.Apply(ctx, options, synth.DeployOptions{Approve: destroysNothing})
	if err == nil {
		fmt.Println(string(deployed.Stacks[0].Outputs["url"].Value))
	}
	_, notDestroyed := synth.Destroy(ctx, options, synth.DeployOptions{AutoApprove: true})
	fmt.Println(err, notDestroyed)
}
