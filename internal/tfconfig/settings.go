package tfconfig

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/textfile"
)

// ReadSettings reads a file of NAME = VALUE lines, or a JSON object, as variable files and backend files are.
// Constant refuses a value that refers to anything, which otherwise becomes a template.
func ReadSettings(file File, constant bool) (*jsondoc.Node, error) {
	data, err := textfile.ReadStream(file.Path, file.Name, textfile.MaxSettings)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(file.Name, "does not exist").WithFix("give a path from the current folder")
	}
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(file.Path, ".json") {
		settings, err := textfile.ParseObject(file.Name, data)
		if err != nil {
			return nil, err
		}
		settings.Delete("//")
		if long := longNumberIn(settings); long != nil {
			return nil, longNumberError(diag.At(file.Name, int(long.Line)))
		}
		return settings, nil
	}
	text, err := textfile.Decode(file.Name, data)
	if err != nil {
		return nil, err
	}
	syntax, err := textfile.ParseHCL(file.Name, text)
	if err != nil {
		return nil, err
	}
	if constant {
		err = checkConstant(syntax.Body.(*hclsyntax.Body))
	}
	return asJSON(syntax.Body, text), err
}

func checkConstant(body *hclsyntax.Body) error {
	var errs []error
	for _, block := range body.Blocks {
		errs = append(errs, diag.Errorf(where(block.DefRange()), "a %s block does not belong here", block.Type).WithFix("write NAME = VALUE"))
	}
	for name, setting := range body.Attributes {
		if _, err := expr.Evaluate(setting.Expr, nil); errors.Is(err, expr.ErrLongNumber) {
			errs = append(errs, longNumberError(where(setting.SrcRange)))
		} else if err != nil {
			errs = append(errs, diag.Errorf(where(setting.SrcRange), "the value of %s is not a constant", name).
				WithFix("put text in double quotes; references and functions cannot be used here"))
		}
	}
	return errors.Join(errs...)
}

// Evaluate returns an expression's value, and false if the scope, which may be nil, does not suffice.
//
// SHIM: expr.Evaluate, or expr.Constant for text.
func Evaluate(e hcl.Expression, scope *hcl.EvalContext) (*jsondoc.Node, bool) {
	value, err := expr.Evaluate(e, scope)
	return value, err == nil
}

func longNumberIn(n *jsondoc.Node) *jsondoc.Node {
	if n.Is(jsondoc.Number) {
		if _, err := expr.ParseNumber(n.Text); err != nil {
			return n
		}
	}
	inner := n.Items
	for _, member := range n.Members() {
		inner = append(inner, member)
	}
	for _, item := range inner {
		if long := longNumberIn(item); long != nil {
			return long
		}
	}
	return nil
}

func longNumberError(at string) error {
	return diag.Errorf(at, "%v", expr.ErrLongNumber).WithFix("correct it, or put it in quotes if it is text")
}

// asJSON returns a body's arguments and blocks as Terraform JSON, with their lines.
func asJSON(body hcl.Body, text []byte) *jsondoc.Node {
	settings := jsondoc.NewObject()
	attributes, _ := body.JustAttributes()
	for name, setting := range attributes {
		value := expressionAsJSON(setting.Expr, text)
		value.Line = int32(setting.Range.Start.Line)
		settings.Set(name, value)
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, block := range native.Blocks {
			settings.Set(block.Type, asJSON(block.Body, text))
		}
	}
	return settings
}

func expressionAsJSON(expr hcl.Expression, text []byte) *jsondoc.Node {
	if value, ok := Evaluate(expr, nil); ok {
		return value
	}
	template := jsondoc.NewString("${" + string(expr.Range().SliceBytes(text)) + "}")
	pairs, problems := hcl.ExprMap(expr)
	if problems.HasErrors() {
		return template
	}
	// One member that refers to something leaves the others known.
	object := jsondoc.NewObject()
	for _, pair := range pairs {
		key := literal(pair.Key)
		if key == "" {
			return template
		}
		object.Set(key, expressionAsJSON(pair.Value, text))
	}
	return object
}

// StaticPart returns a file with only what a backend may depend on in OpenTofu: variables, locals and encryption.
func StaticPart(file File) ([]byte, error) {
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(file.Path, ".json") {
		doc, err := textfile.ParseConfiguration(file.Name, text)
		part := jsondoc.NewObject()
		for _, kind := range []string{"variable", "locals"} {
			if blocks := doc.Get(kind); blocks != nil {
				part.Add(kind, blocks)
			}
		}
		for _, settings := range doc.Get("terraform").List() {
			if encryption := settings.Get("encryption"); encryption != nil {
				part.Ensure("terraform").Set("encryption", encryption)
			}
		}
		return part.Canonical(), err
	}
	syntax, err := textfile.ParseHCL(file.Name, text)
	if err != nil {
		return nil, err
	}
	var part strings.Builder
	for _, block := range syntax.Body.(*hclsyntax.Body).Blocks {
		if block.Type == "variable" || block.Type == "locals" {
			part.WriteString(string(block.Range().SliceBytes(text)) + "\n")
		}
		for _, inner := range block.Body.Blocks {
			if block.Type == "terraform" && inner.Type == "encryption" {
				part.WriteString("terraform {\n" + string(inner.Range().SliceBytes(text)) + "\n}\n")
			}
		}
	}
	return []byte(part.String()), nil
}
