package plan

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Applied is how an apply has ended.
type Applied struct {
	// Detail is the one line that sums it up.
	Detail string
	Failed bool
}

// Apply applies exactly a plan. If the backend could not save that, the engine plans again.
func (p Planner) Apply(ctx context.Context, f backend.Folder, planned Planned) (Applied, error) {
	defer f.NoteChange(ctx)
	return p.apply(ctx, f, planned, p.Screen)
}

// WriteState applies a plan that changes nothing, as the engine does without asking. That stores what it has refreshed,
// and settings such as depends_on, by which a later run destroys what is no longer declared.
func (p Planner) WriteState(ctx context.Context, f backend.Folder, planned Planned) (Applied, error) {
	if planned.File == "" || isRemoteRun(planned.File) {
		return Applied{Detail: planned.Detail}, nil // HCP Terraform ends such a run by itself
	}
	applied, err := p.apply(ctx, f, planned, io.Discard)
	if !applied.Failed {
		applied.Detail = ""
	}
	return applied, err
}

func (p Planner) apply(ctx context.Context, f backend.Folder, planned Planned, to io.Writer) (Applied, error) {
	user := p.Request.Arguments.ForSavedPlan()
	args := append(p.commonArguments("apply", f), planned.File)
	if planned.File == "" {
		user = p.Request.Arguments
		args = slices.Concat(p.commonArguments("apply", f), p.scopeArguments(), []string{"-auto-approve"})
	}
	s, err := p.stream(ctx, f, to, user, args)
	p.Screen.Show(s.Errors)
	return Applied{Detail: s.Detail, Failed: err != nil || s.code != 0}, err
}

// RanHere reports whether the engine on this machine has made the plan, and not the backend's.
func (p Planned) RanHere() bool { return len(fsutil.Head(p.File)) > 0 && !isRemoteRun(p.File) }

// IsEncrypted reports whether OpenTofu has encrypted a saved plan.
func IsEncrypted(saved []byte) bool {
	var envelope struct {
		Data string `json:"encrypted_data"`
	}
	return json.Unmarshal(saved, &envelope) == nil && envelope.Data != ""
}

// isRemoteRun reports whether a saved plan only names a run in HCP Terraform.
func isRemoteRun(file string) bool {
	saved, _ := os.ReadFile(file) // applying it says what is wrong
	var bookmark struct {
		Format *int `json:"remote_plan_format"`
	}
	return json.Unmarshal(saved, &bookmark) == nil && bookmark.Format != nil
}
