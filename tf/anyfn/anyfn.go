// Package anyfn has the functions of package fn for arguments of any type, such as objects whose members differ,
// or Go's own slices and maps. A result whose type depends on the arguments is, or holds, a [tf.Expr].
package anyfn

//go:generate go run ../../internal/dev/fngen ../../.toolchain/bin anyfn functions.go
