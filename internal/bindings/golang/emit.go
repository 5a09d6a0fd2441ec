package golang

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
)

const commentWidth = 110

// file is Go source that is gofmt-clean as it is written: running go/format would take longer than all else.
// A blank line between fields spares us their alignment.
type file struct {
	bytes.Buffer
	*API
}

func (f *file) printf(format string, args ...any) { fmt.Fprintf(f, format, args...) }

func (f *file) start(header, pkg, summary, description string, deprecated bool) {
	f.WriteString(header + "\n")
	f.comment("", "Package "+pkg+" "+summary+" "+description, deprecation(deprecated, description))
	f.printf("package %s\n\nimport \"github.com/tfsynth/tfsynth/tf\"\n", pkg)
}

func deprecation(deprecated bool, description string) string {
	if !deprecated {
		return ""
	}
	if strings.Contains(strings.ToLower(description), "deprecat") {
		return "Deprecated: see above."
	}
	return "Deprecated: a later version may remove it."
}

// gofmt would turn doubled quotes into typographic ones.
var doubledQuotes = strings.NewReplacer("``", "`", "''", `"`)

// comment writes a blank line, and each paragraph as wrapped plain text. Whatever a schema holds, it cannot end the comment,
// start a directive, or be reformatted as a list or heading.
func (f *file) comment(indent string, paragraphs ...string) {
	f.WriteByte('\n')
	for i, paragraph := range paragraphs {
		for strings.Contains(paragraph, "``") || strings.Contains(paragraph, "''") {
			paragraph = doubledQuotes.Replace(paragraph)
		}
		isInvisible := func(r rune) bool { return r <= ' ' || r > '~' && !unicode.IsPrint(r) }
		words := strings.FieldsFunc(strings.ToValidUTF8(paragraph, " "), isInvisible)
		if len(words) == 0 {
			continue
		}
		if i > 0 {
			f.WriteString(indent + "//\n")
		}
		f.WriteString(indent + "//")
		width := 0
		for _, word := range words {
			if width > 0 && width+len(word) > commentWidth && word[0] != '+' {
				f.WriteString("\n" + indent + "//")
				width = 0
			}
			f.WriteByte(' ')
			f.WriteString(word)
			width += len(word) + 1
		}
		f.WriteByte('\n')
	}
}

// tag spells a struct tag from keys and values in turn.
func tag(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			parts = append(parts, pairs[i]+":"+strconv.Quote(pairs[i+1]))
		}
	}
	text := strings.Join(parts, " ")
	if strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// fields writes the members that can be set, and closes the struct.
func (f *file) fields(o *model.Object, enforceRequired bool) {
	for i, m := range o.Members {
		goName := f.Member(o, i)
		if !m.Settable() {
			continue
		}
		options := m.Name
		goType := f.ArgType(m.Value, "")
		notes := ""
		if m.Required {
			notes += " Required."
		}
		if m.Required && enforceRequired {
			options += ",required"
		}
		if m.Block {
			options += ",block"
		}
		if m.Single {
			goType = f.ArgType(m.Value.Element, "")
		}
		if m.Sensitive {
			notes += " Sensitive."
		}
		if m.WriteOnly {
			notes += " Write-only: it is not kept in state."
		}
		f.comment("\t", goName+" sets "+m.Name+"."+notes+" "+m.Description, deprecation(m.Deprecated, m.Description))
		f.WriteString("\t" + goName + " " + goType + " " + tag("tf", options) + "\n")
	}
	f.WriteString("}\n")
}

// getters writes a method for each member that can be read.
func (f *file) getters(receiver string, o *model.Object) {
	for i, m := range o.Members {
		goName := f.Member(o, i)
		if m.WriteOnly {
			continue
		}
		goType := f.refType(m.Value, "")
		f.comment("", goName+" refers to "+m.Name+". "+m.Description, deprecation(m.Deprecated, m.Description))
		f.WriteString("func (r " + receiver + ") " + goName + "() " + goType + " {\n")
		f.WriteString("\treturn tf.Attr[" + goType + "](r, " + strconv.Quote(m.Name) + ")\n}\n")
	}
}

// element writes the handle, the constructor and the start of Args, whose fields follow.
func (f *file) element(what, argsTag string) {
	f.comment("", "New adds "+what+".")
	f.printf("func New(scope tf.Scope, id string, args Args, options ...tf.Option) %s {\n", f.Handle)
	f.WriteString("\treturn tf.New(scope, id, args, options...)\n}\n")
	f.printf("\n// %s is the result of [New].\ntype %[1]s struct{ tf.Element }\n", f.Handle)
	f.printf("\n// Args holds the arguments. A zero field is unset.\ntype Args struct {\n\ttf.ArgsOf[%s] %s\n", f.Handle, argsTag)
}

// nestedTypes writes, for the nested objects that need them, a type for arguments and one for references.
func (f *file) nestedTypes() {
	settable := f.Args.Settable()
	readable := f.Result.Readable()
	for _, o := range f.nested {
		named := f.of(o)
		if settable[o] {
			f.comment("", named.args+" holds the arguments of "+named.path+".")
			f.printf("type %s struct {\n\ttf.NestedArgs\n", named.args)
			f.fields(o, true)
			for _, alias := range named.aliases {
				f.printf("\n// %s is the same shape in another place.\ntype %[1]s = %s\n", alias, named.args)
			}
		}
		if readable[o] {
			f.comment("", named.ref+" is a reference to "+named.path+".")
			f.printf("type %s struct{ tf.Expr }\n", named.ref)
			f.getters(named.ref, o)
		}
	}
}
