package export

import (
	"slices"
	"testing"
)

func TestLinksSortAsTheirFilesRank(t *testing.T) {
	var names []string
	for _, isInOutput := range []bool{true, false} {
		for _, file := range []string{"terraform.tfvars", "terraform.tfvars.json", "b.auto.tfvars", "a.auto.tfvars.json"} {
			names = append(names, linkName(file, isInOutput))
		}
	}
	if !slices.IsSorted(names) || names[0] != "zz_01_terraform.auto.tfvars" || names[7] != "zz_4_a.auto.tfvars.json" {
		t.Errorf("got %q", names)
	}
}
