package export

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

var (
	// metaFirst are the arguments that stand first, in a paragraph of their own, in the kinds of block that have them.
	metaFirst = map[string][]string{
		grammar.Resource:  grammar.MetaArguments,
		grammar.Data:      grammar.MetaArguments,
		grammar.Ephemeral: grammar.MetaArguments,
		grammar.Action:    grammar.MetaArguments,
		grammar.Import:    grammar.MetaArguments,
		grammar.Module:    {"source", "version", grammar.Count, grammar.ForEach, "providers", grammar.DependsOn},
		grammar.Provider:  {grammar.Alias, grammar.ForEach},
		grammar.Dynamic:   {grammar.ForEach, grammar.Iterator, "labels"},
	}
	// leading are the other arguments that people put before the rest.
	leading  = []string{"name", "description", "type", "default", "value", "from", "to", "condition"}
	trailing = []string{grammar.Connection, grammar.Provisioner, grammar.Lifecycle}
)

// formatted spells blocks, each after an empty line. Spaces and alignment are hclwrite's.
func formatted(blocks ...*config.Block) []byte {
	var t tokens
	for _, b := range blocks {
		t.newline()
		t.block(b, 0)
	}
	file := hclwrite.NewEmptyFile()
	file.Body().AppendUnstructuredTokens(hclwrite.Tokens(t))
	return file.Bytes()
}

type tokens hclwrite.Tokens

func (t *tokens) add(kind hclsyntax.TokenType, text string) {
	*t = append(*t, &hclwrite.Token{Type: kind, Bytes: []byte(text)})
}

func (t *tokens) word(text string) { t.add(hclsyntax.TokenIdent, text) }

func (t *tokens) newline() { t.add(hclsyntax.TokenNewline, "\n") }

func (t *tokens) block(b *config.Block, depth int) {
	for line := range strings.FieldsFuncSeq(b.Comment, unicode.IsControl) {
		t.add(hclsyntax.TokenComment, strings.TrimRight("# "+line, " ")+"\n")
	}
	t.word(b.Type)
	for _, label := range b.Labels {
		t.word(expr.String(label).Source())
	}
	t.add(hclsyntax.TokenOBrace, "{")
	if len(b.Arguments)+len(b.Blocks) > 0 {
		t.newline()
		t.body(b, depth+1)
	}
	t.add(hclsyntax.TokenCBrace, "}")
	t.newline()
}

func (t *tokens) body(b *config.Block, depth int) {
	arguments := argumentsOf(b, depth)
	for i, a := range arguments {
		if i > 0 && (a.group != arguments[i-1].group || a.group == long) {
			t.newline()
		}
		t.argument(a)
	}
	nested := slices.Clone(b.Blocks)
	slices.SortStableFunc(nested, func(a, b *config.Block) int {
		return cmp.Or(slices.Index(trailing, a.Type)-slices.Index(trailing, b.Type), strings.Compare(a.Makes(), b.Makes()))
	})
	for i, inner := range nested {
		if i > 0 || len(arguments) > 0 {
			t.newline()
		}
		t.block(inner, depth)
	}
}

func (t *tokens) argument(a argument) {
	t.word(a.Name)
	t.add(hclsyntax.TokenEqual, "=")
	// Lexing is slow, and most values are a literal or a reference, which have nothing to lay out.
	if isLiteral := len(a.Value.Items) == 0; isLiteral && !strings.Contains(a.source, "\n") || a.Value.Dotted() != nil {
		t.word(a.source)
		t.newline()
		return
	}
	// What is wrong with the text shows when it is read back.
	lexed, _ := hclsyntax.LexConfig([]byte(a.source+"\n"), "", hcl.InitialPos)
	for _, token := range lexed[:len(lexed)-1] {
		*t = append(*t, &hclwrite.Token{Type: token.Type, Bytes: token.Bytes})
	}
}

// Arguments stand in paragraphs: the meta-arguments, those that take one line, and each longer one.
const meta, short, long = 0, 1, 2

type argument struct {
	config.Argument
	source      string
	group, rank int
}

func argumentsOf(b *config.Block, depth int) (arguments []argument) {
	for _, given := range b.Arguments {
		a := argument{Argument: given, source: given.Value.SourceAt(depth), group: short}
		switch rank := slices.Index(metaFirst[b.Type], a.Name); {
		case rank >= 0 && (depth == 1 || b.IsDynamic() || b.Type == grammar.Data):
			a.group = meta
			a.rank = rank
		case strings.Contains(a.source, "\n"):
			a.group = long
		}
		if rank := slices.Index(leading, a.Name); rank >= 0 && a.group != meta {
			a.rank = rank - len(leading)
		}
		arguments = append(arguments, a)
	}
	if b.Type != grammar.Locals { // which are in the order of their use
		slices.SortStableFunc(arguments, func(a, b argument) int { return cmp.Or(a.group-b.group, a.rank-b.rank) })
	}
	return arguments
}
