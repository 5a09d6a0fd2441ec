package testenv

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync"
)

// NPM is an npm registry on loopback. It has what is published to it, and the toolchain's TypeScript packages.
type NPM struct {
	*httptest.Server
	mu       sync.Mutex
	packages map[string]npmPackage
	missed   []string
}

type npmPackage struct {
	manifest map[string]any
	tarball  []byte
}

// StartNPM makes it the registry of a sandbox's npm and pnpm.
func (s *Sandbox) StartNPM() *NPM {
	n := &NPM{packages: map[string]npmPackage{}}
	n.Server = httptest.NewServer(n)
	s.T.Cleanup(n.Close)
	settings := "registry=" + n.URL + "/\n" + strings.TrimPrefix(n.URL, "http:") + "/:_authToken=test\n" +
		"audit=false\nfund=false\nupdate-notifier=false\n"
	s.Must(os.WriteFile(s.Path(".npmrc"), []byte(settings), 0o666))
	return n
}

// Missed lists the packages that it was asked for, and did not have.
func (n *NPM) Missed() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.missed
}

func (n *NPM) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	name, _, wantsTarball := strings.Cut(r.URL.Path[1:], "/-/")
	if r.Method == http.MethodPut {
		n.publish(w, r, name)
		return
	}
	p, isPublished := n.packages[name]
	if !isPublished {
		p = installedPackage(name)
	}
	switch {
	case p.manifest == nil:
		n.missed = append(n.missed, name)
		http.NotFound(w, r)
	case wantsTarball:
		_, _ = w.Write(p.tarball)
	default:
		version, _ := p.manifest["version"].(string)
		digest := sha512.Sum512(p.tarball)
		manifest := maps.Clone(p.manifest)
		manifest["dist"] = map[string]string{
			"tarball":   n.URL + "/" + name + "/-/" + path.Base(name) + "-" + version + ".tgz",
			"integrity": "sha512-" + base64.StdEncoding.EncodeToString(digest[:]),
		}
		listing := map[string]any{
			"name":      name,
			"dist-tags": map[string]string{"latest": version},
			"versions":  map[string]any{version: manifest},
		}
		_ = json.NewEncoder(w).Encode(listing) // the client says if it is cut short
	}
}

func (n *NPM) publish(w http.ResponseWriter, r *http.Request, name string) {
	var upload struct {
		Versions    map[string]map[string]any
		Attachments map[string]struct{ Data []byte } `json:"_attachments"`
	}
	if err := json.NewDecoder(r.Body).Decode(&upload); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	for _, manifest := range upload.Versions {
		for _, attachment := range upload.Attachments {
			n.packages[name] = npmPackage{manifest: manifest, tarball: attachment.Data}
		}
	}
}

var packed sync.Map

// installedPackage packs one of the toolchain's again, once for all tests. It returns none if there is no such package.
func installedPackage(name string) npmPackage {
	pack, _ := packed.LoadOrStore(name, sync.OnceValue(func() (p npmPackage) {
		modules := os.DirFS(Tool("typescript", "node_modules"))
		text, err := fs.ReadFile(modules, name+"/package.json")
		if err != nil || json.Unmarshal(text, &p.manifest) != nil {
			return npmPackage{}
		}
		var tarball bytes.Buffer
		compressed, _ := gzip.NewWriterLevel(&tarball, gzip.NoCompression) // a valid level
		archive := tar.NewWriter(compressed)
		// The client says if what follows has failed.
		_ = fs.WalkDir(modules, name, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, _ := fs.ReadFile(modules, file)
			_ = archive.WriteHeader(&tar.Header{Name: "package" + file[len(name):], Mode: 0o755, Size: int64(len(data))})
			_, err = archive.Write(data)
			return err
		})
		_ = errors.Join(archive.Close(), compressed.Close())
		p.tarball = tarball.Bytes()
		return p
	}))
	return pack.(func() npmPackage)()
}
