// Command tfsynth synthesizes Terraform JSON, pinned by the policy that its user chooses.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/refcheck"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/synth"
)

// The exit codes other than 0.
const (
	exitFailed    = 1
	exitDifferent = 2
)

func main() {
	if calledByVet(os.Args[1:]) {
		unitchecker.Main(refcheck.Analyzer)
	}
	os.Exit(run(os.Args[1:]))
}

// calledByVet recognises the three ways in which `go vet -vettool` runs its tool.
func calledByVet(args []string) bool {
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "-") }
	if len(args) == 0 || slices.ContainsFunc(args[:len(args)-1], func(arg string) bool { return !isFlag(arg) }) {
		return false
	}
	last := args[len(args)-1]
	return last == "-V=full" || last == "-flags" || filepath.Base(last) == "vet.cfg"
}

// cli is what every command shares.
type cli struct {
	dir, engine   string
	json, noColor bool

	stdout *resultWriter
	log    *console.Console

	result json.RawMessage // for --json
	// exitCode is that of a command that did not fail.
	exitCode int
}

// resultWriter remembers a failed write, so that a result which was lost never passes for one that was delivered.
type resultWriter struct {
	*os.File
	err error
}

func (w *resultWriter) Write(p []byte) (int, error) {
	n, err := w.File.Write(p)
	if w.err == nil {
		w.err = err
	}
	return n, err
}

func (w *resultWriter) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

func run(args []string) int {
	c := &cli{stdout: &resultWriter{File: os.Stdout}, log: console.New(os.Stderr)}
	ctx := proc.HandleInterrupts(func() { os.Exit(exitFailed) })
	root := c.root()
	root.SetArgs(args)
	root.SetOut(c.stdout)
	own := ownArguments(args)
	err := checkDashes(root, own)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	for _, d := range synth.Diagnostics(err) {
		c.report(withoutValues(d, own))
	}
	// A usage error may come before the flag is parsed.
	if c.json && c.result != nil || err != nil && (c.json || slices.Contains(own, "--json")) {
		c.printJSON(err == nil)
	}
	if c.stdout.err != nil {
		c.log.Report(diag.Errorf("", "the result could not be written: %v", c.stdout.err))
	}
	if err != nil || c.stdout.err != nil {
		return exitFailed
	}
	return c.exitCode
}

// report prints a diagnostic, and keeps it for --json.
func (c *cli) report(d synth.Diagnostic) {
	c.log.Report(&diag.Diagnostic{
		Severity:    diag.Severity(d.Severity),
		Environment: d.Environment,
		Where:       d.Where,
		Message:     d.Message,
		Detail:      d.Detail,
		Fix:         d.Fix,
	})
}

// differs makes a command end with the code for a difference, if it found one.
func (c *cli) differs(found bool) {
	if found {
		c.exitCode = exitDifferent
	}
}

// emit keeps a command's result for --json, or else prints it as text.
func emit[T any](c *cli, result T, text func()) (err error) {
	if c.json {
		c.result, err = json.Marshal(result)
	} else {
		text()
	}
	return err
}

func (c *cli) printJSON(ok bool) {
	document := jsondoc.NewObject()
	if c.result != nil {
		document = jsondoc.FromValid(c.result)
	}
	diagnostics, _ := json.Marshal(c.log.Reported()) // strings only
	document.Set("ok", jsondoc.NewBool(ok)).Set("diagnostics", jsondoc.FromValid(diagnostics))
	c.printf("%s", document.Canonical())
}

func (c *cli) printf(format string, args ...any) { fmt.Fprintf(c.stdout, format, args...) }

// table prints aligned columns under a header, with a dash for an empty cell. No rows print nothing.
// A first column ENV is left out for a project without environments.
func (c *cli) table(header string, rows [][]string) { writeTable(c.stdout, header, rows) }

func writeTable(out io.Writer, header string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if rest, isByEnvironment := strings.CutPrefix(header, "ENV "); isByEnvironment && rows[0][0] == "" {
		header = rest
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, strings.ReplaceAll(header, " ", "\t"))
	for _, row := range rows {
		for i, cell := range row {
			if cell == "" {
				row[i] = "-"
			}
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
}
