package testenv

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// HCP stands in for HCP Terraform, as far as the remote and cloud backends need it for a run that adds one resource.
// The organization acme has the workspace web, which is tagged app, and vcs, which has a VCS connection.
type HCP struct {
	*httptest.Server
	mu       sync.Mutex
	uploaded string
	events   string

	// The last run:
	workspace              string
	speculative, confirmed bool
}

// StartHCP starts one, which the home's certificate file makes trusted.
func (h Home) StartHCP() (*HCP, error) {
	s := &HCP{}
	s.Server = httptest.NewTLSServer(s)
	return s, h.Trust(s.Server)
}

// Host is the value for a backend's hostname.
func (s *HCP) Host() string { return strings.TrimPrefix(s.URL, "https://") }

// Runs returns a line for each step since the last call: "speculate", "plan" or "apply", and the workspace.
func (s *HCP) Runs() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.events
	s.events = ""
	return events
}

// Uploaded returns the content of the last run's files.
func (s *HCP) Uploaded() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.uploaded
}

func resourceObject(kind, id, attributes, relationships string) string {
	return fmt.Sprintf(`{"type": %q, "id": %q, "attributes": {%s}, "relationships": {%s}}`, kind, id, attributes, relationships)
}

func workspaceObject(name string) string {
	attributes := fmt.Sprintf(`"name": %q, "operations": true, "execution-mode": "remote", "terraform-version": "latest",
		"tag-names": ["app"], "permissions": {"can-queue-run": true, "can-queue-apply": true}`, name)
	if name == "vcs" {
		attributes += `, "vcs-repo": {"identifier": "acme/infra"}`
	}
	return resourceObject("workspaces", "ws-"+name, attributes, "")
}

func (s *HCP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("TFP-API-Version", "2.6")
	w.Header().Set("TFP-AppName", "HCP Terraform")
	reply := func(object string) { fmt.Fprintf(w, `{"data": %s}`, object) }
	path := strings.TrimPrefix(r.URL.Path, "/api/v2/")
	switch workspace := strings.TrimPrefix(path, "organizations/acme/workspaces/"); {
	case path == "/.well-known/terraform.json":
		fmt.Fprint(w, `{"tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/", "state.v2": "/api/v2/"}`)
	case path == "ping":
	case strings.HasSuffix(path, "/entitlement-set"):
		reply(resourceObject("entitlement-sets", "org-1", `"operations": true`, ""))
	case path == "organizations/acme/workspaces":
		fmt.Fprintf(w, `{"data": [%s], "meta": {"pagination": {"current-page": 1, "total-pages": 1}}}`, workspaceObject("web"))
	case workspace == "web" || workspace == "vcs":
		reply(workspaceObject(workspace))
	case strings.Contains(path, "configuration-versions"):
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			s.speculative = gjson.GetBytes(body, "data.attributes.speculative").Bool()
		}
		reply(resourceObject("configuration-versions", "cv-1", fmt.Sprintf(`"status": "uploaded", "upload-url": "%s/upload"`, s.URL), ""))
	case path == "/upload":
		s.uploaded = unpack(r.Body)
	case path == "runs":
		s.startRun(r.Body)
		reply(s.runObject())
	case path == "runs/run-1":
		reply(s.runObject())
	case path == "runs/run-1/run-events" || strings.HasSuffix(path, "/current-state-version-outputs"):
		fmt.Fprint(w, `{"data": []}`)
	case path == "runs/run-1/actions/apply":
		s.confirm()
	case path == "plans/plan-1" || path == "applies/apply-1":
		kind, id, _ := strings.Cut(path, "/")
		reply(resourceObject(kind, id, fmt.Sprintf(`"status": "finished", "log-read-url": "%s/log/%s"`, s.URL, kind), ""))
	case strings.HasPrefix(path, "/log/") && r.URL.Query().Get("offset") == "0":
		// The engine skips the first three lines of an apply's log.
		fmt.Fprint(w, map[string]string{
			"/log/plans":   "\x02Plan: 1 to add, 0 to change, 0 to destroy.\n\x03",
			"/log/applies": "\x02\n\n\nApply complete! Resources: 1 added, 0 changed, 0 destroyed.\n\x03",
		}[path])
	case !strings.HasPrefix(path, "/log/"):
		w.WriteHeader(http.StatusNotFound)
	}
}

func (s *HCP) startRun(request io.Reader) {
	body, _ := io.ReadAll(request)
	s.workspace = strings.TrimPrefix(gjson.GetBytes(body, "data.relationships.workspace.data.id").Str, "ws-")
	s.confirmed = false
	event := "plan "
	if s.speculative {
		event = "speculate "
	}
	s.events += event + s.workspace + "\n"
	if gjson.GetBytes(body, "data.attributes.auto-apply").Bool() {
		s.confirm()
	}
}

func (s *HCP) confirm() {
	s.confirmed = true
	s.events += "apply " + s.workspace + "\n"
}

func (s *HCP) runObject() string {
	status := "planned"
	if s.confirmed {
		status = "applied"
	}
	attributes := fmt.Sprintf(`"status": %q, "has-changes": true, "permissions": {"can-apply": true}, "actions": {"is-confirmable": %t}`,
		status, !s.speculative && !s.confirmed)
	return resourceObject("runs", "run-1", attributes, fmt.Sprintf(`"workspace": {"data": {"type": "workspaces", "id": "ws-%s"}},
		"plan": {"data": {"type": "plans", "id": "plan-1"}}, "apply": {"data": {"type": "applies", "id": "apply-1"}}`, s.workspace))
}

func unpack(archive io.Reader) string {
	var contents strings.Builder
	if unzipped, err := gzip.NewReader(archive); err == nil {
		for files := tar.NewReader(unzipped); ; {
			if _, err := files.Next(); err != nil {
				break
			}
			_, _ = io.Copy(&contents, files)
		}
	}
	return contents.String()
}
