package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/release"
)

// wheel has the binary among its scripts, which pip puts on PATH as they are. So there is no launcher.
func wheel(b build) file {
	stem := "tfsynth-" + release.Version
	info := stem + ".dist-info"
	const fields = "Metadata-Version: 2.1\nName: tfsynth\nVersion: %s\nSummary: %s\nLicense: %s\n"
	metadata := fmt.Appendf(nil, fields, release.Version, summary, licence)
	format := []byte("Wheel-Version: 1.0\nGenerator: tfsynth\nRoot-Is-Purelib: false\n")
	for tag := range strings.SplitSeq(b.wheel, ".") {
		format = fmt.Appendf(format, "Tag: py3-none-%s\n", tag)
	}
	files := slices.Concat(
		below(stem+".data/scripts", b.binary),
		below(info, b.licences...),
		below(info, file{name: "METADATA", data: metadata}, file{name: "WHEEL", data: format}),
	)
	record := file{name: info + "/RECORD"}
	for _, f := range files {
		digest := sha256.Sum256(f.data)
		record.data = fmt.Appendf(record.data, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(digest[:]), len(f.data))
	}
	record.data = fmt.Appendf(record.data, "%s,,\n", record.name)
	return file{name: stem + "-py3-none-" + b.wheel + ".whl", data: zipped(append(files, record))}
}
