package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfsynth/tfsynth/internal/engine/cliconfig"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

const listing = `{"modules": [
	{"versions": [{"version": "v1.10.0"}, {"version": "junk"}, {"version": "1.2.0"}]},
	{"versions": [{"version": "9.0.0"}]}]}`

// serve starts a registry, and returns its host and the Authorization headers that it saw.
func serve(t *testing.T, versions http.HandlerFunc) (host string, seen func() []string) {
	var mu sync.Mutex
	var headers []string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		headers = append(headers, r.Header.Get("Authorization"))
		mu.Unlock()
		if r.URL.Path == "/.well-known/terraform.json" {
			fmt.Fprint(w, `{"modules.v1": "/m", "providers.v1": "p/", "login.v1": {"client": "x"}}`)
			return
		}
		versions(w, r)
	}))
	original := http.DefaultTransport
	http.DefaultTransport = server.Client().Transport
	t.Cleanup(func() { server.Close(); http.DefaultTransport = original })
	return server.Listener.Addr().String(), func() []string { mu.Lock(); defer mu.Unlock(); return slices.Clone(headers) }
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

// client reads its configuration from a home folder with the given files.
func client(t *testing.T, files map[string]string) *Client {
	home := t.TempDir()
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	config, err := cliconfig.Load(false, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	return New(config)
}

func versionsOf(t *testing.T, c *Client, host string) string {
	versions, err := c.ModuleVersions(t.Context(), addr.Module{Host: host, Package: "acme/vpc/aws"})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(versions)
}

func TestCredentialSources(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"rc":    {".terraformrc": "\ufeffcredentials \"HOST\" {\r\n  token = \"rc\"\r\n}\r\n"},
		"login": {".terraform.d/credentials.tfrc.json": `{"credentials": {"HOST": {"token": "login"}}}`},
		"env":   {".terraformrc": `credentials "HOST" { token = "rc" }`},
		"helper": {
			".terraformrc": `credentials_helper "h" { args = ["helper"] }`,
			".terraform.d/plugins/terraform-credentials-h": "#!/bin/sh\necho \"{\\\"token\\\": \\\"$1\\\"}\"\n",
		},
	} {
		t.Run(want, func(t *testing.T) {
			host, seen := serve(t, reply(listing))
			for name := range files {
				files[name] = strings.ReplaceAll(files[name], "HOST", host)
			}
			if want == "env" {
				t.Setenv(cliconfig.TokenVariable(host), "env")
			}
			got := versionsOf(t, client(t, files), host)
			if got != "[1.2.0 1.10.0]" || !slices.Equal(seen(), []string{"Bearer " + want, "Bearer " + want}) {
				t.Errorf("got %s with %q", got, seen())
			}
		})
	}
}

func TestTokenStaysWithItsHost(t *testing.T) {
	other, seenByOther := serve(t, reply(listing))
	host, seen := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://"+other+r.URL.Path, http.StatusFound)
	})
	c := client(t, map[string]string{".terraform.d/a.tfrc.json": fmt.Sprintf(`{
		"credentials": {%q: {"token": "direct"}, "named.example.test": {"token": "named"}},
		"host": {"named.example.test": {"services": {"modules.v1": "https://%s/m/"}}}}`, host, host)})
	got := versionsOf(t, c, host) + versionsOf(t, c, "named.example.test")
	if got != "[1.2.0 1.10.0][1.2.0 1.10.0]" || !slices.Equal(seenByOther(), []string{"", ""}) ||
		!slices.Equal(seen(), []string{"Bearer direct", "Bearer direct", "Bearer named"}) {
		t.Errorf("got %s; the host saw %q, the other %q", got, seen(), seenByOther())
	}
}

func TestRetriesAreBounded(t *testing.T) {
	for _, c := range []struct {
		statuses   []int
		retryAfter string
		want       string
		requests   int
	}{
		{[]int{429, 503}, "0", "[1.2.0 1.10.0]", 3},
		{[]int{500, 502, 503, 504, 500}, "", "504 Gateway Timeout", 4},
		{[]int{429}, "3600", "it asks to wait 1h0m0s", 1},
		{[]int{403}, "", "give it a valid token", 1},
	} {
		requests := 0
		host, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if requests++; requests > len(c.statuses) {
				reply(listing)(w, r)
				return
			}
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.statuses[requests-1])
		})
		if got := versionsOf(t, client(t, nil), host); !strings.Contains(got, c.want) || requests != c.requests {
			t.Errorf("%v: got %q after %d requests", c.statuses, got, requests)
		}
	}
	if wait := backoff(time.Millisecond, 0, 0, &http.Response{Header: http.Header{"Retry-After": {"7"}}}); wait != 7*time.Second {
		t.Errorf("Retry-After: 7 waits %s", wait)
	}
}

func TestOversizedReply(t *testing.T) {
	host, _ := serve(t, reply(strings.Repeat(" ", maxReply+1)))
	if got := versionsOf(t, client(t, nil), host); !strings.Contains(got, "larger than the limit of 32 MiB") {
		t.Error(got)
	}
}

func TestProviderVersionsFromEveryMethod(t *testing.T) {
	host, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/.well-known/p/acme/x/versions":
			fmt.Fprint(w, `{"versions": [
				{"version": "1.0.0", "platforms": [{"os": "a", "arch": "b"}]},
				{"version": "1.1.0", "platforms": [{"os": "c", "arch": "d"}]}]}`)
		case strings.HasSuffix(r.URL.Path, "/acme/x/index.json"):
			fmt.Fprint(w, `{"versions": {"2.0.0": {}}}`)
		}
	})
	mirror := t.TempDir()
	for _, name := range []string{"3.0.0/a_b", "terraform-provider-x_4.0.0_a_b.zip"} {
		if err := os.MkdirAll(filepath.Join(mirror, host, "acme/x", name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	c := client(t, map[string]string{".terraformrc": fmt.Sprintf(`provider_installation {
		filesystem_mirror { path = %q }
		network_mirror { url = "https://%s/mirror/" }
		oci_mirror { exclude = ["*/*/*"] }
		direct {}
	}`, mirror, host)})
	versions, err := c.ProviderVersions(t.Context(), addr.Provider{Host: host, Namespace: "acme", Type: "x"}, "a_b")
	const want = "[{1.0.0 true true} {1.1.0 false true} {2.0.0 true false} {3.0.0 true false} {4.0.0 true false}] <nil>"
	if got := fmt.Sprint(versions, err); got != want {
		t.Error(got)
	}
}

func TestTokenFollowsDiscovery(t *testing.T) {
	api, seenByAPI := serve(t, reply(listing))
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"modules": [{"versions": [{"version": "1.0.%d"}]}]}`, len(r.Header.Get("Authorization")))
	}))
	defer plain.Close()
	discovery := func(handler http.HandlerFunc) string {
		server := httptest.NewTLSServer(handler)
		t.Cleanup(server.Close)
		t.Setenv(cliconfig.TokenVariable(server.Listener.Addr().String()), "sesame")
		return server.Listener.Addr().String()
	}
	secure := discovery(reply(`{"modules.v1": "https://` + api + `/m/"}`))
	insecure := discovery(reply(`{"modules.v1": "` + plain.URL + `/m/"}`))
	redirecting := discovery(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://"+api+r.URL.Path, http.StatusFound)
	})
	c := client(t, nil)
	got := versionsOf(t, c, secure) + versionsOf(t, c, insecure) + versionsOf(t, c, redirecting)
	if got != "[1.2.0 1.10.0][1.0.0][1.2.0 1.10.0]" || !slices.Equal(seenByAPI(), []string{"Bearer sesame", "", ""}) {
		t.Errorf("got %s; the API saw %q", got, seenByAPI())
	}
}

func TestBrokenConnectionsAreRetried(t *testing.T) {
	var requests atomic.Int32
	host, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1, 2: // the transport itself tries a reused connection again
			panic(http.ErrAbortHandler)
		case 3:
			w.Header().Set("Content-Length", "1000")
		}
		reply(listing)(w, r)
	})
	if got := versionsOf(t, client(t, nil), host); got != "[1.2.0 1.10.0]" || requests.Load() != 4 {
		t.Errorf("got %s after %d requests", got, requests.Load())
	}
}

func TestAFailingHelperMattersOnlyWhereATokenDoes(t *testing.T) {
	open, _ := serve(t, reply(listing))
	closed, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	c := client(t, map[string]string{
		".terraformrc": `credentials_helper "h" {}`,
		".terraform.d/plugins/terraform-credentials-h": "#!/bin/sh\nexit 1\n",
	})
	got := versionsOf(t, c, open) + versionsOf(t, c, closed)
	if !strings.HasPrefix(got, "[1.2.0 1.10.0]") || !strings.Contains(got, "gave no usable answer") {
		t.Error(got)
	}
}
