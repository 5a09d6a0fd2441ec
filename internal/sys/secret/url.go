package secret

import (
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// PublicURL drops a URL's credentials, so that it can be stored and compared. A parameter that may be one, but may also
// say what is asked for, leaves a digest behind.
func PublicURL(text string) string {
	base, query, _ := strings.Cut(text, "?")
	base = strings.Replace(InURLs(base), "://"+Mask+"@", "://", 1)
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		switch name, value, _ := strings.Cut(pair, "="); {
		case pair == "" || credentialParameter.MatchString(name):
		case mayBeCredential(name):
			kept = append(kept, name+"="+Digest(value))
		default:
			kept = append(kept, pair)
		}
	}
	return strings.TrimSuffix(base+"?"+strings.Join(kept, "&"), "?")
}

// Digest stands for a value that must be compared but not kept.
func Digest(value string) string { return Mask + fsutil.Key(value)[:12] }
