package gocode

import (
	"go/scanner"
	"go/token"
	"strings"
)

// widest is the length past which a list goes over several lines. The formatter indents, but never breaks a line.
const widest = 90

func firstLine(code string) string {
	line, _, _ := strings.Cut(code, "\n")
	return line
}

func lastLine(code string) string { return code[strings.LastIndexByte(code, '\n')+1:] }

func height(code string) int { return strings.Count(code, "\n") + 1 }

func isOneLine(code string) bool { return len(code) <= widest && !strings.Contains(code, "\n") }

func hasComment(code string) bool { return strings.HasPrefix(code, "//") }

func lines(items []string) string { return "\n" + strings.Join(items, ",\n") + ",\n" }

// call keeps the arguments on one line if they fit, or if only the last opens a body there.
func call(function string, arguments ...string) string {
	flat := function + "(" + strings.Join(arguments, ", ") + ")"
	if len(arguments) == 0 || isOneLine(flat) {
		return flat
	}
	last := arguments[len(arguments)-1]
	start := strings.TrimSuffix(flat, last+")")
	opensBody := height(last) > 1 && (len(arguments) == 1 || strings.HasSuffix(firstLine(last), "{"))
	if !hasComment(last) && (opensBody && isOneLine(start) || len(arguments) == 1 && height(last) == 1) {
		return flat
	}
	return function + "(" + lines(arguments) + ")"
}

// callWithOptions keeps the fixed arguments together, and gives each option a line if they do not fit after them.
func callWithOptions(function string, fixed, options []string) string {
	start := function + "(" + strings.Join(fixed, ", ")
	switch flat := strings.Join(options, ", "); {
	case len(options) == 0:
		return start + ")"
	case isOneLine(lastLine(start) + flat):
		return start + ", " + flat + ")"
	}
	return start + "," + lines(options) + ")"
}

func method(receiver, name, argument string) string {
	if len(lastLine(receiver))+len(firstLine(argument)) > widest {
		return receiver + ".\n" + call(name, argument)
	}
	return receiver + "." + call(name, argument)
}

func composite(typeName string, items []string) string {
	if flat := typeName + "{" + strings.Join(items, ", ") + "}"; len(items) == 0 || isOneLine(flat) {
		return flat
	}
	return typeName + "{" + lines(items) + "}"
}

// closure writes a function that returns some code. A parameter that this does not use has no name.
func closure(parameters []*scope, result, code string) string {
	used := identifiers(code)
	declared := make([]string, len(parameters))
	for i, p := range parameters {
		name := "_"
		if used[p.code] {
			name = p.code
		}
		declared[i] = name + " " + p.typ.String()
	}
	start := "func(" + strings.Join(declared, ", ") + ") " + result
	if flat := start + " { return " + code + " }"; isOneLine(flat) && len(flat) < widest*2/3 {
		return flat
	}
	return start + " {\nreturn " + code + "\n}"
}

// use is an identifier in some code that follows no dot, with the name after its own dot, if any.
type use struct {
	offset         int
	name, selected string
}

func uses(code string) (all []use) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, 0)
	var last token.Token
	sinceUse := 2 // tokens
	for last != token.EOF {
		position, next, text := s.Scan()
		sinceUse++
		switch {
		case next == token.IDENT && last != token.PERIOD:
			all = append(all, use{offset: file.Offset(position), name: text})
			sinceUse = 0
		case last == token.PERIOD && sinceUse == 2:
			all[len(all)-1].selected = text
		}
		last = next
	}
	return all
}

func identifiers(code string) map[string]bool {
	names := map[string]bool{}
	for _, u := range uses(code) {
		names[u.name] = true
	}
	return names
}
