package cdktf

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The names here are an interface: they are the ones that CDKTF's bindings have, and that apps import.

var (
	lowerThenUpper  = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	digitThenUpper  = regexp.MustCompile(`(\d)(\p{Lu})`)
	acronymThenWord = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})`)
	identifier      = regexp.MustCompile(`^[\p{L}_$][\p{L}\d_$]*$`)
)

// splitAtCapitals puts an underscore between the words of a name that has capitals.
func splitAtCapitals(name string) string {
	if name == strings.ToLower(name) {
		return name
	}
	return acronymThenWord.ReplaceAllString(lowerThenUpper.ReplaceAllString(name, "${1}_$2"), "${1}_$2")
}

func snake(name string) string {
	if name == strings.ToLower(name) {
		return name
	}
	return strings.ToLower(digitThenUpper.ReplaceAllString(splitAtCapitals(name), "${1}_$2"))
}

// camel starts a word after each separator, and after each digit: k8s_version is k8SVersion.
func camel(name string) string {
	var b strings.Builder
	startsWord := false
	for _, c := range strings.ToLower(splitAtCapitals(strings.TrimSpace(name))) {
		switch {
		case strings.ContainsRune("_.- ", c):
			startsWord = b.Len() > 0
			continue
		case startsWord:
			c = unicode.ToUpper(c)
		}
		b.WriteRune(c)
		startsWord = unicode.IsDigit(c)
	}
	return cmp.Or(b.String(), "_")
}

// capitalised returns a name with its first letter in upper case.
func capitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

// IsIdentifier reports whether a name is made of letters, digits, _ and $, and starts with no digit.
func IsIdentifier(name string) bool { return identifier.MatchString(name) }

func uncapitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(first)) + name[size:]
}

func pascal(name string) string { return asIdentifier(capitalised(camel(name))) }

// asIdentifier changes only a name that CDKTF's bindings would not compile with.
func asIdentifier(name string) string {
	if IsIdentifier(name) {
		return name
	}
	return "_" + strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return '_'
	}, name)
}

var (
	reservedTypes = strings.Fields(`string object function implements interface let package private protected public static yield await
		license version provider`)
	suffixedMembers = strings.Fields("self build node system software tfResourceType importFrom moveTo")
)

// The members of the base classes, with which CDKTF's bindings would not compile, or not work.
var (
	ofObjects = strings.Fields(`constructor toString resolve creationStack internalValue computeFqn
		terraformResource terraformAttribute interpolationForAttribute`)
	ofElements = strings.Fields(`constructor toString cdktfStack friendlyUniqueId rawOverrides addOverride overrideLogicalId
		toTerraform toMetadata terraformResourceType`)
	ofResources = slices.Concat(ofElements, strings.Fields(`connection count dependsOn forEach lifecycle provider provisioners
		interpolationForAttribute`))
	ofModules = slices.Concat(ofElements, strings.Fields(`source version providers dependsOn forEach addProvider
		skipAssetCreationFromLocalModules`))
)

// What else a module's class inherits. An input may have such a name in the config, but its accessor must not hide the member.
var (
	ofAnyObject     = strings.Fields("valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString")
	hiddenByModules = slices.Concat(ofAnyObject, strings.Fields(`fqn with onSynth synthesizeAttributes synthesizeHclAttributes
		toHclTerraform interpolationForOutput validateIfProvidersHaveUniqueKeys resetOverrideLogicalId constructNodeMetadata
		registerProviderFeatureUsage`))
)

// memberName is an attribute's name in a class that inherits some.
func memberName(key string, inherited []string) string {
	name := camel(key)
	rest, isGetter := strings.CutPrefix(name, "get")
	switch {
	case isGetter && rest != "" && unicode.IsLetter(rune(rest[0])):
		return "fetch" + rest
	case name == "equals":
		return "equalTo"
	case slices.Contains(suffixedMembers, name) || slices.Contains(inherited, name):
		return name + "Attribute"
	}
	return name
}
