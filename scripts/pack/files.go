package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"time"
)

type file struct {
	name      string
	data      []byte
	isProgram bool
}

func (f file) mode() fs.FileMode {
	if f.isProgram {
		return 0o755
	}
	return 0o644
}

// modified is fixed, so that the same source gives the same packages, and the hashes in users' lock files hold.
var modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func below(folder string, files ...file) (moved []file) {
	for _, f := range files {
		f.name = folder + "/" + f.name
		moved = append(moved, f)
	}
	return moved
}

func tarred(files []file) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	for _, f := range files {
		check(w.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode()), Size: int64(len(f.data)), ModTime: modified}))
		_, err := w.Write(f.data)
		check(err)
	}
	check(w.Close())
	check(compressed.Close())
	return packed.Bytes()
}

func zipped(files []file) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode())
		body, err := w.CreateHeader(header)
		check(err)
		_, err = body.Write(f.data)
		check(err)
	}
	check(w.Close())
	return packed.Bytes()
}
