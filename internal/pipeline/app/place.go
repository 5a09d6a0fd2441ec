package app

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// chooseStaging decides where the app writes. Apps make paths from that folder, so it is as deep as the output folder, and beside it.
// An app that names the output folder itself, as a second step in its command may, gets that one on loan.
func (r Request) chooseStaging() staging {
	p := r.Project
	st := staging{Request: r, dir: outdir.StagingOf(p.Path(p.Output)), standsFor: p.Path(p.Output)}
	switch {
	case fsutil.Contains(r.OwnOutput, p.Dir) || fsutil.Contains(st.standsFor, p.Dir):
		st.dir = ""
	case r.namesOutput():
		st.inPlace = true
		if r.Environment.Name == "" { // those of one run each need a folder of their own
			st.dir = outdir.StagingOf(r.OwnOutput)
		}
	case r.OnLibrary:
		st.dir = "" // it has no way to ask for its folder, and an asset may be the project's
	}
	if r.IsGlimpse {
		st.dir = ""
	}
	return st
}

// namesOutput reports whether the app's command or its source spells out the project's output folder.
func (r Request) namesOutput() bool {
	name := filepath.Base(r.OwnOutput)
	// A name such as "out" counts only where it is used as a path.
	asPath := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(name) + `([/\\"'` + "`" + `]|$)`)
	if name == project.DefaultOutput {
		asPath = regexp.MustCompile(`cdktf\.out\b`)
	}
	return asPath.MatchString(r.Project.App) || !r.OnLibrary && slices.ContainsFunc(r.Source.Files(), func(f appsource.File) bool {
		return !appsource.IsCompilerSettings(f.Name) && bytes.Contains(f.Text, []byte(name)) && asPath.Match(f.Text)
	})
}

// terraformFilesIn describes those of each stack, so that a step which namesOutput has missed is noticed.
func terraformFilesIn(output string) (files []string) {
	for _, name := range fsutil.Glob(output, protocol.StacksFolder+"/*/*") {
		if !summary.IsConfiguration(path.Base(name)) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(output, name)); err == nil {
			files = append(files, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return files
}

func (r Request) touchedOutputError() error {
	output := r.Project.Label(r.OwnOutput)
	const problem = "%s changed while the app was writing to $CDKTF_OUTDIR, so a step of its command may have missed the new output"
	const fix = `have that step use $CDKTF_OUTDIR, or name the folder in "app", as in a last " # %s"; then run this once with --force`
	return diag.Errorf("", problem, output).WithFix(fix, output)
}

var changesFolder = regexp.MustCompile(`(^|[\s;&(])(cd|pushd)\s|--prefix|--cwd|\s-C\s`)

// create makes the folder, and works out what the app is told. Where the project cannot be written to, it is in the run's scratch folder.
func (st *staging) create() (err error) {
	if dir := st.dir; dir != "" {
		st.Engine.OnClose(func() { _ = os.RemoveAll(dir) })
		if err = os.RemoveAll(dir); err == nil {
			err = os.Mkdir(dir, 0o700)
		}
	}
	if st.inPlace && errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(st.dir, 0o700)
	}
	if st.dir == "" || err != nil && !st.inPlace {
		st.dir, err = os.MkdirTemp(st.Engine.Scratch, "app")
	}
	if err != nil {
		return err
	}
	info, err := os.Stat(st.dir)
	if err != nil {
		return err
	}
	st.created = info.ModTime()
	st.given = st.writtenTo()
	// CDKTF gives a relative path, and its apps count on that.
	isCDKTFs := st.Project.Language != "" && !st.OnLibrary
	if isCDKTFs && fsutil.Contains(st.Project.Dir, st.given) && !changesFolder.MatchString(st.Project.App) {
		st.given = st.Project.Label(st.given)
	}
	return nil
}

// relocation mends paths that the app has built from a folder which is not its output folder. Escape spells a path as the text does.
func (st staging) relocation(escape func(string) string) *strings.Replacer {
	if st.inPlace && st.Environment.Name == "" {
		return strings.NewReplacer()
	}
	from := st.writtenTo()
	pairs := []string{filepath.Join(st.Project.Dir, from), st.standsFor, from, st.standsFor}
	if filepath.Dir(from) == filepath.Dir(st.standsFor) {
		pairs = append(pairs, filepath.Base(from), filepath.Base(st.standsFor))
	}
	for i, path := range pairs {
		if st.inPlace {
			path = filepath.Join(path, protocol.StacksFolder) // the name alone may be any word
		}
		pairs[i] = escape(path)
	}
	return strings.NewReplacer(pairs...)
}

// writtenTo is the folder that the app has seen.
func (st staging) writtenTo() string {
	if st.inPlace {
		return st.OwnOutput
	}
	return st.dir
}

func (st staging) relocateDocument(data []byte) []byte {
	if !bytes.Contains(data, []byte(textfile.InJSON(filepath.Base(st.writtenTo())))) {
		return data
	}
	return []byte(st.relocation(textfile.InJSON).Replace(string(data)))
}

// relocateFiles does the same in the text files that the app wrote, which are not assets.
func (st staging) relocateFiles(files []stack.File) error {
	const largest = 1 << 20
	for i, file := range files {
		mayBeText := file.Kind == filetree.File && file.Size <= largest && stack.AssetFolder(file.Name) == ""
		if !mayBeText || !fsutil.Contains(fsutil.Resolved(st.dir), fsutil.Resolved(file.Source)) {
			continue
		}
		data, err := os.ReadFile(file.Source)
		if err != nil {
			return err
		}
		if text := st.relocation(func(path string) string { return path }).Replace(string(data)); utf8.Valid(data) && text != string(data) {
			files[i].Size = int64(len(text))
			if err := fsutil.Replace(file.Source, []byte(text), file.Perm, false); err != nil {
				return err
			}
		}
	}
	return nil
}
