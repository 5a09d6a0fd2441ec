package refcheck

import (
	"go/ast"
	"go/token"
	"strings"
)

// A comment that holds allowance lets through whatever is found on its line.
const allowance = "tfsynth:allow"

type line struct {
	file   string
	number int
}

func lineOf(fset *token.FileSet, pos token.Pos) line {
	position := fset.Position(pos)
	return line{file: position.Filename, number: position.Line}
}

func allowedLines(fset *token.FileSet, files []*ast.File) map[line]bool {
	allowed := map[line]bool{}
	for _, file := range files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if strings.Contains(comment.Text, allowance) {
					allowed[lineOf(fset, comment.Pos())] = true
				}
			}
		}
	}
	return allowed
}
