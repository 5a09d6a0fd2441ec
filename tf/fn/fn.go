// Package fn has a typed wrapper for each of Terraform's built-in functions. Terraform evaluates them,
// so they work on references. The engines' manuals say what each does.
//
// Where a wrapper's types are too narrow, package anyfn has the same functions for values of any type.
package fn

//go:generate go run ../../internal/dev/fngen ../../.toolchain/bin fn functions.go

// with appends a function's variadic arguments to its fixed ones.
func with[T any](variadic []T, fixed ...any) []any {
	for _, argument := range variadic {
		fixed = append(fixed, argument)
	}
	return fixed
}
