package testenv

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

// OtherPlatform is the one for which a registry's providers have a stand-in package.
const OtherPlatform = "plan9_arm"

// signer is made once, since an RSA key takes a while.
var signer = sync.OnceValues(func() (*openpgp.Entity, error) { return openpgp.NewEntity("Loopback", "", "test@example.test", nil) })

func packageName(providerType, version, suffix string) string {
	return "terraform-provider-" + providerType + "_" + version + "_" + suffix
}

// PublishProvider adds a real release from the toolchain. Without here, it has a package for OtherPlatform alone.
// A version of the form NEW=REAL has that release appear under another number.
func (r *Registry) PublishProvider(providerType, version string, here bool) error {
	version, actual, _ := strings.Cut(version, "=")
	packages := map[string]fs.FS{OtherPlatform: fstest.MapFS{"terraform-provider-" + providerType: {Data: []byte("stand-in"), Mode: 0o755}}}
	dir := Tool("mirror", addr.TerraformHost, "hashicorp", providerType, cmp.Or(actual, version), platform)
	if here {
		packages[platform] = os.DirFS(dir)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var sums []byte
	for name, content := range packages {
		if r.files[dir+name] == nil { // which is no name that can be asked for
			var err error
			if r.files[dir+name], err = zipped(content); err != nil {
				return err
			}
		}
		archive := r.files[dir+name]
		file := packageName(providerType, version, name+".zip")
		r.files[file] = archive
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), file)
	}
	key, err := signer()
	if err != nil {
		return err
	}
	var signature bytes.Buffer
	err = openpgp.DetachSign(&signature, key, bytes.NewReader(sums), nil)
	r.files[packageName(providerType, version, "SHA256SUMS")] = sums
	r.files[packageName(providerType, version, "SHA256SUMS.sig")] = signature.Bytes()
	if r.platforms[providerType] == nil {
		r.platforms[providerType] = map[string][]string{}
	}
	r.platforms[providerType][version] = slices.Collect(maps.Keys(packages))
	return err
}

// FailDownloads refuses the packages whose names match a pattern.
func (r *Registry) FailDownloads(pattern string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failing = regexp.MustCompile(pattern)
}

// Downloads counts the packages that were fetched since the last call.
func (r *Registry) Downloads() int { return int(r.downloads.Swap(0)) }

func (r *Registry) versions(w http.ResponseWriter, request *http.Request) {
	var releases []string
	for version, platforms := range r.platforms[request.PathValue("type")] {
		var listed []string
		for _, name := range platforms {
			system, arch, _ := strings.Cut(name, "_")
			listed = append(listed, fmt.Sprintf(`{"os": %q, "arch": %q}`, system, arch))
		}
		const release = `{"version": %q, "protocols": ["5.0"], "platforms": [%s]}`
		releases = append(releases, fmt.Sprintf(release, version, strings.Join(listed, ",")))
	}
	if releases == nil {
		http.NotFound(w, request)
		return
	}
	fmt.Fprintf(w, `{"versions": [%s]}`, strings.Join(releases, ","))
}

func (r *Registry) describe(w http.ResponseWriter, request *http.Request) {
	providerType := request.PathValue("type")
	version := request.PathValue("version")
	system := request.PathValue("os")
	arch := request.PathValue("arch")
	file := packageName(providerType, version, system+"_"+arch+".zip")
	sums := packageName(providerType, version, "SHA256SUMS")
	key, err := signer()
	if r.files[file] == nil || err != nil {
		http.NotFound(w, request)
		return
	}
	var public strings.Builder
	armored, _ := armor.Encode(&public, openpgp.PublicKeyType, nil) // memory takes every write
	_ = key.Serialize(armored)
	_ = armored.Close()
	fmt.Fprintf(w, `{"protocols": ["5.0"], "os": %q, "arch": %q, "filename": %q, "shasum": "%x", "download_url": "/files/%[3]s",
		"shasums_url": "/files/%[5]s", "shasums_signature_url": "/files/%[5]s.sig",
		"signing_keys": {"gpg_public_keys": [{"key_id": %q, "ascii_armor": %q}]}}`,
		system, arch, file, sha256.Sum256(r.files[file]), sums, key.PrimaryKey.KeyIdString(), public.String())
}

func (r *Registry) file(w http.ResponseWriter, request *http.Request) {
	name := request.PathValue("name")
	if strings.HasSuffix(name, ".zip") && r.failing != nil && r.failing.MatchString(name) {
		http.Error(w, "as told", http.StatusForbidden)
		return
	}
	if strings.HasSuffix(name, ".zip") && request.Method == http.MethodGet {
		r.downloads.Add(1)
	}
	_, _ = w.Write(r.files[name])
}
