package bounds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// ByEngine judges a release by its schema, and by the engine's validate with it.
type ByEngine struct {
	Engine   *engine.Engine
	Registry func() (resolve.Registry, error)
}

// Releases implements Judge.
func (j ByEngine) Releases(ctx context.Context, p addr.Provider) ([]registry.ProviderVersion, error) {
	if j.Engine.InDevelopment(p) {
		return nil, diag.Errorf("", "no release of %s can be tried, because dev_overrides has the engine run your own build", p.Short()).
			WithFix("name the other providers, or point TF_CLI_CONFIG_FILE at a configuration without that override")
	}
	client, err := j.Registry()
	if err != nil {
		return nil, err
	}
	return client.ProviderVersions(ctx, p, engine.Platform)
}

// Try implements Judge.
func (j ByEngine) Try(
	ctx context.Context, p addr.Provider, release registry.ProviderVersion, subjects []Subject, depth Depth,
) (Trial, error) {
	trial := Trial{Version: release.Version, Verdict: Skipped, Reason: "has no package for " + engine.Platform}
	if !release.Here {
		return trial, nil
	}
	complaints, err := j.complaints(ctx, p, release.Version, subjects, depth)
	failure, isEngines := errors.AsType[*engine.Failure](err)
	if isEngines && failure.CannotRunHere() {
		trial.Reason = fmt.Sprintf("cannot be installed or run here (%s: %s)", failure.Command, failure.Summary())
		return trial, nil
	}
	if !isEngines && errors.As(err, new(*diag.Diagnostic)) {
		return Trial{}, err // it is about the user's input, such as a variable
	}
	if err != nil && ctx.Err() == nil {
		return Trial{}, errors.Join(diag.Errorf("", "%s %s could not be tried, so no bound is proved", p.Short(), release.Version).
			WithFix("mend the download or the cause below, and run this again; the releases that were tried are remembered"), err)
	}
	trial = Trial{Version: release.Version, Verdict: Accepted, Complaints: complaints}
	if i := slices.IndexFunc(complaints, Complaint.refuses); i >= 0 {
		trial.Verdict = Refused
		trial.Reason = complaints[i].reason()
	}
	return trial, err
}

func (c Complaint) refuses() bool { return !c.Deprecated }

func (c Complaint) reason() string {
	if c.OfEngine {
		return "fails validate at " + c.Where + ": " + c.engineSaid
	}
	return c.Message + ", used at " + c.Where
}

// complaints goes from the cheaper evidence to the dearer.
func (j ByEngine) complaints(
	ctx context.Context, p addr.Provider, v pinning.Version, subjects []Subject, depth Depth,
) (all []Complaint, err error) {
	entry := lock.Entry{Version: v}
	for _, s := range subjects {
		entry = entry.Merge(s.Answers.Provider(p).Chosen)
	}
	if depth != SchemaOnly {
		j.Engine.Log.Announce("Trying %s %s", p.Short(), v)
	}
	release, err := schemacache.Load(ctx, j.Engine, p, entry)
	if err != nil {
		return nil, err
	}
	told := map[Complaint]bool{}
	refusedAt := map[string]bool{}
	add := func(c Complaint) {
		if !told[c] {
			told[c] = true
			all = append(all, c)
		}
	}
	for _, s := range subjects {
		findings, err := s.CheckSchema(p, release)
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			add(Complaint{Where: f.Where, Message: f.Message, Deprecated: f.Deprecated})
			refusedAt[f.Where] = refusedAt[f.Where] || !f.Deprecated
		}
	}
	for _, s := range subjects {
		if depth == SchemaOnly || depth == UntilRefused && slices.ContainsFunc(all, Complaint.refuses) {
			break
		}
		problems, err := j.verdict(ctx, s.with(p, v))
		if err != nil {
			return nil, err
		}
		// What is wrong whatever the values are would only be said again.
		if !slices.ContainsFunc(problems, func(problem validate.Problem) bool { return !problem.Warning }) {
			if problems, err = j.refusedValues(ctx, p, v, s); err != nil {
				return nil, err
			}
		}
		for _, problem := range problems {
			text := strings.Join(strings.Fields(problem.Summary+". "+problem.Detail), " ")
			if !problem.Warning && !refusedAt[problem.Where] {
				add(Complaint{Where: problem.Where, Message: "fails validate: " + text, OfEngine: true, engineSaid: text})
			}
		}
	}
	return all, nil
}

func (j ByEngine) verdict(ctx context.Context, s Subject) ([]validate.Problem, error) {
	releases := validate.Releases{Lock: s.Answers.Lock()}
	for p, entry := range releases.Lock {
		if len(entry.Hashes) == 0 { // with them, the engine takes it from its plugin cache
			release, err := schemacache.Load(ctx, j.Engine, p, entry)
			if err != nil {
				return nil, err
			}
			releases.Lock[p] = entry.Merge(release.Entry)
		}
		inFiles := s.Answers.Provider(p).Terms.Without(require.ProjectFile).Without(require.Bindings).Constraint()
		releases.Excluded = releases.Excluded || !inFiles.IsZero() && !inFiles.Allows(entry.Version)
	}
	return s.Verdict(ctx, j.Engine, releases)
}
