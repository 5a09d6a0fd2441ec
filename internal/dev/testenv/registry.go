package testenv

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

// Registry is a registry of modules and signed providers on loopback, over TLS, from which the engines can install.
type Registry struct {
	*httptest.Server
	listings, downloads atomic.Int32

	mu        sync.Mutex
	modules   map[string]map[string][]byte   // address, version, archive
	folders   map[string]string              // of the modules that are not at the top of their archives
	platforms map[string]map[string][]string // of the providers, by type and version
	files     map[string][]byte
	failing   *regexp.Regexp
	fault     string
	token     string
}

// Certificate is the file for SSL_CERT_FILE, which Trust writes.
func (h Home) Certificate() string { return h.Path("ca.pem") }

// Trust saves a loopback server's certificate.
func (h Home) Trust(server *httptest.Server) error {
	return os.WriteFile(h.Certificate(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666)
}

// StartRegistry starts a registry that also answers for my-registry.example.test and for sources without a host,
// so that nothing reaches a public one.
func (h Home) StartRegistry() (*Registry, error) {
	r := &Registry{
		modules:   map[string]map[string][]byte{},
		folders:   map[string]string{},
		platforms: map[string]map[string][]string{},
		files:     map[string][]byte{},
	}
	mux := http.NewServeMux()
	handle := func(pattern string, handler http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			r.mu.Lock()
			defer r.mu.Unlock()
			w.Header().Set("Content-Type", "application/json") // the engines do not ask what a download is
			handler(w, request)
		})
	}
	handle("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"modules.v1": "/v1/", "providers.v1": "/providers/"}`)
	})
	handle("/providers/hashicorp/{type}/versions", r.versions)
	handle("/providers/hashicorp/{type}/{version}/download/{os}/{arch}", r.describe)
	handle("/files/{name}", r.file)
	handle("/v1/{namespace}/{name}/{system}/versions", r.list)
	handle("/v1/{namespace}/{name}/{system}/{version}/download", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("X-Terraform-Get", "./module.zip"+r.folders[address(request)])
		w.WriteHeader(http.StatusNoContent)
	})
	handle("/v1/{namespace}/{name}/{system}/{version}/module.zip", func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			r.downloads.Add(1)
		}
		_, _ = w.Write(r.modules[address(request)][request.PathValue("version")])
	})
	r.Server = httptest.NewUnstartedServer(mux)
	r.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.StartTLS()
	config, err := os.ReadFile(h.Path("cli.tfrc"))
	for _, host := range []string{addr.TerraformHost, addr.TofuHost, "my-registry.example.test"} {
		const block = "host %q {\n  services = {\n    \"modules.v1\" = \"%s/v1/\"\n    \"providers.v1\" = \"%[2]s/providers/\"\n  }\n}\n"
		config = fmt.Appendf(config, block, host, r.URL)
	}
	return r, errors.Join(err, h.Trust(r.Server), os.WriteFile(h.Path("cli.tfrc"), config, 0o666))
}

func address(request *http.Request) string {
	return strings.ToLower(request.PathValue("namespace") + "/" + request.PathValue("name") + "/" + request.PathValue("system"))
}

// Host is the registry's name in a module source.
func (r *Registry) Host() string { return r.Listener.Addr().String() }

// Publish adds a version of a module with the files in dir.
func (r *Registry) Publish(module, version, dir string) error {
	archive, err := zipped(os.DirFS(dir))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.modules[module] == nil {
		r.modules[module] = map[string][]byte{}
	}
	r.modules[module][version] = archive
	return err
}

// PlaceIn has a module's address stand for a folder of its archives.
func (r *Registry) PlaceIn(module, folder string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.folders[module] = "//" + folder
}

// zipped does not compress, which would take long for a provider.
func zipped(content fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	w.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.NoCompression) })
	if err := w.AddFS(content); err != nil {
		return nil, err
	}
	err := w.Close()
	return archive.Bytes(), err
}

// Configure sets the token that listings require, and how they go wrong: "malformed", "empty", "none", "stall", or "" for not at all.
func (r *Registry) Configure(token, fault string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.token, r.fault = token, fault
}

// Listings counts the requests for versions since the last call.
func (r *Registry) Listings() int { return int(r.listings.Swap(0)) }

func (r *Registry) list(w http.ResponseWriter, request *http.Request) {
	r.listings.Add(1)
	var releases []string
	for version := range r.modules[address(request)] {
		releases = append(releases, fmt.Sprintf(`{"version": %q}`, version))
	}
	switch authorization := request.Header.Get("Authorization"); {
	case r.token != "" && authorization != "Bearer "+r.token:
		http.Error(w, "refused "+authorization, http.StatusUnauthorized)
	case len(releases) == 0:
		http.NotFound(w, request)
	case r.fault == "malformed":
		fmt.Fprint(w, "<html>")
	case r.fault == "none":
		fmt.Fprint(w, `{"modules": []}`)
	case r.fault == "stall":
		r.mu.Unlock() // other requests go on
		<-request.Context().Done()
		r.mu.Lock()
		panic(http.ErrAbortHandler) // to return would answer 200, which a client that is hanging up can still read
	case r.fault == "":
		fmt.Fprintf(w, `{"modules": [{"versions": [%s]}]}`, strings.Join(releases, ","))
	}
}
