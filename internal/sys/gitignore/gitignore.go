// Package gitignore asks git which files it ignores. Outside a repository it ignores none.
package gitignore

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// RepositoryOf returns the top folder of the one that holds a path, or "".
func RepositoryOf(path string) string { return fsutil.Above(path, ".git", os.Lstat) }

// Among returns those of some files that are ignored, each by the repository that it lies in. A link counts as its target too.
func Among(ctx context.Context, files []string) (map[string]bool, error) {
	type question struct{ repository, name string }
	asked := map[question][]string{}
	names := map[string][]string{}
	for _, file := range files {
		for _, path := range []string{filepath.Join(fsutil.Resolved(filepath.Dir(file)), filepath.Base(file)), fsutil.Resolved(file)} {
			q := question{repository: RepositoryOf(filepath.Dir(path))}
			q.name = "./" + fsutil.Show(q.repository, path) // a leading colon would be magic
			if q.repository != "" && asked[q] == nil {
				names[q.repository] = append(names[q.repository], q.name)
			}
			asked[q] = append(asked[q], file)
		}
	}
	ignored := map[string]bool{}
	for repository, candidates := range names {
		answers, err := git(ctx, repository, candidates, "check-ignore", "--stdin", "-z")
		if err != nil {
			return nil, err
		}
		for _, name := range answers {
			for _, file := range asked[question{repository, name}] {
				ignored[file] = true
			}
		}
	}
	return ignored, nil
}

// List returns the files of a repository and of those within it, by absolute path: those that are taken, and those that are ignored.
func List(ctx context.Context, repository string) (taken, ignored []string, err error) {
	for _, which := range []string{"--cached", "--ignored"} {
		names, err := git(ctx, repository, nil, "ls-files", "-z", "--exclude-standard", "--others", which)
		if err != nil {
			return nil, nil, err
		}
		var files, ignoredWithin []string
		for _, name := range names {
			file := fsutil.Abs(repository, name)
			if info, err := os.Lstat(file); err != nil || !info.IsDir() || RepositoryOf(file) != file {
				files = append(files, file)
				continue
			}
			inner, innerIgnored, err := List(ctx, file)
			if err != nil {
				return nil, nil, err
			}
			files = append(files, inner...)
			ignoredWithin = append(ignoredWithin, innerIgnored...)
		}
		ignored = append(ignored, ignoredWithin...)
		if which == "--ignored" {
			ignored = append(ignored, files...)
		} else {
			taken = files
		}
	}
	return taken, ignored, nil
}

func git(ctx context.Context, repository string, input []string, args ...string) ([]string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = repository
	cmd.Stdin = strings.NewReader(strings.Join(input, "\x00"))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 says that none is ignored
		return nil, diag.Errorf(repository, "git cannot tell which files it ignores here: %v", err).
			WithDetail(strings.TrimSpace(stderr.String())).WithFix("install git, or mend what it reports")
	}
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), nil
}
