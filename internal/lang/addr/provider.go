// Package addr parses the addresses of providers, modules and resources.
package addr

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// The registries that a source without a host means.
const (
	TerraformHost = "registry.terraform.io"
	TofuHost      = "registry.opentofu.org"
)

// DefaultHost returns OpenTofu's, or else Terraform's.
func DefaultHost(tofu bool) string {
	if tofu {
		return TofuHost
	}
	return TerraformHost
}

// IsDefaultHost reports whether host is what some engine reads into a source without one.
func IsDefaultHost(host string) bool { return host == "" || host == TerraformHost || host == TofuHost }

// Provider is a provider's address in lower case. An empty Host is the engine's own registry.
type Provider struct{ Host, Namespace, Type string }

// BuiltIn is the provider of terraform_data and terraform_remote_state, which has no versions.
var BuiltIn = Provider{Host: "terraform.io", Namespace: "builtin", Type: "terraform"}

// ParseProvider reads [HOST/][NAMESPACE/]TYPE.
func ParseProvider(source string) (Provider, error) {
	parts := strings.Count(source, "/") + 1
	full := source
	if parts == 1 {
		full = "hashicorp/" + source
	}
	parsed, err := tfaddr.ParseProviderSource(full)
	if err != nil || parsed.Namespace == "-" {
		return Provider{}, fmt.Errorf("%.200q is not a provider source such as hashicorp/random or example.com/acme/widget", source)
	}
	p := Provider{Namespace: parsed.Namespace, Type: parsed.Type}
	if parts == 3 {
		p.Host = parsed.Hostname.String()
	}
	return p, nil
}

// Implied is the provider that a local name means when nothing gives its source.
func Implied(name string) Provider {
	if name == BuiltIn.Type {
		return BuiltIn
	}
	return Provider{Namespace: "hashicorp", Type: strings.ToLower(name)}
}

var localName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// CheckLocalName refuses what the engines do not take as a provider's local name.
func CheckLocalName(name string) error {
	if !localName.MatchString(name) {
		return fmt.Errorf("%.200q cannot be a provider's local name: use lower-case letters, digits and single dashes", name)
	}
	return nil
}

// On fills in the engine's registry where p has no host.
func (p Provider) On(host string) Provider {
	p.Host = cmp.Or(p.Host, host)
	return p
}

// Short drops a default host, so that an address means the same under both engines.
func (p Provider) Short() Provider {
	if IsDefaultHost(p.Host) {
		p.Host = ""
	}
	return p
}

func (p Provider) String() string {
	return strings.TrimPrefix(p.Host+"/"+p.Namespace+"/"+p.Type, "/")
}

// Compare orders addresses as lock files do.
func (p Provider) Compare(other Provider) int {
	return cmp.Or(cmp.Compare(p.Host, other.Host), cmp.Compare(p.Namespace, other.Namespace), cmp.Compare(p.Type, other.Type))
}

// SortedProviders returns a map's keys in that order.
func SortedProviders[V any](byProvider map[Provider]V) []Provider {
	return slices.SortedFunc(maps.Keys(byProvider), Provider.Compare)
}

// MarshalText lets an address be a JSON key.
func (p Provider) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (p *Provider) UnmarshalText(text []byte) (err error) {
	*p, err = ParseProvider(string(text))
	return err
}
