// Package secret says what counts as a secret, and hides it in whatever is shown or stored.
package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// Mask stands where a secret was.
const Mask = "***"

const names = `passw(?:or)?d|passphrase|secret|sensitive|token|credential|conn(?:ection)?_?str|auth(?:orization)?\b|` +
	`(?:api|access|account|private|encryption|customer|client|shared|master)[_-]?key`

var (
	secretName = regexp.MustCompile(`(?i)` + names)
	// credentialParameter only ever lets a caller in. A parameter such as key or id may also say what is asked for.
	credentialParameter = regexp.MustCompile(`(?i)(` + names + `|^pwd|^jwt|sig|signature)$|^x-(amz|goog)-`)
	doubtfulParameter   = regexp.MustCompile(`(?i)(key|id|code)$`)

	// A password as people type it may hold an @ or a /, unescaped. Digits before a / are a port.
	userInfo  = regexp.MustCompile(`://(?:[^/\s"]*|[^/\s":@]*:(?:\d*[^\d/\s"][^\s"]*))@`)
	parameter = regexp.MustCompile(`([?&])([\w.-]+)=[^&\s"]+`)
	// assignment is NAME = VALUE, or "NAME": VALUE, in HCL, JSON, a shell script or a connection string.
	assignment = regexp.MustCompile(`(?i)((?:` + names + `)[\w.-]*(?:\\?["']?[ \t]*=|\\?["'][ \t]*:)[ \t]*)` +
		`("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^\s&;,"']+)`)
)

// Named reports whether a key or a setting is called like a secret.
func Named(name string) bool { return secretName.MatchString(name) }

// mayBeCredential also holds for the parameters that some servers use for a credential, and others for a name.
func mayBeCredential(parameter string) bool {
	return credentialParameter.MatchString(parameter) || Named(parameter) || doubtfulParameter.MatchString(parameter)
}

// InURLs hides the credentials that the URLs in text may carry.
func InURLs(text string) string {
	text = userInfo.ReplaceAllString(text, "://"+Mask+"@")
	return parameter.ReplaceAllStringFunc(text, func(pair string) string {
		if name, _, _ := strings.Cut(pair, "="); mayBeCredential(name[1:]) {
			return name + "=" + Mask
		}
		return pair
	})
}

// InText is InURLs for text that may quote configuration, as the engine's messages do.
func InText(text string) string {
	return assignment.ReplaceAllStringFunc(InURLs(text), func(found string) string {
		parts := assignment.FindStringSubmatch(found)
		if parts[2] == "true" || parts[2] == "false" { // as in the engine's advice to mark an output
			return found
		}
		return parts[1] + Mask
	})
}

// stems are what every line has in which InText or isIn finds anything. Looking for those first is many times faster.
var stems = strings.Fields("pass secret sensitive token credential conn auth key bearer :// ? &")

var valueLine = regexp.MustCompile(`^\W*value\b`)

// InLines is InText for a whole file. It also hides each line that gives a secret otherwise, as YAML and lists of names and values do.
func InLines(text string) string {
	var hidden strings.Builder
	followsName := false
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		mayHoldOne := slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(lower, stem) })
		namesOne := mayHoldOne && listed.MatchString(line)
		switch {
		case namesOne || followsName && valueLine.MatchString(lower) || mayHoldOne && isIn(line) && !assignment.MatchString(line):
			hidden.WriteString(Mask + "\n")
		case mayHoldOne:
			hidden.WriteString(InText(line))
		default:
			hidden.WriteString(line)
		}
		followsName = namesOne
	}
	return hidden.String()
}

// InDiagnostic is InURLs for each part of a diagnostic.
func InDiagnostic(d diag.Diagnostic) diag.Diagnostic {
	d.Where = InURLs(d.Where)
	d.Message = InURLs(d.Message)
	d.Detail = InURLs(d.Detail)
	d.Fix = InURLs(d.Fix)
	return d
}

// InArgument hides what follows the first = of a command-line argument, whatever its name.
func InArgument(argument string) string {
	if name, _, assigns := strings.Cut(argument, "="); assigns {
		return name + "=" + Mask
	}
	return argument
}
