package gocode

import (
	"bytes"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// comments holds those of one file as Go's, by the line of code that they stand above or beside. Each is taken once.
type comments struct {
	byLine map[int]string
	lines  []int // in order
	// left are those that were taken for a block which makes no code.
	left string
}

// These stand for the places in a file that have no code.
const (
	licenceLine = -1
	endLine     = -2
)

var licence = regexp.MustCompile(`(?i)copyright|licen[sc]e`)

func readComments(text []byte) *comments {
	found := map[int]string{}
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // the file has been parsed
	lastCode, isLicence := 0, false
	var pending strings.Builder
	for _, t := range tokens {
		switch line := t.Range.Start.Line; {
		case t.Type == hclsyntax.TokenNewline && lastCode == 0 && isLicence:
			found[licenceLine] += pending.String()
			pending.Reset()
			isLicence = false
		case t.Type == hclsyntax.TokenNewline:
		case t.Type == hclsyntax.TokenEOF:
			found[endLine] = pending.String()
		case t.Type == hclsyntax.TokenComment && line == lastCode:
			found[line] += goComment(uncommented(t.Bytes))
		case t.Type == hclsyntax.TokenComment:
			isLicence = isLicence || lastCode == 0 && licence.Match(t.Bytes)
			pending.WriteString(goComment(uncommented(t.Bytes)))
		default:
			if pending.Len() > 0 {
				found[line] += pending.String()
			}
			pending.Reset()
			lastCode = line
		}
	}
	return &comments{byLine: found, lines: slices.Sorted(maps.Keys(found))}
}

var margin = regexp.MustCompile(`(?m)^[ \t]*\* ?`)

func uncommented(comment []byte) string {
	if inner, isBlock := bytes.CutPrefix(comment, []byte("/*")); isBlock {
		return margin.ReplaceAllString(strings.Trim(string(inner[:len(inner)-2]), "* \r\n"), "")
	}
	return strings.TrimPrefix(strings.TrimLeft(string(comment), "#/"), " ")
}

// goComment writes text so that it can be neither code nor a directive. Lines that are only decoration go.
func goComment(text string) string {
	var comment strings.Builder
	for line := range strings.Lines(text) {
		line = strings.Map(func(c rune) rune {
			if !unicode.IsPrint(c) && c != '\t' {
				return -1
			}
			return c
		}, line)
		if strings.Trim(line, "-=#*/ \t") != "" {
			comment.WriteString("// " + strings.TrimRight(strings.Replace(line, "+build", "+ build", 1), " \t") + "\n")
		}
	}
	return comment.String()
}

// take returns the comments from one line up to another. A file of JSON has none.
func (c *comments) take(from, to int) string {
	if c == nil {
		return ""
	}
	var text strings.Builder
	for i, _ := slices.BinarySearch(c.lines, from); i < len(c.lines) && c.lines[i] <= to; i++ {
		text.WriteString(c.byLine[c.lines[i]])
		delete(c.byLine, c.lines[i])
	}
	return text.String()
}

// rest returns all that have found no place in the code.
func (c *comments) rest() string { return c.left + c.take(0, math.MaxInt) + c.take(endLine, endLine) }

// commentReader finds the comments of one unit.
type commentReader struct {
	byFile map[string]*comments
	// reading is the file of the expressions that are being written.
	reading string
}

// at takes the comments of a line, which the expressions that are written next are then known to share a file with.
func (r *commentReader) at(at config.Position) string {
	r.reading = at.File
	return r.byFile[at.File].take(at.Line, at.Line)
}

func (r *commentReader) above(n *expr.Node) string {
	return r.at(config.Position{File: r.reading, Line: int(n.Line)})
}
