// Command pack makes a release's files of its binaries: for each platform an archive, an npm package and a wheel, and npm's launcher.
// scripts/dist.sh runs it in the repository's root, with a folder that has OS_ARCH/ for each platform that it has built.
//
//	pack BUILT OUT
package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/release"
)

const (
	summary = "Synthesizes Terraform JSON from CDKTF apps, pinned the way you choose"
	licence = "Apache-2.0"
)

// platform has each name of one.
type platform struct {
	golang           string
	nodeOS, nodeArch string
	// wheel is a list of tags. The binary needs no C library, and Go supports macOS from 12.
	wheel string
}

var platforms = []platform{
	{"linux_amd64", "linux", "x64", "manylinux_2_17_x86_64.manylinux2014_x86_64.musllinux_1_1_x86_64"},
	{"linux_arm64", "linux", "arm64", "manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64"},
	{"darwin_amd64", "darwin", "x64", "macosx_12_0_x86_64"},
	{"darwin_arm64", "darwin", "arm64", "macosx_12_0_arm64"},
	{"windows_amd64", "win32", "x64", "win_amd64"},
	{"windows_arm64", "win32", "arm64", "win_arm64"},
}

func (p platform) isWindows() bool { return p.nodeOS == "win32" }

// build is what every package of a platform holds.
type build struct {
	platform
	binary   file
	licences []file
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: pack BUILT OUT")
	}
	built, out := os.Args[1], os.Args[2]
	digests := map[string][sha256.Size]byte{}
	save := func(f file) {
		check(os.WriteFile(filepath.Join(out, f.name), f.data, 0o666))
		digests[f.name] = sha256.Sum256(f.data)
	}
	save(npmLauncher())
	for _, name := range fsutil.Subfolders(built) {
		b := readBuild(built, name)
		save(archive(b))
		save(npmPackage(b))
		save(wheel(b))
	}
	var checksums []byte
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		checksums = fmt.Appendf(checksums, "%x  %s\n", digests[name], name)
	}
	save(file{name: "checksums.txt", data: checksums})
}

func readBuild(built, name string) build {
	i := slices.IndexFunc(platforms, func(p platform) bool { return p.golang == name })
	if i < 0 {
		log.Fatalf("there are no packages for %s: add it to the platforms in scripts/pack", name)
	}
	dir := filepath.Join(built, name)
	b := build{platform: platforms[i], licences: []file{read(".", "LICENSE"), read(dir, "NOTICES.txt")}}
	program := "tfsynth"
	if b.isWindows() {
		program += ".exe"
	}
	b.binary = read(dir, program)
	b.binary.isProgram = true
	return b
}

// archive is for whoever has neither npm nor pip. It comes with the manual.
func archive(b build) file {
	files := append([]file{b.binary, read(".", "README.md"), read(".", "CHANGELOG.md")}, b.licences...)
	check(fs.WalkDir(os.DirFS("."), "docs", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, read(".", name))
		}
		return err
	}))
	name := "tfsynth_" + release.Version + "_" + b.golang
	if b.isWindows() {
		return file{name: name + ".zip", data: zipped(below(name, files...))}
	}
	return file{name: name + ".tar.gz", data: tarred(below(name, files...))}
}

func read(dir, name string) file {
	data, err := os.ReadFile(filepath.Join(dir, name))
	check(err)
	return file{name: name, data: data}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
