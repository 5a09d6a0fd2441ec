//go:build ruleguard

// Package lint holds the project's own rules, which golangci-lint reads through gocritic.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

func portableFiles(m dsl.Matcher) {
	m.Match(`os.Rename($*_)`, `filepath.EvalSymlinks($_)`).
		Where(!m.File().Name.Matches(`_test\.go$`) && !m.File().PkgPath.Matches(`/internal/(base|dev)/|/fsutil$`)).
		Report(`use fsutil.Rename or filetree.Resolve, which know Windows' scanners and junctions`)
}

func errorsInOr(m dsl.Matcher) {
	m.Match(`cmp.Or($first, $*_)`).
		Where(m["first"].Type.Implements(`error`)).
		Report(`cmp.Or runs all its arguments, also after one has failed; check each error before the next call`)
}
