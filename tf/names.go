package tf

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// These are CDKTF's naming rules. Users' state is keyed by their results, so they can never change.
const (
	longestName  = 255
	longestHuman = 240
)

func escapeID(id string) string { return strings.ReplaceAll(id, "/", "--") }

// logicalID is the Terraform name for the ids of an element and its groups.
func logicalID(ids []string) string {
	ids = slices.DeleteFunc(ids, func(id string) bool { return id == "Default" })
	if len(ids) == 0 {
		return ""
	}
	if name := protocol.NameCharacters(ids[0]); len(ids) == 1 && len(name) <= longestName {
		return name
	}
	var human []string
	previous := ""
	for i, id := range ids {
		if i > 0 && strings.HasSuffix(previous, id) {
			continue
		}
		previous = id
		if id != "Resource" {
			human = append(human, protocol.NameCharacters(id))
		}
	}
	readable := strings.Join(human, "_")
	return readable[:min(len(readable), longestHuman)] + "_" + pathHash(ids)
}

func pathHash(ids []string) string {
	sum := md5.Sum([]byte(strings.Join(ids, "/")))
	return fmt.Sprintf("%X", sum[:4])
}
