package project

import (
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// UnprovedFile marks a project that convert has not proved equal to its source.
const UnprovedFile = "NOT-PROVED.txt"

// CheckProved refuses such a project.
func (p *Project) CheckProved() error {
	if !fsutil.Exists(p.Path(UnprovedFile)) {
		return nil
	}
	return diag.Errorf(UnprovedFile, "this project is not proved equal to the Terraform that it was converted from").
		WithFix("read `tfsynth plan`, and delete that file if you accept what it shows")
}
