package cdktf

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/project"
)

func TestMemberNames(t *testing.T) {
	for key, want := range map[string]string{
		"k8s_version": "k8SVersion", "x509v3_cert": "x509V3Cert", "IOPS_max": "iopsMax", "_private": "private", "for-each-2x": "forEach2X",
		"get_password_data": "fetchPasswordData", "get": "get", "equals": "equalTo", "self": "selfAttribute", "move_to": "moveToAttribute",
		"connection": "connectionAttribute",
	} {
		if got := memberName(key, ofResources); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
}

func TestWhereAModuleGoes(t *testing.T) {
	for entry, want := range map[string]string{
		`"acme/vpc/aws@~> 1.0"`:                                 "modules/acme/aws/vpc",
		`"acme/iam/aws//modules/role"`:                          "modules/acme/aws/iam/modules/role",
		`"app.example.test/acme/vpc/aws"`:                       "modules/acme/aws/vpc",
		`"./modules/net"`:                                       "modules/modules/net",
		`"./net"`:                                               "modules/net",
		`"git::https://example.test/acme/vpc.git?ref=v1"`:       "modules/acme/vpc",
		`{"name": "my-net", "source": "acme/vpc/aws"}`:          "modules/my-net",
		`{"name": "net", "source": "./net", "namespace": "us"}`: "modules/us/net",
	} {
		p, err := project.Parse(t.TempDir(), []byte(`{"terraformModules": [`+entry+`]}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := ModuleOf(p.Modules[0]).Path; got != want {
			t.Errorf("%s goes to %s, want %s", entry, got, want)
		}
	}
}
