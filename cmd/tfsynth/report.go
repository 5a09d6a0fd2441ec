package main

import (
	"bytes"
	"cmp"
	"os"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/synth"
)

// reporting has the options ask for a report that starts with a marker, if a file is named, and returns what writes that.
func reporting(o *synth.Options, file, marker string) (write func() error, err error) {
	if file == "" {
		return func() error { return nil }, nil
	}
	var report bytes.Buffer
	o.Summary = &report
	path := fsutil.Abs(cmp.Or(o.Dir, "."), file)
	isReport := func(start []byte) bool { return bytes.Contains(start, []byte(strings.TrimSpace(marker))) }
	kind := owned.Result{Noun: "report", Flag: "--report", Is: isReport}
	return func() error { return os.WriteFile(path, report.Bytes(), 0o666) }, kind.Check(path, file, o.Force)
}
