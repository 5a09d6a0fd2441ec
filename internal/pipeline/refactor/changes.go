package refactor

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// change is an instance of a resource in a plan or a state.
type change struct {
	instance
	// resource is its address without its own key, and module that of the instance of a module that it is in, or "".
	resource, module string
	// after holds its values once the plan is applied.
	after json.RawMessage
}

func newChange(module string, r engine.Resource) change {
	resource := strings.TrimPrefix(module+"."+r.Type+"."+r.Name, ".")
	return change{instance: instance{address: r.Address}, resource: resource, module: module}
}

// modules lists the instances of modules that it is in, from the outermost.
func (c change) modules() []string {
	if c.module == "" {
		return nil
	}
	return addr.ResourceAt(c.module).Modules()
}

// changes are a plan's instances by what happens to them.
type changes struct {
	created []change
	// destroyed are no longer declared, and unkeyed are destroyed only because of a count or a key.
	destroyed, unkeyed []change
	kept               []change
}

func (p Plan) changes(declared map[string]declaration, isCalled func(address string) bool) (all changes) {
	providers := map[string]string{}
	for _, held := range instancesOf(p.State) {
		providers[held.resource] = held.provider
	}
	for _, planned := range p.Resources {
		if !planned.IsManaged() || planned.Deposed != "" {
			continue
		}
		c := newChange(planned.Module, planned.Resource)
		c.provider = cmp.Or(providers[c.resource], providers[resourceOf(planned.Previous)])
		reason := strings.TrimPrefix(planned.Reason, "delete_because_")
		isUndeclared := reason == "" || reason == "no_resource_config" || reason == "no_move_target" ||
			reason == "no_module" && (!isCalled(addr.TopOf(c.address)) || len(declared) > 0 && !declared[addr.ConfigOf(c.address)].exists)
		switch actions := planned.Change.Actions; {
		case actions.Create():
			c.values = jsondoc.FromValid(planned.Change.After)
			c.unknown = jsondoc.FromValid(planned.Change.Unknown)
			c.provider = declared[addr.ConfigOf(c.address)].provider
			all.created = append(all.created, c)
		case actions.Delete() && isUndeclared:
			all.destroyed = append(all.destroyed, c.before(planned.Change))
		case actions.Delete():
			all.unkeyed = append(all.unkeyed, c.before(planned.Change))
		default:
			c.after = planned.Change.After
			all.kept = append(all.kept, c)
		}
	}
	return all
}

func (c change) before(planned engine.Change) change {
	c.values = jsondoc.FromValid(planned.Before)
	// Some providers put a placeholder where the id would be a secret.
	if id := c.values.Get("id").Str(); id != "none" && !jsondoc.FromValid(planned.WasSensitive).Get("id").IsTrue() {
		c.id = id
	}
	return c
}

// declaration is a resource block in a plan's configuration.
type declaration struct {
	exists    bool
	provider  string
	arguments map[string]json.RawMessage
}

// declarations are by address without keys.
func (p Plan) declarations() map[string]declaration {
	all := map[string]declaration{}
	var read func(prefix string, module engine.DeclaredModule)
	read = func(prefix string, module engine.DeclaredModule) {
		for _, r := range module.Resources {
			if r.IsManaged() {
				provider := providerInPlan(p.Configuration.Providers[r.Provider])
				all[prefix+r.Address] = declaration{exists: true, provider: provider, arguments: r.Arguments}
			}
		}
		for name, call := range module.Calls {
			read(prefix+grammar.Module+"."+name+".", call.Module)
		}
	}
	read("", p.Configuration.Root)
	return all
}

// A provider's configuration is named as in module.legacy.provider.eu. "" is one that is not known.

func providerName(module, alias string) string { return strings.Trim(module+".provider."+alias, ".") }

func providerInPlan(config engine.ProviderConfiguration) string {
	if config.Arguments == nil {
		return providerName("", config.Alias) // a module that configures nothing uses its caller's
	}
	return providerName(config.Module, config.Alias)
}

var providerAddress = regexp.MustCompile(`^(?:(.*)\.)?provider\["[^"]*"\](?:\.([^\[]+))?`)

func providerInState(address string) string {
	parts := providerAddress.FindStringSubmatch(address)
	if parts == nil {
		return ""
	}
	return providerName(parts[1], parts[2])
}

// providerAsWritten is for a resource or a module call in a document.
func providerAsWritten(body *jsondoc.Node) string {
	_, alias, _ := strings.Cut(body.Get(grammar.Provider).Str(), ".")
	aliases := []string{alias}
	for _, passed := range body.Get("providers").Members() {
		if strings.Contains(passed.Str(), ".") {
			aliases = append(aliases, passed.Str())
		}
	}
	return providerName("", strings.Join(sorted.Set(aliases), " "))
}

func providersDiffer(a, b string) bool { return a != b && a != "" && b != "" }

func instancesOf(snapshot state.Snapshot) (all []change) {
	for _, held := range snapshot.Instances() {
		c := newChange(held.Module, engine.Resource{Type: held.Type, Name: held.Name})
		c.instance = instance{address: c.resource + held.Key, values: held.Attributes, provider: providerInState(held.Provider)}
		all = append(all, c)
	}
	return all
}
