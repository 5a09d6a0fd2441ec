package textfile

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// ParseHCL parses decoded text in Terraform's native syntax, or in its JSON syntax if name ends in .json.
func ParseHCL(name string, text []byte) (*hcl.File, error) {
	if err := checkDepth(name, text); err != nil {
		return nil, err
	}
	var file *hcl.File
	var problems hcl.Diagnostics
	if strings.HasSuffix(name, ".json") {
		file, problems = hcljson.Parse(text, name)
	} else {
		if err := CheckLineEnds(name, text); err != nil {
			return nil, err
		}
		file, problems = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	}
	if !problems.HasErrors() {
		return file, nil
	}
	if cause := explain(name, text); cause != nil {
		return nil, cause
	}
	return nil, HCLError(name, problems)
}

// HCLError reports the first of a parser's problems; the others mostly follow from it.
func HCLError(name string, problems hcl.Diagnostics) error {
	for _, problem := range problems {
		if problem.Severity != hcl.DiagError {
			continue
		}
		if problem.Subject != nil {
			name = diag.At(problem.Subject.Filename, problem.Subject.Start.Line)
		}
		return diag.Errorf(name, "invalid syntax: %s", problem.Summary).WithDetail(problem.Detail)
	}
	return nil
}
