package testenv

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// HTTPStates is a server for the http backend. A state is named by its path and its name parameter, and is locked at the same address.
// Those under /private/ need the password "hunter2", and /by-user/ stands for the name of the user.
type HTTPStates struct {
	*httptest.Server
	mu     sync.Mutex
	states map[string][]byte
	locks  map[string][]byte
	// refusals counts the requests for a lock since it was taken.
	refusals int
	// Tamper, if set, changes what is stored.
	Tamper func([]byte) []byte
}

// NewHTTPStates starts one, which the caller must close.
func NewHTTPStates() *HTTPStates {
	h := &HTTPStates{states: map[string][]byte{}, locks: map[string][]byte{}}
	h.Server = httptest.NewServer(h)
	return h
}

// StartHTTPStates starts one for the length of a test.
func StartHTTPStates(t testing.TB) *HTTPStates {
	h := NewHTTPStates()
	t.Cleanup(h.Close)
	return h
}

func (h *HTTPStates) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	name := strings.TrimSuffix(r.URL.Path[1:]+"?name="+r.URL.Query().Get("name"), "?name=")
	user, password, _ := r.BasicAuth()
	name = strings.Replace(name, "by-user/", user+"/", 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case strings.HasPrefix(name, "private/") && password != "hunter2":
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == "LOCK" && h.locks[name] != nil:
		h.refusals++
		w.WriteHeader(http.StatusLocked)
		_, _ = w.Write(h.locks[name])
	case r.Method == "LOCK":
		h.locks[name] = body
	case r.Method == "UNLOCK":
		h.refusals = 0
		delete(h.locks, name)
	case r.Method == http.MethodPost && h.Tamper != nil:
		h.states[name] = h.Tamper(body)
	case r.Method == http.MethodPost:
		h.states[name] = body
	case h.states[name] == nil:
		w.WriteHeader(http.StatusNotFound)
	default:
		_, _ = w.Write(h.states[name])
	}
}

// State returns what is stored under a name, or nothing.
func (h *HTTPStates) State(name string) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.states[name]
}

// Hold takes a state's lock for someone else, or gives it back.
func (h *HTTPStates) Hold(name string, isHeld bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.locks, name)
	if isHeld {
		h.locks[name] = []byte(`{"ID": "someone-else"}`)
	}
}

// Drop deletes a state.
func (h *HTTPStates) Drop(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.states, name)
}

// Locked reports whether anyone holds a state's lock.
func (h *HTTPStates) Locked(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.locks[name] != nil
}

// Refusals says how often the lock that is held has been asked for in vain.
func (h *HTTPStates) Refusals() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.refusals
}

// Backend returns the place of a name, without its lock.
func (h *HTTPStates) Backend(name string) Backend {
	return Backend{Type: "http", Settings: map[string]any{"address": h.URL + "/" + name}, Read: func(workspace string) []byte {
		if workspace != "default" {
			return nil
		}
		return h.State(name)
	}}
}
