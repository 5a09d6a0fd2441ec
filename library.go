// Package tfsynth carries the source of the Go library inside the binary, so that a new project builds
// without this repository. It is here only because go:embed cannot reach above a package's folder.
package tfsynth

import (
	"embed"

	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
)

//go:embed go.mod go.sum LICENSE tf/*.go tf/fn/*.go tf/anyfn/*.go tf/tftest/*.go overrides/*.go
//go:embed internal/base/*/*.go
var library embed.FS

func init() { scaffold.Library = library }
