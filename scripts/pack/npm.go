package main

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/release"
)

//go:embed launcher.js
var launcher []byte

type manifest = map[string]any

func (p platform) npmName() string { return "@tfsynth/" + p.nodeOS + "-" + p.nodeArch }

// npmLauncher has no install script. It asks for every platform's package, and npm takes the one that fits.
func npmLauncher() file {
	packages := manifest{}
	for _, p := range platforms {
		packages[p.npmName()] = release.Version
	}
	program := file{name: "launcher.js", data: launcher, isProgram: true}
	fields := manifest{"bin": manifest{"tfsynth": program.name}, "engines": manifest{"node": ">=18"}, "optionalDependencies": packages}
	return tarball("tfsynth", fields, program, read(".", "LICENSE"), read(".", "README.md"))
}

func npmPackage(b build) file {
	// Yarn would otherwise keep the binary in a zip, where it cannot be run.
	fields := manifest{"os": []string{b.nodeOS}, "cpu": []string{b.nodeArch}, "preferUnplugged": true}
	return tarball(b.npmName(), fields, append([]file{b.binary}, b.licences...)...)
}

// tarball is named as `npm pack` would name it.
func tarball(name string, fields manifest, files ...file) file {
	fields["name"] = name
	fields["version"] = release.Version
	fields["description"] = summary
	fields["license"] = licence
	text, err := json.MarshalIndent(fields, "", "  ")
	check(err)
	files = append([]file{{name: "package.json", data: text}}, files...)
	stem := strings.NewReplacer("@", "", "/", "-").Replace(name)
	return file{name: stem + "-" + release.Version + ".tgz", data: tarred(below("package", files...))}
}
