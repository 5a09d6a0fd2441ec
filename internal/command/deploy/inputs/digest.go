package inputs

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Whoever has a plain digest, and all that went into it but one password, can try passwords until one fits.
// So that digest leaves secrets out, and a second one takes them in under a key that is in no list.

// KeyVariable gives that key, where lists are compared across machines.
const KeyVariable = "TFSYNTH_DIGEST_KEY"

// Digests change with a stack's inputs, and with where its state is.
type Digests struct {
	Digest string `json:"digest,omitempty"`
	// Secrets is set only for a stack that has any.
	Secrets string `json:"secretsDigest,omitempty"`
}

// assetHash is a plain digest too, in the name of a folder.
var assetHash = regexp.MustCompile(`\b[0-9A-F]{32}\b`)

// Digests returns those of some inputs.
func (r *Reader) Digests(in Inputs) Digests {
	common := fmt.Sprintln(in.stack.Location(), in.stack.Workspace, in.stack.IsModule, in.Providers, in.stack.Hashes())
	values, publicValues := r.variableTexts(in)
	whole := []string{common, values}
	public := []string{common, publicValues}
	hasSecrets := values != publicValues
	for _, name := range slices.Sorted(maps.Keys(in.Files)) {
		file := in.Files[name]
		read, _ := r.publicTexts.LoadOrStore(file.path, sync.OnceValues(func() (string, bool) { return r.publicText(file) }))
		text, hidesAny := read.(func() (string, bool))()
		hasSecrets = hasSecrets || hidesAny
		whole = append(whole, name, file.Digest)
		public = append(public, name, text)
	}
	if !hasSecrets {
		return Digests{Digest: fsutil.Key(whole...)}
	}
	sum := hmac.New(sha256.New, r.key())
	sum.Write([]byte(fsutil.Key(whole...)))
	digest := fsutil.Key(assetHash.ReplaceAllString(strings.Join(public, "\x00"), ""))
	return Digests{Digest: digest, Secrets: hex.EncodeToString(sum.Sum(nil))[:len(digest)]}
}

// variableTexts leaves out the ephemeral ones.
func (r *Reader) variableTexts(in Inputs) (whole, public string) {
	values := in.Variables.Clone()
	for _, name := range values.Keys() {
		if in.IsEphemeral(name) {
			values.Delete(name)
		}
	}
	all := jsondoc.NewArray(values, in.Env.Clone())
	whole = r.portable(all.Canonical())
	for _, name := range values.Keys() {
		if in.stack.Config.Variables[name].Sensitive {
			values.Set(name, jsondoc.NewString(secret.Mask))
		}
	}
	secret.InDocuments(all)
	return whole, r.portable(all.Canonical())
}

// largestText is the size above which a file that is no configuration is not looked through for secrets.
const largestText = 64 << 10

var (
	sensitiveVariable = regexp.MustCompile(`(?m)^\s*(sensitive|ephemeral)\s*=\s*true`)
	defaultText       = regexp.MustCompile(`\bdefault\s*=\s*".+"`)
	secretFile        = regexp.MustCompile(`^\.env|\.(env|key|pem|tfvars|tfvars\.json)$`)
)

// publicText stands for a file without its secrets.
func (r *Reader) publicText(file File) (text string, hidesAny bool) {
	name := filepath.Base(file.path)
	isConfiguration := summary.IsConfiguration(name)
	if doc := configurationJSON(file.path); doc != nil {
		secret.InArguments(doc)
		text = r.portable(doc.Compact())
		return text, fsutil.Key(text) != file.Digest
	}
	if !isConfiguration && (secret.Named(name) || secretFile.MatchString(name)) {
		return "", true
	}
	if info, err := os.Stat(file.path); err != nil || !isConfiguration && info.Size() > largestText {
		return file.Digest, false
	}
	data, _ := os.ReadFile(file.path) // it has just been read
	whole := r.portable(fsutil.UnixLines(data))
	text = secret.InLines(whole)
	if isConfiguration && sensitiveVariable.MatchString(whole) {
		text = defaultText.ReplaceAllString(text, secret.Mask)
	}
	if text == whole {
		return file.Digest, false
	}
	return fsutil.Key(text), true
}

// loadKey returns the one that is given, or else the user's own. That is not in the cache, which pipelines share with pull requests.
func loadKey(given string) []byte {
	if given != "" {
		return []byte(given)
	}
	key := []byte(rand.Text())
	dir, err := os.UserConfigDir()
	if err != nil {
		return key
	}
	path := filepath.Join(dir, "tfsynth", "digest-key")
	if stored, _ := os.ReadFile(path); len(stored) > 0 {
		return stored
	}
	_ = fsutil.Replace(path, key, 0o600, false) // without it, stacks with secrets only count as changed
	return key
}
