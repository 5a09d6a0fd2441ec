package outdir

import "github.com/tfsynth/tfsynth/internal/owned"

// Change is one file that differs from what it should be.
//
// SHIM: owned.Change
type Change = owned.Change

// Diff is a unified diff.
//
// SHIM: owned.Diff
func Diff(name string, before, after []byte) string { return owned.Diff(name, before, after) }
