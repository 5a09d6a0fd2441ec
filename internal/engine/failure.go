package engine

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Failure is an engine command that ended badly.
type Failure struct {
	Command string
	Output  string // the engine's own words, without secrets
}

func (p *program) failure(command, output string) *Failure {
	if i := strings.Index(output, "\nError: "); i >= 0 {
		output = output[i:] // warnings would only distract
	}
	return &Failure{Command: p.name() + " " + command, Output: secret.InText(strings.TrimSpace(output))}
}

func (f *Failure) Error() string { return f.Unwrap().Error() }

// Unwrap gives the failure as a diagnostic.
func (f *Failure) Unwrap() error {
	d := diag.Errorf("", "%s failed", f.Command).WithDetail(f.Output)
	if f.says("match any of the checksums") {
		return d.WithFix(`if the lock was made on another platform, add %q to pinning.platforms in cdktf.json and run `+
			"`tfsynth synth`; if not, the package has changed since it was locked", Platform)
	}
	return d
}

// says reports whether the output holds one of some phrases, wherever the engine wrapped its lines.
// The engines give the reason for a failure only in words, so each phrase that decides something is in this file.
func (f *Failure) says(phrases ...string) bool {
	text := strings.Join(strings.Fields(f.Output), " ")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// Concerns reports whether an init has failed on a provider.
func (f *Failure) Concerns(p addr.Provider) bool {
	name := p.Namespace + "/" + p.Type
	return f.says(name+":", name+" ")
}

// HasNoReleaseOf reports whether that was because none matches its constraint.
func (f *Failure) HasNoReleaseOf(p addr.Provider) bool {
	return f.says(p.Namespace + "/" + p.Type + ": no available releases")
}

// lacksPackage reports whether a source of providers has answered that it does not have the one asked for.
func (f *Failure) lacksPackage() bool {
	return f.says("does not have a package available", "is not available for", "was not found in any of the search locations",
		"does not have a provider named", "no longer available", "no available releases match")
}

// lacksFolder reports whether a package of modules was downloaded, and has no folder of some name.
func (f *Failure) lacksFolder(name string) bool { return f.says(`subdir "` + name + `" not found`) }

// CannotRunHere reports whether a release is of no use on this platform or with this engine, however often it is tried.
// A download that failed says nothing of that.
func (f *Failure) CannotRunHere() bool {
	return f.says("does not have a package available", "is not available for", "Incompatible provider version",
		"is not compatible with", "failed to instantiate provider")
}

// CannotSavePlan reports whether a plan has failed only because its backend saves none.
func (f *Failure) CannotSavePlan() bool {
	return f.says("Saving a generated plan is currently not supported", "Saved plans not allowed for workspaces with a VCS")
}

// IsForUnknown reports whether a plan has failed on a value that it needs, and that only an apply gives.
func (f *Failure) IsForUnknown() bool {
	return f.says("until apply", "known only after apply", "must be known", "unknown value", "is unknown", "Unknown ")
}

// IsForSensitive reports whether it has failed on a sensitive value where none may stand.
func (f *Failure) IsForSensitive() bool {
	return f.says("sensitive value", "Sensitive value", "cannot be sensitive")
}

var placeLine = regexp.MustCompile(`(?m)^ ?(Error: .*|  on .* line \d+.*|  with \S+,)$`)

// Places returns each error's title, and where it is. The rest may quote values.
func (f *Failure) Places() []string { return placeLine.FindAllString(f.Output, -1) }

// Summary is the first error's first line.
func (f *Failure) Summary() string {
	first, _, _ := strings.Cut(strings.TrimPrefix(f.Output, "Error: "), "\n")
	return first
}

var asksForInit = regexp.MustCompile(`\b(terraform|tofu)\s+init\b|[Rr]equired\s+plugins\s+are\s+not\s+installed`)

// AsksForInit reports whether the folder lacks something that init would install.
func (f *Failure) AsksForInit() bool { return asksForInit.MatchString(f.Output) }

var sourcePosition = regexp.MustCompile(`(?m)^  on (.+?) line (\d+)`)

// configurationProblems reads the errors that have a position out of init's text. Init has no JSON form before 1.9.
func (f *Failure) configurationProblems() (problems []Problem) {
	for _, section := range strings.Split("\n"+f.Output, "\nError: ")[1:] {
		section, _, _ = strings.Cut(section, "\nWarning: ")
		summary, rest, _ := strings.Cut(section, "\n")
		m := sourcePosition.FindStringSubmatch(rest)
		if m == nil || strings.Contains(summary, "download") || strings.Contains(summary, "registry") {
			continue
		}
		_, detail, _ := strings.Cut(strings.TrimLeft(rest, "\n"), "\n\n")
		line, _ := strconv.Atoi(m[2])
		detail = strings.Join(strings.Fields(detail), " ")
		problems = append(problems, Problem{Summary: summary, Detail: detail, File: filepath.ToSlash(m[1]), Line: line})
	}
	return problems
}
