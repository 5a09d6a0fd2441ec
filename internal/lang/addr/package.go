package addr

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// A module that is not local lies in a package: a registry's release, a repository or an archive. That is what gets downloaded.

// Split returns the source of the whole package, and the module's folder in it.
func (m Module) Split() (whole Module, subdir string) {
	address, query := cutQuery(m.Source)
	start := 0
	if i := strings.Index(address, "://"); i >= 0 {
		start = i + len("://")
	}
	rest, subdir, _ := strings.Cut(address[start:], "//")
	address = address[:start] + rest
	if parts := strings.Split(address, "/"); parts[0] == "github.com" && len(parts) > 3 {
		address = path.Join(parts[:3]...)
		subdir = path.Join(append(parts[3:], subdir)...)
	}
	return Module{Source: address + query, Host: m.Host, Package: m.Package}, subdir
}

// cutQuery leaves the question mark with the query.
func cutQuery(source string) (address, query string) {
	address, _, _ = strings.Cut(source, "?")
	return address, source[len(address):]
}

// In returns the source of a folder in a whole package.
func (m Module) In(subdir string) string {
	address, query := cutQuery(m.Source)
	return address + "//" + subdir + query
}

// Origin identifies the package, with the branch or tag that is asked of a repository. It holds no credentials, so it may be stored.
func (m Module) Origin() string {
	if m.IsRegistry() {
		return m.Address()
	}
	whole, _ := m.Split()
	return secret.PublicURL(whole.without("sshkey", "aws_access_key_id", "depth"))
}

func (m Module) without(parameters ...string) string {
	address, query, _ := strings.Cut(m.Source, "?")
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return pair == "" || slices.Contains(parameters, name)
	})
	return strings.TrimSuffix(address+"?"+strings.Join(kept, "&"), "?")
}

var gitSource = regexp.MustCompile(`^(git::|git://|git@[^/:]+:|github\.com/|bitbucket\.org/)`)

// IsGit reports whether the engines clone it.
func (m Module) IsGit() bool { return gitSource.MatchString(m.Source) }

// At returns a git source for one commit, which a shallow clone cannot ask for.
func (m Module) At(commit string) Module {
	source := m.without("ref", "depth")
	if strings.Contains(source, "?") {
		return Module{Source: source + "&ref=" + commit}
	}
	return Module{Source: source + "?ref=" + commit}
}

var wayOfAccess = regexp.MustCompile(`^(git::)?(\w+://)?([^@/]*@)?`)

// IsSamePackage also holds for a short form beside what the engines make of it.
func (m Module) IsSamePackage(other Module) bool {
	if !m.IsGit() || !other.IsGit() {
		return m.Origin() == other.Origin()
	}
	return m.repository() == other.repository()
}

func (m Module) repository() string {
	whole, _ := m.Split()
	address, query, _ := strings.Cut(whole.Source, "?")
	address = strings.Replace(wayOfAccess.ReplaceAllString(address, ""), ":", "/", 1)
	parameters, _ := url.ParseQuery(query) // what it can read will do
	return strings.TrimSuffix(path.Clean(address), ".git") + " " + parameters.Get("ref")
}

// Path returns where on this machine an absolute path or a file URL leads, or "". That may be an archive.
func (m Module) Path() string {
	source := strings.TrimPrefix(strings.TrimPrefix(m.Source, "file::"), "file://")
	if !filepath.IsAbs(source) {
		return ""
	}
	return source
}
