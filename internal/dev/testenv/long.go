//go:build long

package testenv

const isLong = true
