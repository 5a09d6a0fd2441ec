package secret

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

func TestInText(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:pw@example.test/a":                "https://***@example.test/a",
		"http://u:p@ss@127.0.0.1:1/a":                 "http://***@127.0.0.1:1/a",
		"postgres://u:p/s#s@db/x":                     "postgres://***@db/x",
		"git::https://token@example.test/r?ref=v1":    "git::https://***@example.test/r?ref=v1",
		"https://example.test:8443/r@v1":              "https://example.test:8443/r@v1",
		"https://example.test/r@v1 and me@example":    "https://example.test/r@v1 and me@example",
		"https://h/s?name=a&sig=b&sshkey=c&auth=d":    "https://h/s?name=a&sig=***&sshkey=***&auth=***",
		"https://h/s?X-Amz-Credential=a&author=b":     "https://h/s?X-Amz-Credential=***&author=b",
		`  12:   "password": "a \" b",`:               `  12:   "password": ***,`,
		`   3:   secret_key = "abc"`:                  `   3:   secret_key = ***`,
		"  sensitive = true":                          "  sensitive = true",
		"host=db password='a b' user=me":              "host=db password=*** user=me",
		"cannot read the token: permission is denied": "cannot read the token: permission is denied",
	} {
		if got := InText(text); got != want {
			t.Errorf("InText(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestInDocuments(t *testing.T) {
	for _, before := range []string{
		`{"provider": {"p": [{"api_key": "SECRET"}]}}`,
		`{"variable": {"v": {"sensitive": true, "default": {"a": ["SECRET"]}}}}`,
		`{"variable": {"v": {"sensitive": "true", "default": "SECRET"}}}`,
		`{"variable": {"marked_later": {"default": "SECRET"}}}`,
		`{"output": {"o": {"sensitive": true, "value": "SECRET"}}}`,
		`{"locals": {"json": "{\"password\":\"SECRET\"}"}}`,
		`{"locals": {"call": "${jsonencode({\"db_password\" = \"SECRET\"})}"}}`,
		`{"locals": {"script": "#!/bin/sh\nexport API_TOKEN=SECRET\n"}}`,
		`{"locals": {"yaml": "db:\n  password: SECRET\n"}}`,
		`{"locals": {"pem": "-----BEGIN RSA PRIVATE KEY-----\nSECRET"}}`,
		`{"locals": {"env": [{"name": "DB_PASSWORD", "value": "SECRET"}]}}`,
		`{"locals": {"url": "https://u:p@SECRET@example.test/?token=SECRET"}}`,
	} {
		a := jsondoc.FromValid([]byte(before))
		b := jsondoc.FromValid([]byte(`{"variable": {"marked_later": {"sensitive": true}}}`))
		if InDocuments(a, nil, b); strings.Contains(string(a.Compact()), "SECRET") {
			t.Errorf("%s shows as %s", before, a.Compact())
		}
	}
}

func TestInDocumentsShowsWhatChanged(t *testing.T) {
	a := jsondoc.FromValid([]byte(`{"a_token": "x", "b_token": "same", "name": "web", "password": "${var.p}"}`))
	b := jsondoc.FromValid([]byte(`{"a_token": "y", "b_token": "same"}`))
	InDocuments(a, b)
	const want = `{"a_token":"(hidden 1)","b_token":"(hidden 2)","name":"web","password":"${var.p}"}` +
		`{"a_token":"(hidden 3)","b_token":"(hidden 2)"}`
	if got := string(a.Compact()) + string(b.Compact()); got != want {
		t.Errorf("got %s", got)
	}
}
