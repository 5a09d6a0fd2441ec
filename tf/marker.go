package tf

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A marker is a number between two Unicode noncharacters, which no real text holds. The mixed-case signature
// outlives functions that escape or strip those, and two check letters catch a changed digit.
const (
	markerOpen  = "\ufdd0"
	markerClose = "\ufdd1"
	signature   = "TfRefQ"
)

// Empty is the empty string, for a field of generated arguments in which "" means unset.
const Empty = markerOpen + signature + "0Ah" + markerClose

type attributeKey struct {
	of   *expr
	name string
}

var markers = struct {
	sync.RWMutex
	exprs      []*expr
	attributes map[attributeKey]*expr
}{exprs: []*expr{text("")}, attributes: map[attributeKey]*expr{}}

// attribute returns one expression for one attribute, so that reading it twice gives equal strings.
func attribute(of *expr, name string) *expr {
	markers.Lock()
	defer markers.Unlock()
	key := attributeKey{of, name}
	e := markers.attributes[key]
	if e == nil {
		e = &expr{kind: exprAttr, text: name, items: []*expr{required(of)}}
		markers.attributes[key] = e
	}
	return e
}

// toString returns the Go string that stands for e.
func toString(e *expr) string {
	switch {
	case e == nil:
		return ""
	case e.kind == exprText && e.text == "":
		return Empty
	case e.kind == exprText:
		return e.text
	case e.kind == exprTemplate:
		var s string
		for _, part := range e.items {
			s += toString(part)
		}
		return s
	}
	markers.Lock()
	defer markers.Unlock()
	if e.marker == 0 {
		e.marker = int32(len(markers.exprs))
		markers.exprs = append(markers.exprs, e)
	}
	return markerOpen + signature + markerBody(int(e.marker)) + markerClose
}

func markerBody(id int) string {
	check := (id*31 + 7) % (26 * 26)
	return strconv.Itoa(id) + string([]byte{byte('A' + check/26), byte('a' + check%26)})
}

func lookUp(body string) *expr {
	id, err := strconv.Atoi(body[:max(0, len(body)-2)])
	markers.RLock()
	defer markers.RUnlock()
	if err != nil || id < 0 || id >= len(markers.exprs) || markerBody(id) != body {
		return nil
	}
	return markers.exprs[id]
}

// fromString reads a Go string as text with references in it.
func fromString(s string) *expr {
	parts := split(s)
	if len(parts) == 1 {
		return parts[0]
	}
	return &expr{kind: exprTemplate, items: parts}
}

func split(s string) []*expr {
	var parts []*expr
	for {
		before, rest, found := strings.Cut(s, markerOpen+signature)
		body, after, closed := strings.Cut(rest, markerClose)
		var e *expr
		if found && closed {
			e = lookUp(body)
		}
		switch {
		case found && e == nil || holdsDebris(before):
			const message = "a reference was damaged by a Go string function; " +
				"let Terraform do that work with package fn, or use tf.JSON or tf.Base64"
			return []*expr{invalid(message)}
		case !utf8.ValidString(before):
			return []*expr{invalid("a string is not valid UTF-8; it may be binary data, for tf.Base64, or a reference that was cut")}
		case before != "" || !found && len(parts) == 0:
			parts = append(parts, text(before))
		}
		if !found {
			return parts
		}
		parts = append(parts, e)
		s = after
	}
}

// holdsDebris reports whether text outside any marker shows the remains of one.
func holdsDebris(s string) bool {
	for i := range len(s) {
		switch rest := s[i:]; {
		case s[i] == markerOpen[0] && (strings.HasPrefix(rest, markerOpen) || strings.HasPrefix(rest, markerClose)):
			return true
		case s[i]|0x20 == 't' && len(rest) > len(signature) && strings.EqualFold(rest[:len(signature)], signature):
			if next := rest[len(signature)]; next >= '0' && next <= '9' {
				return true
			}
		}
	}
	return false
}

// IsRef reports whether a value holds anything that only Terraform will know.
func IsRef(value any) bool { return !isLiteral(encode(value)) }

func isLiteral(e *expr) bool {
	if e == nil {
		return true
	}
	for _, item := range e.items {
		if !isLiteral(item) {
			return false
		}
	}
	for _, key := range e.keys {
		if !isLiteral(fromString(key)) {
			return false
		}
	}
	return e.kind <= exprObject
}
