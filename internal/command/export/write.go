package export

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/compare"
	"github.com/tfsynth/tfsynth/internal/lang/config"
)

const header = "# Exported by tfsynth. Change the app, not this file.\n"

// The files, besides protocol.NativeVersionsFile.
const (
	mainFile      = "main.tf"
	variablesFile = "variables.tf"
	outputsFile   = "outputs.tf"
	providersFile = "providers.tf"
)

// Write returns the text of each file, once it has read that back and found the same meaning.
// Without a versions file, required_version stands beside the backend.
func Write(blocks []*config.Block, reader *config.Reader, hasVersionsFile bool) (map[string][]byte, error) {
	var pieces []*piece
	var placed []*config.Block
	inFiles := distribute(blocks, hasVersionsFile)
	for _, name := range slices.Sorted(maps.Keys(inFiles)) {
		placed = append(placed, inFiles[name]...)
		for some := range slices.Chunk(inFiles[name], blocksInPiece) {
			pieces = append(pieces, &piece{file: name, blocks: some})
		}
	}
	// A goroutine for each piece would spend much of its time growing a stack for the parser.
	var workers sync.WaitGroup
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(pieces)); i = next.Add(1) - 1 {
				pieces[i].write(reader)
			}
		})
	}
	errs := []error{sameMeaning(blocks, placed)}
	workers.Wait()
	files := map[string][]byte{mainFile: []byte(header)}
	for _, p := range pieces {
		if files[p.file] == nil {
			files[p.file] = []byte(header)
		}
		files[p.file] = append(files[p.file], p.text...)
		errs = append(errs, p.err)
	}
	return files, errors.Join(errs...)
}

// A piece is a few whole blocks. Pieces are worked on side by side, and keep the parser's memory small.
type piece struct {
	file   string
	blocks []*config.Block
	text   []byte
	err    error
}

const blocksInPiece = 8

func (p *piece) write(reader *config.Reader) {
	p.text = formatted(p.blocks...)
	if read, err := reader.File(p.file, p.text); err != nil {
		p.err = unreadable(p.blocks, reader)
	} else {
		p.err = sameMeaning(p.blocks, read)
	}
}

func sameMeaning(original, copied []*config.Block) error {
	var errs []error
	for _, d := range compare.Configurations(original, copied).Differences {
		errs = append(errs, cannotWrite(d.Position, d.Place, "it "+d.Message))
	}
	return errors.Join(errs...)
}

// unreadable finds the block whose text does not parse.
func unreadable(blocks []*config.Block, reader *config.Reader) error {
	for _, b := range blocks {
		if _, err := reader.File(mainFile, formatted(b)); err != nil {
			return cannotWrite(b.Position, b.Address(), diag.Flatten(err)[0].Message)
		}
	}
	return cannotWrite(blocks[0].Position, blocks[0].Address(), "what follows it does not parse")
}

func cannotWrite(at config.Position, place, reason string) error {
	return diag.Errorf(at.String(), "%s cannot be written as HCL with the same meaning: %s; nothing was written", place, reason).
		WithFix("run `tfsynth validate`; if that passes, this is a fault of tfsynth's, so please report it")
}

func distribute(blocks []*config.Block, hasVersionsFile bool) map[string][]*config.Block {
	versions, rest := &config.Block{Type: grammar.Terraform}, &config.Block{Type: grammar.Terraform}
	if !hasVersionsFile {
		versions = rest
	}
	for _, settings := range config.OfType(blocks, grammar.Terraform) {
		versions.Arguments = append(versions.Arguments, settings.Arguments...)
		for _, nested := range settings.Blocks {
			if nested.Type != grammar.RequiredProviders {
				rest.Blocks = append(rest.Blocks, nested)
			} else if len(nested.Arguments) > 0 {
				versions.Blocks = append(versions.Blocks, nested)
			}
		}
	}
	unlessEmpty := func(b *config.Block) []*config.Block {
		if len(b.Arguments)+len(b.Blocks) == 0 {
			return nil
		}
		return []*config.Block{b}
	}
	files := map[string][]*config.Block{
		mainFile:      fromTheTop(blocks),
		variablesFile: config.OfType(blocks, grammar.Variable),
		outputsFile:   config.OfType(blocks, grammar.Output),
		providersFile: append(unlessEmpty(rest), byKind(blocks, grammar.Language, grammar.Provider)...),
	}
	if hasVersionsFile {
		files[protocol.NativeVersionsFile] = unlessEmpty(versions)
	}
	return files
}
