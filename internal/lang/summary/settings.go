package summary

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// ReadSettings reads a file of NAME = VALUE lines, or a JSON object, as variable files and backend files are.
// Constant refuses a value that refers to anything, which otherwise becomes a template.
func ReadSettings(file config.File, constant bool) (*jsondoc.Node, error) {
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
	body, err := config.SkimBody(file, text)
	if err != nil {
		return nil, err
	}
	if constant {
		err = checkConstant(body)
	}
	return body.Settings(), err
}

func checkConstant(body *config.Block) error {
	var errs []error
	for _, b := range body.Blocks {
		errs = append(errs, diag.Errorf(b.String(), "a %s block does not belong here", b.Type).WithFix("write NAME = VALUE"))
	}
	for _, setting := range body.Arguments {
		if _, err := expr.Evaluate(setting.Written.Syntax(), nil); errors.Is(err, expr.ErrLongNumber) {
			errs = append(errs, longNumberError(setting.String()))
		} else if err != nil {
			errs = append(errs, diag.Errorf(setting.String(), "the value of %s is not a constant", setting.Name).
				WithFix("put text in double quotes; references and functions cannot be used here"))
		}
	}
	return errors.Join(errs...)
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

// StaticPart returns a file with only what a backend may depend on in OpenTofu: variables, locals and encryption.
func StaticPart(file config.File) ([]byte, error) {
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	if file.IsJSON() {
		return staticJSON(file, text)
	}
	blocks, err := config.Skim(file, text)
	if err != nil {
		return nil, err
	}
	var part []byte
	for _, b := range config.OfType(blocks, grammar.Variable, grammar.Locals) {
		part = fmt.Appendf(part, "%s\n", b.Written.Source())
	}
	for _, settings := range config.OfType(blocks, grammar.Terraform) {
		for _, b := range config.OfType(settings.Blocks, grammar.Encryption) {
			part = fmt.Appendf(part, "terraform {\n%s\n}\n", b.Written.Source())
		}
	}
	return part, nil
}

func staticJSON(file config.File, text []byte) ([]byte, error) {
	doc, err := textfile.ParseConfiguration(file.Name, text)
	part := jsondoc.NewObject()
	for _, kind := range []string{grammar.Variable, grammar.Locals} {
		if blocks := doc.Get(kind); blocks != nil {
			part.Add(kind, blocks)
		}
	}
	for _, settings := range doc.Get(grammar.Terraform).List() {
		if encryption := settings.Get(grammar.Encryption); encryption != nil {
			part.Ensure(grammar.Terraform).Set(grammar.Encryption, encryption)
		}
	}
	return part.Canonical(), err
}
