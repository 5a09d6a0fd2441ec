// Package textfile reads files as people really save them, and names the cause when it cannot.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// Limits on input, far above real use. docs/reference.md states them.
const (
	MaxSettings = 32 << 20  // project file, override file, locks
	MaxStack    = 512 << 20 // one Terraform file
	MaxDepth    = 200
)

// Read returns a file's bytes, refusing one larger than limit. Name is how messages call the file.
// A missing file gives an error that matches fs.ErrNotExist.
func Read(path, name string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, diag.Errorf(name, "is not a regular file")
	case info.Size() > limit:
		return nil, diag.Errorf(name, "is %d MiB; the limit is %d MiB", info.Size()>>20, limit>>20).
			WithFix("check that this is the right file, or split it")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(f, limit)); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return buffer.Bytes(), nil
}

// ReadStream is Read for a file that the user named, which may be a pipe such as <(sops -d FILE).
func ReadStream(path, name string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return Read(path, name, limit)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, diag.Errorf(name, "is longer than the limit of %d MiB", limit>>20)
	}
	return data, err
}

// Decode returns data as UTF-8 without a byte order mark.
func Decode(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return nil, diag.Errorf(diag.At(name, 1+bytes.Count(text, []byte("\n"))), "is not valid UTF-8").
			WithFix("save it as UTF-8, or as UTF-16 with a byte order mark")
	}
	return text, nil
}

// explain returns the cause of a syntax error where the parser's own message would mislead, and otherwise nil.
func explain(name string, text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) {
			return diag.Errorf(diag.At(name, number), "holds merge-conflict markers").
				WithFix("finish the merge: keep one side and delete the marker lines")
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return diag.Errorf(name, "holds NUL bytes: it is binary, UTF-32, or UTF-16 without a byte order mark").WithFix("save it as UTF-8")
	}
	return CheckLineEnds(name, text)
}

// CheckLineEnds refuses carriage returns alone. They end no comment, so a first comment would make the whole file read as empty.
func CheckLineEnds(name string, text []byte) error {
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
		return diag.Errorf(name, "ends its lines with carriage returns alone").WithFix("save it with LF or CRLF line ends")
	}
	return nil
}

// EncodeLike gives text the byte order mark and encoding that original was saved with.
func EncodeLike(original, text []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(original, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	case bytes.HasPrefix(original, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	case bytes.HasPrefix(original, []byte{0xef, 0xbb, 0xbf}):
		return unicode.UTF8BOM.NewEncoder().Bytes(text)
	}
	return text, nil
}
