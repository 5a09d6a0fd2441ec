package refactor

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// unit is a resource with all its instances, or a module call with all that it holds.
type unit struct {
	stack, address string
	// kind is the resource's type, or grammar.Module. Only units of one kind are compared.
	kind string
	// home is the instance of a module that it is in, or "".
	home string
	// words are the parts of its name, which are its groups' ids and its own.
	words []string
	// group is the words before its own id.
	group string
	// values has each value that is known, by its path. An empty one is "".
	values map[string]string
	// identity lists the paths of the values that name the real object, and parts those that stand for an instance.
	identity, parts []string
	// providers has each part's provider configuration.
	providers map[string]string
	// keyless says that it has neither count nor for_each.
	keyless   bool
	instances []instance
	// whole is the unit that this one is a sample of, or nil.
	whole *unit
}

type instance struct {
	address, id, provider string
	// unknown has true where a value is not known yet.
	values, unknown *jsondoc.Node
}

var (
	pathHash = regexp.MustCompile(`_?[0-9A-F]{8}$`)
	naming   = regexp.MustCompile(`^(name|Name|.*_name|name_prefix|prefix|bucket|identifier|filename)$`)
)

func newUnit(stack, text string) *unit {
	a := addr.ResourceAt(text)
	u := &unit{stack: stack, address: text, kind: a.Type(), home: a.Home().String()}
	u.values = map[string]string{}
	u.providers = map[string]string{}
	for _, step := range a {
		name := cmp.Or(pathHash.ReplaceAllString(step.Name, ""), step.Name)
		u.words = append(u.words, strings.Split(name, "_")...)
	}
	u.group = strings.Join(u.words[:max(0, len(u.words)-1)], "_")
	return u
}

// separator stands between a part and the keys of a value in it.
const separator = "\x00"

func partOf(path string) string {
	part, _, _ := strings.Cut(path, separator)
	return part
}

func (u *unit) addInstance(part string, i instance) {
	u.instances = append(u.instances, i)
	u.parts = append(u.parts, part)
	u.values[part] = "there"
	u.providers[part] = i.provider
	for key, value := range i.values.Members() {
		u.addValue(part, key, value, i.unknown.Get(key))
	}
}

// samplesOf returns each unit with only its first instance, under no particular key.
func samplesOf(units []*unit) (samples []*unit) {
	for _, u := range units {
		sample := newUnit(u.stack, u.address)
		sample.whole = u
		sample.addInstance(firstKey, u.instances[0])
		samples = append(samples, sample)
	}
	return samples
}

func (u *unit) instanceAddresses() (addresses []string) {
	for _, i := range u.instances {
		addresses = append(addresses, i.address)
	}
	return addresses
}

// addValue counts false and 0 as empty, since providers store them for what was left out.
func (u *unit) addValue(parent, key string, n, unknown *jsondoc.Node) {
	path := parent + separator + key
	size := len(n.Items) + len(n.Fields)
	if unknown.IsTrue() {
		return
	}
	for i, item := range n.Items {
		u.addValue(path, strconv.Itoa(i), item, unknown.Follow([]string{strconv.Itoa(i)}))
	}
	for name, member := range n.Members() {
		u.addValue(path, name, member, unknown.Get(name))
	}
	for name := range unknown.Members() {
		if n.Get(name) == nil {
			size++
		}
	}
	switch {
	case size > 0:
		u.values[path] = "#" + strconv.Itoa(size)
	case n.Kind == jsondoc.Null || n.Text == "false" || n.Text == "0" || n.Text == "":
		u.values[path] = ""
	default:
		u.values[path] = n.Text
		if n.Kind == jsondoc.String && naming.MatchString(key) {
			u.identity = append(u.identity, path)
		}
	}
}

// fit is how well something new could be something that is gone.
type fit int8

const (
	unlike fit = iota
	edited
	exact
)

// fitOf compares what is known of the new unit with the old one.
func fitOf(old, fresh *unit) fit {
	shared := 0
	for _, part := range fresh.parts {
		if providersDiffer(old.providers[part], fresh.providers[part]) {
			return unlike // an object cannot move to another account or region
		}
		if old.values[part] != "" {
			shared++
		}
	}
	if shared == 0 {
		return unlike
	}
	sameName, otherName := compareIdentity(old, fresh)
	ending := commonEnding(old.words, fresh.words)
	regrouped := ending == min(len(old.words), len(fresh.words))
	if otherName && !sameName && !regrouped {
		return unlike
	}
	mayBeEdited := sameName || ending > 0
	agree := 0
	differ := 0
	for path, value := range fresh.values {
		switch {
		case shared < len(fresh.parts) && old.values[partOf(path)] == "":
		case old.values[path] != value && !mayBeEdited:
			return unlike
		case old.values[path] != value:
			differ++
		case value != "":
			agree++
		}
	}
	switch {
	case differ == 0 && shared == len(old.parts) && shared == len(fresh.parts):
		return exact
	case regrouped:
		return edited
	case 2*shared < min(len(old.parts), len(fresh.parts)):
	case differ == 0 || !otherName && agree-shared > differ || sameName && agree > differ:
		return edited
	}
	return unlike
}

func compareIdentity(old, fresh *unit) (same, other bool) {
	for _, path := range fresh.identity {
		same = same || old.values[path] == fresh.values[path]
		other = other || old.values[path] != fresh.values[path] && old.values[partOf(path)] != ""
	}
	return same, other
}

func commonEnding(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// moveOf has the names of what else has changed, but no value, which may be a secret.
func moveOf(old, fresh *unit) Move {
	m := Move{Stack: old.stack, From: old.address, To: fresh.address}
	switch {
	case old.keyless && !fresh.keyless:
		m.To += firstKey
	case fresh.keyless && !old.keyless:
		m.From += firstKey
	}
	for path, value := range fresh.values {
		if keys := strings.Split(path, separator); len(keys) > 1 && old.values[keys[0]] != "" && old.values[path] != value {
			m.Edited = append(m.Edited, keys[1])
		}
	}
	m.Edited = sorted.Set(m.Edited)
	return m
}
