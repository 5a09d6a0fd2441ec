// Package model forwards to the Go bindings' own.
//
// SHIM: import internal/bindings/golang/model, which has the same names.
package model

import "github.com/tfsynth/tfsynth/internal/bindings/golang/model"

//revive:disable:exported
type (
	Object = model.Object
	Member = model.Member
	Type   = model.Type
)
