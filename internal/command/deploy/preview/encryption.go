package preview

import (
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
)

const unencryptedSource = "      remote_state_data_source %q { method = method.unencrypted.tfsynth }\n"

const unencrypted = `terraform {
  encryption {
    method "unencrypted" "tfsynth" {}
    remote_state_data_sources {
%s    }
  }
}
`

// unencryptedReads lets OpenTofu read the empty state in a stack that expects those which it reads to be encrypted.
func unencryptedReads(s *target.Stack, reads []Read, env environ.Vars) []byte {
	const setting = "remote_state_data_sources"
	if !summary.Mention(s.Config.Files, setting) && !strings.Contains(env.Get("TF_ENCRYPTION"), setting) {
		return nil
	}
	var sources string
	for _, module := range append(s.Data.Modules(s.Folder), engine.Module{Dir: s.Folder}) {
		for _, r := range readsIn(reads, module.Dir) {
			name := strings.ReplaceAll("."+module.Address+"."+r.Name, ".module.", ".")
			if r.IsFirst {
				sources += fmt.Sprintf(unencryptedSource, strings.TrimLeft(name, "."))
			}
		}
	}
	return fmt.Appendf(nil, unencrypted, sources)
}
