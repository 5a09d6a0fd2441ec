package outdir

import (
	"bytes"
	"context"

	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

const tempDir = privateDir + "/tmp"

// Commit carries the plan out. BeforeRenames is the point of no return, as in owned.Commit.
func (p *Plan) Commit(ctx context.Context, beforeRenames func() error) error {
	if err := p.write(ctx, beforeRenames); err != nil {
		return err
	}
	for _, note := range p.notes {
		p.dir.log.Report(note)
	}
	for _, s := range p.request.Stacks {
		if err := (sheltering{p.dir, s.Name}).carryOut(s.Shelter); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) write(ctx context.Context, beforeRenames func() error) error {
	final := p.next.encode()
	if len(p.Changes) == 0 && (bytes.Equal(final, p.dir.ledgerData) || p.dir.ledger.onlyRespelt(p.next)) {
		return beforeRenames()
	}
	during := p.dir.ledger.during(p.next).encode()
	first := []owned.Change{p.Bookkeeping(privateDir+"/.gitignore", []byte("*\n")), p.Bookkeeping(ledgerFile, during)}
	return owned.Commit(ctx, first, beforeRenames, append(p.Changes, p.Bookkeeping(ledgerFile, final)))
}
