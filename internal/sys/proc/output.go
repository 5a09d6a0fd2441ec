package proc

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// output copies a child's streams. exec.Cmd would do that too, but cannot tell the child's end from its output's.
type output struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
	drained          chan struct{}
	writing          atomic.Int32
}

func pipeOutput(cmd *exec.Cmd, patience Patience) (*output, error) {
	out := &output{drained: make(chan struct{})}
	pipes := map[io.Writer]*os.File{}
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		to := *stream
		if _, isFile := to.(*os.File); isFile || to == nil {
			continue
		}
		if pipes[to] == nil {
			reader, writer, err := os.Pipe()
			if err != nil {
				out.started()
				out.close()
				return nil, err
			}
			if patience == Unlimited {
				writer = relayed(writer)
			}
			pipes[to] = writer
			out.readers = append(out.readers, reader)
			out.writers = append(out.writers, writer)
			out.copying.Go(func() { out.copy(to, reader) })
		}
		*stream = pipes[to]
	}
	return out, nil
}

func (out *output) copy(to io.Writer, from io.Reader) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		out.writing.Add(1)
		_, _ = to.Write(buffer[:n]) // a reader of ours that went away must not stall the child
		out.writing.Add(-1)
	}
}

// started closes our copies of the child's ends.
func (out *output) started() {
	for _, writer := range out.writers {
		_ = writer.Close()
	}
	go func() {
		out.copying.Wait()
		close(out.drained)
	}()
}

// finish waits for a slow reader of ours, such as a pager, but not for a daemon that the child left holding its output.
func (out *output) finish() {
	for {
		if await(out.drained, time.After(moment)) || out.writing.Load() == 0 {
			return
		}
	}
}

func (out *output) close() {
	for _, reader := range out.readers {
		_ = reader.Close()
	}
	<-out.drained
}
