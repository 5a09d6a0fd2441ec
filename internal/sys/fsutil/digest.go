package fsutil

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
)

// Digest is the hex SHA-256 of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// UnixLines turns CRLF into LF, for comparing content whose line ends git may change on checkout.
func UnixLines(data []byte) []byte {
	if !bytes.Contains(data, []byte("\r\n")) {
		return data // spares a copy
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// Key is a short digest of some texts. Stored records and the names of copied modules hold it, so it must never change.
func Key(parts ...string) string { return Digest([]byte(strings.Join(parts, "\x00")))[:32] }

// DigestFile is the Digest of a file's UnixLines, in little memory.
func DigestFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	sum := sha256.New()
	held := 0
	for {
		n, err := io.ReadFull(f, buffer[held:])
		chunk := buffer[:held+n]
		if err != nil {
			sum.Write(UnixLines(chunk))
			return hex.EncodeToString(sum.Sum(nil)), unlessEnd(err)
		}
		// A carriage return at the end waits for the byte after it.
		chunk, cut := bytes.CutSuffix(chunk, []byte("\r"))
		sum.Write(UnixLines(chunk))
		held = 0
		if cut {
			buffer[0] = '\r'
			held = 1
		}
	}
}

// SameContent reports whether two files can be read, and hold the same bytes.
func SameContent(a, b string) bool {
	fileA, err := os.Open(a)
	if err != nil {
		return false
	}
	defer fileA.Close()
	fileB, err := os.Open(b)
	if err != nil {
		return false
	}
	defer fileB.Close()
	chunkA := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(chunkA)
	chunkB := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(chunkB)
	for {
		n, errA := io.ReadFull(fileA, chunkA[:])
		m, errB := io.ReadFull(fileB, chunkB[:])
		if !bytes.Equal(chunkA[:n], chunkB[:m]) || unlessEnd(errA) != nil || unlessEnd(errB) != nil {
			return false
		}
		if errA != nil {
			return true
		}
	}
}

const bufferSize = 128 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

func unlessEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// IsUntouched reports whether two looks at a path saw one file, which nothing wrote to in between. before is nil if there was none.
func IsUntouched(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}
