package addr

import "testing"

func TestPackages(t *testing.T) {
	for source, want := range map[string]struct{ origin, subdir, atCommit string }{
		"Acme/VPC/aws//modules/a":                  {"acme/vpc/aws", "modules/a", ""},
		"github.com/a/b/c//d?ref=v1":               {"github.com/a/b?ref=v1", "c/d", "github.com/a/b?ref=C"},
		"git@example.com:a/b.git//c":               {"git@example.com:a/b.git", "c", "git@example.com:a/b.git?ref=C"},
		"git::https://me:pw@h/r//c?depth=1&ref=up": {"git::https://h/r?ref=up", "c", "git::https://me:pw@h/r?ref=C"},
		"git::ssh://git@h/r?sshkey=S&ref=up":       {"git::ssh://h/r?ref=up", "", "git::ssh://git@h/r?sshkey=S&ref=C"},
		"https://h/m.zip//*?token=T&from=a//b":     {"https://h/m.zip?from=a//b", "*", ""},
		"s3::https://h/m.zip?aws_access_key_id=A":  {"s3::https://h/m.zip", "", ""},
	} {
		m, _ := ParseModule(source)
		whole, subdir := m.Split()
		if m.Origin() != want.origin || subdir != want.subdir {
			t.Errorf("%s is %q in %s", source, subdir, m.Origin())
		}
		if got := whole.At("C").Source; m.IsGit() != (want.atCommit != "") || m.IsGit() && got != want.atCommit {
			t.Errorf("%s at a commit is %s, and IsGit is %v", source, got, m.IsGit())
		}
	}
}

func TestIsSamePackage(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"github.com/a/b/c?ref=v1", "git::https://github.com/a/b.git//c?ref=v1"}: true,
		{"git@h:a/b.git?ref=a/b", "git::ssh://git@h/a/b.git?ref=a%2Fb"}:          true,
		{"a/b/c", "registry.opentofu.org/a/b/c//d"}:                              true,
		{"github.com/a/b?ref=v1", "git::https://github.com/a/b.git?ref=v2"}:      false,
		{"github.com/a/b", "git::https://github.com/a/b.git?ref=v1"}:             false,
		{"https://h/m?id=1", "https://h/m?id=2"}:                                 false,
	} {
		a, _ := ParseModule(pair[0])
		b, _ := ParseModule(pair[1])
		if a.IsSamePackage(b) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}
