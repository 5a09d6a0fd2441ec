package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/command/prove"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// HeldByPlan is [Move.Held] for a provider or a module whose next release would change a plan. [Proof.Held] says how.
const HeldByPlan = synthesis.HeldByPlan

// Proof is what [ProveUpgrade] has found.
type Proof struct {
	// Stacks are the root stacks that use something which might have moved. Each plans the same after the upgrade as before it.
	Stacks []ProvedStack `json:"stacks"`
	// Plans counts those that were made.
	Plans          int             `json:"plans"`
	Held           []HeldRelease   `json:"held"`
	SchemaUpgrades []SchemaUpgrade `json:"schemaUpgrades"`
}

// ProvedStack is one that was planned. Deployed is false if its state holds nothing.
type ProvedStack struct {
	Environment string `json:"environment,omitempty"`
	Name        string `json:"name"`
	Deployed    bool   `json:"deployed"`
}

// HeldRelease is a provider or a module that has not moved all the way.
type HeldRelease struct {
	Kind   string `json:"kind"` // KindProvider or KindModule
	Source string `json:"source"`
	// First is the first release that changes a plan, or with which there is none. Newest is the one that Upgrade would take.
	First  string `json:"first"`
	Newest string `json:"newest"`
	// With names what First brings along, such as a provider that a module needs.
	With    []string         `json:"with,omitempty"`
	Changes []PlanDifference `json:"changes"`
}

// PlanDifference is something that a release plans otherwise than the locked one, or else a Failure to plan with it.
type PlanDifference struct {
	Environment string `json:"environment,omitempty"`
	// Stack is empty for a release that cannot be had at all.
	Stack   string `json:"stack,omitempty"`
	Failure string `json:"failure,omitempty"`
	// Address is a resource's, or an output's.
	Address string `json:"address,omitempty"`
	// Action is the release's, and Otherwise the locked one's. Either is empty where that plans nothing.
	Action    string   `json:"action,omitempty"`
	Otherwise string   `json:"otherwise,omitempty"`
	Arguments []string `json:"arguments,omitempty"`
}

// SchemaUpgrade says that the next apply stores a type of resource in a form that the provider's older release cannot read.
type SchemaUpgrade struct {
	Environment string `json:"environment,omitempty"`
	Stack       string `json:"stack"`
	Source      string `json:"source"`
	Version     string `json:"version"`
	Type        string `json:"type"`
	From        int    `json:"from"`
	To          int    `json:"to"`
}

// ProveUpgrade is [Upgrade], except that each provider and module moves only as far as no root stack's plan changes.
// It writes no state and takes no lock on one. If a stack cannot be planned under the locked versions, nothing moves.
// It brings the output up to date under those first, also with Options.Check. Of how, it takes BackendConfig and the two of parallelism.
func ProveUpgrade(ctx context.Context, options Options, how DeployOptions, names ...string) (*Result, error) {
	planning := DeployOptions{BackendConfig: how.BackendConfig, Parallelism: how.Parallelism, EngineParallelism: how.EngineParallelism}
	var proof *upgraded.Proof
	prover := func(ctx context.Context, c *synthesis.Candidates) (limits resolve.Limits, _ *upgraded.Proof, err error) {
		limits, proof, err = prove.By(planning.job(options))(ctx, c)
		return limits, proof, err
	}
	result, err := within(ctx, options, func(all []*checkout.Checkout) (*Result, error) {
		upgrading := synthesis.Upgrading{Names: names, Summary: options.Summary, Prover: prover}
		return resultOf(synthesis.Upgrade(ctx, all, options.internal(), upgrading))
	})
	if err != nil {
		return nil, err
	}
	result.Proof = proofOf(proof)
	return result, nil
}

func proofOf(p *upgraded.Proof) *Proof {
	proof := &Proof{Stacks: []ProvedStack{}, Plans: p.Plans, Held: []HeldRelease{}, SchemaUpgrades: []SchemaUpgrade{}}
	for _, s := range p.Stacks {
		proof.Stacks = append(proof.Stacks, ProvedStack{Environment: s.Environment, Name: s.Name, Deployed: s.IsDeployed})
	}
	for _, h := range p.Held {
		held := HeldRelease{Kind: h.Kind, Source: h.Source, First: h.First, Newest: h.Newest, With: h.With}
		for _, d := range h.Differences {
			held.Changes = append(held.Changes, PlanDifference(d))
		}
		proof.Held = append(proof.Held, held)
	}
	for _, u := range p.Upgrades {
		proof.SchemaUpgrades = append(proof.SchemaUpgrades, SchemaUpgrade{
			Environment: u.Environment,
			Stack:       u.Name,
			Source:      u.Source,
			Version:     u.Version,
			Type:        u.Type,
			From:        u.From,
			To:          u.To,
		})
	}
	return proof
}
