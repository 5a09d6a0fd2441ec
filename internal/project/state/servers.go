package state

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// normalURL is one spelling for the URLs that mean the same.
func normalURL(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return text
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	u.Host = normalHost(strings.TrimSuffix(u.Host, defaultPort))
	u.Fragment = ""
	u.RawQuery = strings.Join(slices.Sorted(strings.SplitSeq(u.RawQuery, "&")), "&")
	return u.String()
}

func normalHost(host string) string {
	host = strings.ToLower(host)
	if port, ok := strings.CutPrefix(host, "localhost"); ok && (port == "" || port[0] == ':') {
		return "127.0.0.1" + port
	}
	return host
}

// serverOf identifies an endpoint, which may come without a scheme.
func serverOf(endpoint string) string {
	if endpoint != "" && !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	_, server, _ := strings.Cut(normalURL(endpoint), "://")
	return strings.TrimSuffix(server, "/")
}

// connectionKeys are the parts of a PostgreSQL connection that are no secrets, with the variables that stand in for them.
var connectionKeys = map[string]string{
	"host":        "PGHOST",
	"port":        "PGPORT",
	"dbname":      "PGDATABASE",
	"user":        "PGUSER",
	"sslmode":     "",
	"sslrootcert": "",
}

var connectionPair = regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s\\]|\\.)*))`)

// parseConnection reads both forms of a connection string: a URL, and KEY=VALUE pairs.
func parseConnection(text string) map[string]string {
	parts := map[string]string{}
	if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
		for _, m := range connectionPair.FindAllStringSubmatch(text, -1) {
			parts[m[1]] = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(m[2] + m[3])
		}
		return parts
	}
	u, err := url.Parse(text)
	if err != nil {
		parts["host"] = secret.Digest(text) // the engine will refuse it too
		return parts
	}
	parts["host"] = u.Hostname()
	parts["port"] = u.Port()
	parts["dbname"] = strings.TrimPrefix(u.Path, "/")
	parts["user"] = u.User.Username()
	for key, values := range u.Query() {
		parts[key] = values[0]
	}
	return parts
}

// publicConnection is a connection string without secrets, and with what the environment adds to it.
func publicConnection(text string, getenv func(string) string) string {
	parts := parseConnection(text)
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(connectionKeys)) {
		value := cmp.Or(parts[key], getenv(connectionKeys[key]))
		if value != "" {
			pairs = append(pairs, key+"="+strings.NewReplacer(`\`, `\\`, " ", `\ `, "'", `\'`).Replace(value))
		}
	}
	return strings.Join(pairs, " ")
}

// databaseOf identifies the database that a connection string leads to. The user counts only as the default for its name.
func databaseOf(text string) string {
	if isUnknown(text) {
		return text
	}
	parts := parseConnection(text)
	server := normalHost(cmp.Or(parts["host"], "localhost")) + ":" + cmp.Or(parts["port"], "5432")
	return server + "/" + cmp.Or(parts["dbname"], parts["user"])
}
