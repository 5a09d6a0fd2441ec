//go:build ruleguard

// Package lint holds the project's own rules, which golangci-lint reads through gocritic.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

func errorsInOr(m dsl.Matcher) {
	m.Match(`cmp.Or($first, $*_)`).
		Where(m["first"].Type.Implements(`error`)).
		Report(`cmp.Or runs all its arguments, also after one has failed; check each error before the next call`)
}
