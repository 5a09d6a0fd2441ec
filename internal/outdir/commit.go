package outdir

import (
	"bytes"
	"context"

	"github.com/tfsynth/tfsynth/internal/owned"
)

const tempDir = privateDir + "/tmp"

// Commit carries the plan out. BeforeRenames is the point of no return, as in owned.Commit.
func (p *Plan) Commit(ctx context.Context, beforeRenames func() error) error {
	if err := p.planner.write(ctx, beforeRenames); err != nil {
		return err
	}
	for _, note := range p.planner.notes {
		p.planner.dir.log.Report(note)
	}
	for _, s := range p.planner.request.Stacks {
		if err := p.planner.dir.sheltering(s.Name).carryOut(s.Shelter); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) write(ctx context.Context, beforeRenames func() error) error {
	final, err := p.next.encode()
	if err != nil {
		return err
	}
	if len(p.Changes) == 0 && (bytes.Equal(final, p.dir.ledgerData) || p.dir.ledger.onlyRespelt(p.next)) {
		return beforeRenames()
	}
	during, err := p.dir.ledger.during(p.next).encode()
	if err != nil {
		return err
	}
	first := []owned.Change{p.Bookkeeping(privateDir+"/.gitignore", []byte("*\n")), p.Bookkeeping(ledgerFile, during)}
	return owned.Commit(ctx, first, beforeRenames, append(p.Changes, p.Bookkeeping(ledgerFile, final)))
}
