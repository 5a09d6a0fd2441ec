package synth

import (
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Severity says whether a diagnostic stops the run.
type Severity string

// The severities. They are untyped, so that they also compare with [Problem.Severity].
const (
	SeverityError   = "error"
	SeverityWarning = "warning"
	SeverityNote    = "note"
)

// Diagnostic is one problem, or something that the user should know.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Environment names the one that it is about, in a run that covers several.
	Environment string `json:"environment,omitempty"`
	// Where is a file and line, a flag or a stack. It may be empty, as may Detail and Fix.
	Where   string `json:"where,omitempty"`
	Message string `json:"message"`
	// Detail is lines of evidence, such as a diff or the engine's own words.
	Detail string `json:"detail,omitempty"`
	// Fix says what to do.
	Fix string `json:"fix,omitempty"`
}

// String is the diagnostic as the command prints it.
func (d Diagnostic) String() string {
	plain := diag.Diagnostic{Environment: d.Environment, Where: d.Where, Message: d.Message, Detail: d.Detail, Fix: d.Fix}
	return string(d.Severity) + ": " + plain.Error()
}

// Diagnostics lists every problem in an error that this package returned. Any other error gives one with only a message.
func Diagnostics(err error) []Diagnostic {
	var all []Diagnostic
	for _, d := range diag.Flatten(err) {
		all = append(all, public(d))
	}
	return all
}

func public(d *diag.Diagnostic) Diagnostic {
	shown := secret.InDiagnostic(*d)
	return Diagnostic{
		Severity:    Severity(shown.Severity),
		Environment: shown.Environment,
		Where:       shown.Where,
		Message:     shown.Message,
		Detail:      shown.Detail,
		Fix:         shown.Fix,
	}
}
