package goname

import "testing"

func TestNames(t *testing.T) {
	for _, c := range []struct{ name, exported, parameter, pkg string }{
		{"vpc_id", "VPCID", "vpcID", "vpc_id"},
		{"subnet_ids", "SubnetIDs", "subnetIDs", "subnet_ids"},
		{"ipv6-cidr", "IPv6CIDR", "ipv6CIDR", "ipv6_cidr"},
		{"camelCase", "CamelCase", "camelCase", "camelcase"},
		{"3d", "X3d", "arg3d", "x3d"},
		{"_", "X", "arg", "x_"},
		{"type", "Type", "typeArg", "type_"},
		{"string", "String", "stringArg", "string"},
		{"main", "Main", "main", "main_"},
		{"stack", "Stack", "stackArg", "stack"},
	} {
		got := [3]string{Exported(c.name), Parameter(c.name, "stack"), Package(c.name)}
		if got != [3]string{c.exported, c.parameter, c.pkg} {
			t.Errorf("%s gives %q", c.name, got)
		}
	}
}
