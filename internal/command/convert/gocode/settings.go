package gocode

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// settings writes a terraform block. Its required_providers are those that nothing else in the program would require.
func (u *unitWriter) settings(b *config.Block) {
	var rest []part
	for _, p := range partsOf(b) {
		switch p.name {
		case grammar.RequiredVersion:
			u.state(u.comments.at(p.Position) + call("tf.RequireVersion", receiver, quote(p.value.Str())))
		case grammar.RequiredProviders, grammar.Backend, grammar.Cloud, "provider_meta":
			for _, nested := range p.blocks {
				u.settingsBlock(nested)
			}
		default:
			rest = append(rest, p)
		}
	}
	if len(rest) > 0 {
		u.overrideStack(b.Type, rest, u.grammar.Blocks[b.Type])
	}
}

func (u *unitWriter) settingsBlock(b *config.Block) {
	switch {
	case b.Type == grammar.RequiredProviders:
		for _, a := range b.Arguments {
			u.state(u.comments.at(a.Position) + call("tf.RequireProvider", receiver, quote(a.Name), quote(a.Value.Member("version").Str())))
		}
	case b.Type == grammar.Cloud:
		u.backend(b, b.Type, "terraform.cloud")
	case len(b.Labels) != 1:
	case b.Type == grammar.Backend:
		u.backend(b, b.Labels[0], "terraform.backend."+b.Labels[0])
	default:
		comment := u.comments.at(b.Position)
		u.state(comment + call("tf.ProviderMeta", receiver, quote(b.Labels[0]), untypedBody(partsOf(b), grammar.Body{}, u.top)))
	}
}

// backendFields lists the settings that the library's structs have a field for.
var backendFields = map[string]struct {
	typeName string
	texts    []string
	flags    []string
}{
	"local":   {typeName: "tf.LocalBackend", texts: []string{"path", "workspace_dir"}},
	"s3":      {typeName: "tf.S3Backend", texts: []string{"bucket", "key", "region"}, flags: []string{"encrypt", "use_lockfile"}},
	"gcs":     {typeName: "tf.GCSBackend", texts: []string{"bucket", "prefix"}},
	"azurerm": {typeName: "tf.AzureRMBackend", texts: []string{"resource_group_name", "storage_account_name", "container_name", "key"}},
	"http":    {typeName: "tf.HTTPBackend", texts: []string{"address", "lock_address", "unlock_address"}},
}

func (u *unitWriter) backend(b *config.Block, kind, path string) {
	known := backendFields[kind]
	comment := u.comments.at(b.Position)
	var fields []string
	var extra, computed []part
	for _, p := range partsOf(b) {
		switch {
		case !isLiteral(p):
			computed = append(computed, p)
		case slices.Contains(known.texts, p.name) && p.value.Str() != "",
			slices.Contains(known.flags, p.name) && p.value.Is(expr.Bool) && p.value.Text == "true":
			fields = append(fields, u.comments.at(p.Position)+goname.Exported(p.name)+": "+writeLoose(p.value, u.top))
		default:
			extra = append(extra, p)
		}
	}
	rest := "Extra: "
	if known.typeName == "" {
		known.typeName = "tf.OtherBackend"
		fields = []string{"Type: " + quote(kind)}
		rest = "Args: "
	}
	if len(extra) > 0 {
		fields = append(fields, rest+untypedBody(extra, grammar.Body{}, u.top))
	}
	u.state(comment + call(receiver+".SetBackend", composite(known.typeName, fields)))
	if len(computed) > 0 {
		u.overrideStack(path, computed, u.grammar.Blocks[grammar.Terraform].Blocks[b.Type])
	}
}

func isLiteral(p part) bool {
	if p.value != nil {
		_, ok := asJSON(p.value)
		return ok
	}
	return !slices.ContainsFunc(p.blocks, func(b *config.Block) bool {
		return slices.ContainsFunc(partsOf(b), func(inner part) bool { return !isLiteral(inner) })
	})
}

// overrideStack sets parts of the document in which the library takes no references, so expressions go there as JSON has them.
func (u *unitWriter) overrideStack(path string, parts []part, shape grammar.Body) {
	u.state(call(receiver+".Override", quote(path), untypedBody(asTemplates(parts, shape), shape, u.top)))
}

func asTemplates(parts []part, shape grammar.Body) []part {
	parts = slices.Clone(parts)
	for i, p := range parts {
		if p.value != nil && shape.TextOf(p.name) == grammar.Template && (!isLiteral(p) || grammar.HasTemplate(p.value.Source())) {
			parts[i].value = expr.String("${" + p.value.Source() + "}")
		}
		parts[i].blocks = nil
		for _, b := range p.blocks {
			copied := &config.Block{Position: b.Position, Type: b.Type, Labels: b.Labels}
			for _, inner := range asTemplates(partsOf(b), shape.Blocks[b.Type]) {
				copied.Set(inner.name, inner.value)
				copied.Blocks = append(copied.Blocks, inner.blocks...)
			}
			parts[i].blocks = append(parts[i].blocks, copied)
		}
	}
	return parts
}
