// Package goname turns Terraform's names into Go's. Users' programs depend on its results, so they must not change.
package goname

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var initialisms = func() map[string]string {
	words := map[string]string{
		"ids":   "IDs",
		"ips":   "IPs",
		"arns":  "ARNs",
		"urls":  "URLs",
		"uris":  "URIs",
		"cidrs": "CIDRs",
		"ipv4":  "IPv4",
		"ipv6":  "IPv6",
	}
	const acronyms = `acl ami api arn cidr cpu csv db dns gpu html http https iam id ip json kms md5 pem rsa sha1 sha256 sha512
		sql ssh ssl tcp tls ttl udp uid uri url uuid vm vpc vpn xml yaml`
	for word := range strings.FieldsSeq(acronyms) {
		words[word] = strings.ToUpper(word)
	}
	return words
}()

func isWordByte(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !isWordByte(r) })
}

// Exported gives "VPCID" for "vpc_id". Anything but ASCII letters and digits only separates words.
func Exported(name string) string {
	var b strings.Builder
	for _, word := range words(name) {
		if initialism := initialisms[word]; initialism != "" {
			b.WriteString(initialism)
		} else {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	if s := b.String(); s != "" && s[0] > '9' {
		return s
	}
	return "X" + b.String()
}

// Parameter gives "vpcID" for "vpc_id", and keeps clear of Go's own words and the given ones.
func Parameter(name string, taken ...string) string {
	parts := words(name)
	if len(parts) == 0 || parts[0][0] <= '9' {
		parts = slices.Insert(parts, 0, "arg")
	}
	s := strings.ToLower(parts[0][:1]) + parts[0][1:] + strings.TrimPrefix(Exported("z_"+strings.Join(parts[1:], "_")), "Z")
	for token.IsKeyword(s) || types.Universe.Lookup(s) != nil || slices.Contains(taken, s) {
		s += "Arg"
	}
	return s
}

// Package makes a name safe as a package's and its folder's.
func Package(name string) string {
	s := strings.Map(func(r rune) rune {
		if isWordByte(r) {
			return r
		}
		return '_'
	}, strings.ToLower(name))
	if s == "" || s[0] < 'a' {
		s = "x" + s
	}
	special := []string{"main", "init", "internal", "vendor", "testdata", "documentation", "con", "prn", "aux", "nul", "tf"}
	if token.IsKeyword(s) || slices.Contains(special, s) {
		s += "_"
	}
	return s
}
