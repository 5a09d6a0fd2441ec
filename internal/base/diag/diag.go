// Package diag models a problem as data: where it is, what is wrong and how to fix it.
package diag

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Severity says whether a diagnostic stops the run.
type Severity string

// The severities, from worst to mildest.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Diagnostic is one problem. Several are reported together with errors.Join.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Environment is set in a run that covers several.
	Environment string `json:"environment,omitempty"`
	Where       string `json:"where,omitempty"`
	Message     string `json:"message"`
	Detail      string `json:"detail,omitempty"`
	Fix         string `json:"fix,omitempty"`
}

// Errorf describes a problem that stops the run. Where may be empty.
func Errorf(where, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Where: where, Message: fmt.Sprintf(format, args...)}
}

// Warningf describes a problem that lets the run go on.
func Warningf(where, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Where: where, Message: fmt.Sprintf(format, args...)}
}

// Notef describes something that the user should know about.
func Notef(where, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Note, Where: where, Message: fmt.Sprintf(format, args...)}
}

// WithFix adds what to do about the problem.
func (d *Diagnostic) WithFix(format string, args ...any) *Diagnostic {
	d.Fix = fmt.Sprintf(format, args...)
	return d
}

// WithDetail adds lines of evidence, such as a diff or the engine's own words.
func (d *Diagnostic) WithDetail(detail string) *Diagnostic {
	d.Detail = strings.Trim(detail, "\n")
	return d
}

func (d *Diagnostic) Error() string {
	text := d.Message
	if d.Where != "" {
		text = d.Where + ": " + text
	}
	if d.Environment != "" {
		text = "in " + d.Environment + ", " + text
	}
	for line := range strings.Lines(d.Detail) {
		text += strings.TrimRight("\n  "+line, " \n")
	}
	if d.Fix != "" {
		text += "\n  fix: " + d.Fix
	}
	return text
}

// At formats a position. A line of 0 is unknown.
func At(file string, line int) string {
	if line <= 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Locate gives err a position, unless it has one.
func Locate(where string, err error) error {
	var errs []error
	for _, d := range Flatten(err) {
		if d.Where == "" {
			d.Where = where
		}
		errs = append(errs, d)
	}
	return errors.Join(errs...)
}

// Flatten lists every distinct problem in err. Plain errors become diagnostics with only a message.
func Flatten(err error) []*Diagnostic {
	var all []*Diagnostic
	seen := map[Diagnostic]bool{}
	var walk func(error)
	walk = func(err error) {
		if parts := partsOf(err); parts != nil {
			for _, inner := range parts {
				walk(inner)
			}
			return
		}
		d, ok := errors.AsType[*Diagnostic](err)
		if !ok {
			d = Errorf("", "%s", err)
		}
		if !seen[*d] {
			seen[*d] = true
			all = append(all, d)
		}
	}
	if err != nil {
		walk(err)
	}
	return all
}

// partsOf returns the errors that were joined, also where a caller has wrapped them since.
func partsOf(err error) []error {
	for ; err != nil; err = errors.Unwrap(err) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			return joined.Unwrap()
		}
	}
	return nil
}
