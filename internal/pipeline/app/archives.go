package app

import (
	"archive/zip"
	"errors"
	"io"
	"os"
	"path"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// repackArchives packs CDKTF's archives as the Go library does its own: the same in every clone, and without git's files or states.
func repackArchives(files []stack.File) error {
	for i, file := range files {
		folder := stack.AssetFolder(file.Name)
		if file.Kind != filetree.File || folder == "" || file.Name != folder+"/archive.zip" {
			continue
		}
		if hash, _ := filetree.HashOfBytes(file.Content()); hash == path.Base(folder) {
			continue // it is a file of the user's that has this name
		}
		size, err := repack(file.Source)
		if errors.Is(err, zip.ErrFormat) {
			continue
		}
		if err != nil {
			return err
		}
		files[i].Size = size
	}
	return nil
}

func repack(file string) (size int64, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return 0, err
	}
	packed, err := os.Create(file + protocol.WorkSuffix)
	if err != nil {
		return 0, errors.Join(err, archive.Close())
	}
	err = filetree.Zip(packed, shipped(filetree.Unzip(&archive.Reader)))
	size, _ = packed.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, packed.Close(), archive.Close()); err != nil {
		return 0, err
	}
	return size, fsutil.Rename(packed.Name(), file)
}

// shipped is protocol.NeverInAsset for what an archive holds.
func shipped(contents []filetree.Content) []filetree.Content {
	outputs := map[string]bool{}
	for _, c := range contents {
		if stacks := path.Dir(path.Dir(c.Name)); path.Base(c.Name) == protocol.StackFile && path.Base(stacks) == protocol.StacksFolder {
			outputs[path.Dir(stacks)] = true
		}
	}
	return slices.DeleteFunc(contents, func(c filetree.Content) bool {
		for name := c.Name; name != path.Dir(name); name = path.Dir(name) {
			if outputs[name] || protocol.NeverShipped(name, "") {
				return true
			}
		}
		packed, err := c.Open()
		if err != nil {
			return false // packing it says what is wrong
		}
		defer packed.Close()
		return protocol.StartsAsState(packed)
	})
}
