// Package inputs finds all that a stack's plan and apply depend on, apart from states and the infrastructure: its files, its versions and
// its variables. It describes them alike wherever the project lies.
package inputs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/gitignore"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Inputs are those of one stack.
type Inputs struct {
	// Files are by their path from the stack's folder, or by an absolute one that leads out of the repository.
	Files map[string]File
	// Providers has the version of each.
	Providers map[string]string
	// Variables has the values that are given.
	Variables *jsondoc.Node
	// Env has the environment variables that the project sets for it, apart from those that give Variables.
	Env *jsondoc.Node
	// NamesHome says that something in them holds the project's own path.
	NamesHome bool

	stack *target.Stack
	// others returns the files, by name, that are no inputs and that the engine may write.
	others func() map[string]string
}

// IsEphemeral reports whether a variable that is given is one of which no plan and no state keeps anything.
func (in Inputs) IsEphemeral(name string) bool {
	declared := in.stack.Config.Variables[name]
	return declared != nil && declared.Ephemeral
}

// File is one that a stack reads.
type File struct {
	Digest string `json:"digest"`
	// IsDoubtful says that it is only named, as in a command, which may as well make it.
	IsDoubtful bool `json:"doubtful,omitempty"`

	path      string
	namesHome bool
}

// Reader reads each file once for all stacks. They may use it side by side.
type Reader struct {
	co *checkout.Checkout
	// homes are the project's folder, and then its repository's.
	homes []string
	home  *regexp.Regexp
	key   func() []byte

	files, publicTexts sync.Map
}

// NewReader makes one for a project.
func NewReader(co *checkout.Checkout) *Reader {
	repository := gitignore.RepositoryOf(co.Project.Dir)
	if repository == "" || repository == filepath.Dir(repository) { // the whole disk is nobody's repository
		repository = co.Project.Dir
	}
	r := &Reader{co: co, homes: []string{co.Project.Dir, repository}}
	pattern := func(home string) string { return regexp.QuoteMeta(textfile.InJSON(home)) }
	r.home = regexp.MustCompile(`(` + pattern(r.homes[0]) + `|` + pattern(r.homes[1]) + `)([^\w.-]|$)`)
	r.key = sync.OnceValue(func() []byte { return loadKey(co.Engine.Env.Get(KeyVariable)) })
	return r
}

// Of counts the files of downloaded modules only if asked to, which takes a folder that is initialised.
func (r *Reader) Of(s *target.Stack, withDownloaded bool) (in Inputs, err error) {
	in = Inputs{Providers: map[string]string{}, stack: s}
	locked, err := r.co.Out.Lock(s.Name)
	if err != nil {
		return in, err
	}
	for p, entry := range locked.Entries {
		in.Providers[p.Namespace+"/"+p.Type] = entry.Version.String()
	}
	if in.Variables, err = s.Values(); err != nil {
		return in, err
	}
	in.Env = jsondoc.NewObject()
	for name, value := range r.co.Environment.Env.All() {
		if !strings.HasPrefix(name, "TF_VAR_") {
			in.Env.Set(name, jsondoc.NewString(value))
		}
	}
	found, err := r.find(s, withDownloaded, in.Variables)
	if err != nil {
		return in, err
	}
	in.Files = found.files
	in.others = found.others
	in.NamesHome = r.NamesHome(in.Variables.Compact()) || r.NamesHome(s.Partial.Compact())
	for _, file := range in.Files {
		in.NamesHome = in.NamesHome || file.namesHome
	}
	return in, nil
}

// NamesHome reports whether some JSON holds the path of the project, or of its repository.
func (r *Reader) NamesHome(data []byte) bool {
	return strings.Contains(string(data), textfile.InJSON(r.homes[1]))
}

// portable returns JSON with words in place of those paths.
func (r *Reader) portable(data []byte) string {
	if !r.NamesHome(data) {
		return string(data)
	}
	return r.home.ReplaceAllStringFunc(string(data), func(found string) string {
		parts := r.home.FindStringSubmatch(found)
		if parts[1] == textfile.InJSON(r.homes[0]) {
			return "<project>" + parts[2]
		}
		return "<repository>" + parts[2]
	})
}

// Homes returns the folders for which portable has words.
func (r *Reader) Homes() []string { return r.homes }

// Moved returns JSON that was made in other Homes as it would be here.
func (r *Reader) Moved(data []byte, from []string) []byte {
	var pairs []string
	for i, home := range from[:min(len(from), len(r.homes))] {
		pairs = append(pairs, textfile.InJSON(home), textfile.InJSON(r.homes[i]))
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(data)))
}

func (r *Reader) isAtHome(path string) bool {
	return slices.ContainsFunc(r.homes, func(home string) bool { return fsutil.Contains(home, path) })
}

// Watch returns a function that gives, by name, the digest of each file that the engine has written for the stack since this call, as a
// plan does an archive. It asks no clock: the one that dates files lags behind ours, or is another machine's.
func (in Inputs) Watch() (made func() map[string]string) {
	before := map[string]fs.FileInfo{}
	for name, path := range in.others() {
		before[name], _ = os.Stat(path)
	}
	return func() map[string]string {
		made := map[string]string{}
		for name, path := range in.others() {
			if now, err := os.Stat(path); err == nil && !fsutil.IsUntouched(before[name], now) {
				made[name], _ = fsutil.DigestFile(path) // one that cannot be read is never found again
			}
		}
		return made
	}
}

// Has reports whether such files are here too.
func (in Inputs) Has(made map[string]string) bool {
	if len(made) == 0 {
		return true
	}
	here := in.others()
	for name, wanted := range made {
		if digest, err := fsutil.DigestFile(here[name]); err != nil || digest != wanted {
			return false
		}
	}
	return true
}
