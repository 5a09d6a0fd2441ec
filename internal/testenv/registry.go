package testenv

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/addr"
)

// Registry is a registry of modules and signed providers on loopback, over TLS, from which the engines can install.
type Registry struct {
	*httptest.Server
	providerRegistry

	mu       sync.Mutex
	modules  map[string]map[string][]byte // address, version, archive
	fault    string
	token    string
	listings int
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
	r := &Registry{modules: map[string]map[string][]byte{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"modules.v1": "/v1/", "providers.v1": "/providers/"}`)
	})
	r.route(mux)
	mux.HandleFunc("/v1/{namespace}/{name}/{system}/versions", r.list)
	mux.HandleFunc("/v1/{namespace}/{name}/{system}/{version}/download", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Terraform-Get", "./module.zip")
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("/v1/{namespace}/{name}/{system}/{version}/module.zip", func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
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
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if err := w.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	err := w.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.modules[module] == nil {
		r.modules[module] = map[string][]byte{}
	}
	r.modules[module][version] = archive.Bytes()
	return err
}

// Configure sets the token that listings require, and how they go wrong: "malformed", "empty", "none", "stall", or "" for not at all.
func (r *Registry) Configure(token, fault string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.token, r.fault = token, fault
}

// Listings counts the requests for versions since the last call.
func (r *Registry) Listings() (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n = r.listings
	r.listings = 0
	return n
}

func (r *Registry) list(w http.ResponseWriter, request *http.Request) {
	type release struct {
		Version string `json:"version"`
	}
	r.mu.Lock()
	r.listings++
	token := r.token
	fault := r.fault
	releases := []release{}
	for version := range r.modules[address(request)] {
		releases = append(releases, release{version})
	}
	r.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case token != "" && request.Header.Get("Authorization") != "Bearer "+token:
		http.Error(w, "refused "+request.Header.Get("Authorization"), http.StatusUnauthorized)
	case len(releases) == 0:
		http.NotFound(w, request)
	case fault == "malformed":
		_, _ = io.WriteString(w, "<html>")
	case fault == "none":
		_, _ = io.WriteString(w, `{"modules": []}`)
	case fault == "stall":
		<-request.Context().Done()
	case fault == "":
		_ = json.NewEncoder(w).Encode(map[string][]map[string][]release{"modules": {{"versions": releases}}})
	}
}
