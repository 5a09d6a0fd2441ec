package refactor

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// change is an instance of a resource in a plan or a state.
type change struct {
	instance
	// resource is its address without its own key, and module that of the instance of a module that it is in, or "".
	resource, module string
	// planned is its change in a plan, and after its values once that is made.
	planned, after gjson.Result
}

func newChange(address, module, kind, name string) change {
	return change{instance: instance{address: address}, resource: strings.TrimPrefix(module+"."+kind+"."+name, "."), module: module}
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
	gjson.GetBytes(p.JSON, "resource_changes").ForEach(func(_, planned gjson.Result) bool {
		fields := planned.Map()
		if fields["mode"].Str != "managed" || fields["deposed"].Exists() {
			return true
		}
		c := newChange(fields["address"].Str, fields["module_address"].Str, fields["type"].Str, fields["name"].Str)
		c.provider = cmp.Or(providers[c.resource], providers[resourceOf(fields["previous_address"].Str)])
		c.planned = fields["change"]
		reason := strings.TrimPrefix(fields["action_reason"].Str, "delete_because_")
		isUndeclared := reason == "" || reason == "no_resource_config" || reason == "no_move_target" ||
			reason == "no_module" && (!isCalled(addr.TopOf(c.address)) || len(declared) > 0 && !declared[addr.ConfigOf(c.address)].exists)
		switch actions := c.planned.Get("actions").Raw; {
		case actions == `["create"]`:
			c.values = valueIn(c.planned, "after")
			c.unknown = valueIn(c.planned, "after_unknown")
			c.provider = declared[addr.ConfigOf(c.address)].provider
			all.created = append(all.created, c)
		case actions == `["delete"]` && isUndeclared:
			all.destroyed = append(all.destroyed, c.asItWas())
		case actions == `["delete"]`:
			all.unkeyed = append(all.unkeyed, c.asItWas())
		default:
			c.after = c.planned.Get("after")
			all.kept = append(all.kept, c)
		}
		return true
	})
	return all
}

func valueIn(planned gjson.Result, key string) *jsondoc.Node {
	return jsondoc.FromValid([]byte(planned.Get(key).Raw))
}

func (c change) asItWas() change {
	c.values = valueIn(c.planned, "before")
	// Some providers put a placeholder where the id would be a secret.
	if id := c.values.Get("id").Str(); id != "none" && !c.planned.Get("before_sensitive.id").Bool() {
		c.id = id
	}
	return c
}

// eachPrior visits what the state holds once the moves on record are made, with the instance of a module that it is in.
func (p Plan) eachPrior(visit func(module string, resource gjson.Result)) {
	var read func(module gjson.Result)
	read = func(module gjson.Result) {
		address := module.Get("address").Str
		for _, resource := range module.Get("resources").Array() {
			visit(address, resource)
		}
		for _, child := range module.Get("child_modules").Array() {
			read(child)
		}
	}
	read(gjson.GetBytes(p.JSON, "prior_state.values.root_module"))
}

func (p Plan) prior() (all []change) {
	p.eachPrior(func(module string, resource gjson.Result) {
		if resource.Get("mode").Str == "managed" {
			c := newChange(resource.Get("address").Str, module, resource.Get("type").Str, resource.Get("name").Str)
			c.after = resource.Get("values")
			all = append(all, c)
		}
	})
	return all
}

// declaration is a resource block in a plan's configuration.
type declaration struct {
	exists    bool
	provider  string
	arguments gjson.Result
}

// declarations are by address without keys. A plan has them all, whatever it was narrowed to.
func (p Plan) declarations() map[string]declaration {
	configuration := gjson.GetBytes(p.JSON, "configuration")
	providers := configuration.Get("provider_config").Map()
	all := map[string]declaration{}
	var read func(prefix string, module gjson.Result)
	read = func(prefix string, module gjson.Result) {
		for _, resource := range module.Get("resources").Array() {
			if resource.Get("mode").Str == "managed" {
				all[prefix+resource.Get("address").Str] = declaration{
					exists:    true,
					provider:  providerInPlan(providers[resource.Get("provider_config_key").Str]),
					arguments: resource.Get("expressions"),
				}
			}
		}
		for name, call := range module.Get("module_calls").Map() {
			read(prefix+grammar.Module+"."+name+".", call.Get("module"))
		}
	}
	read("", configuration.Get("root_module"))
	return all
}

// A provider's configuration is named as in module.legacy.provider.eu. "" is one that is not known.

func providerName(module, alias string) string { return strings.Trim(module+".provider."+alias, ".") }

func providerInPlan(config gjson.Result) string {
	if !config.Get("expressions").Exists() {
		return providerName("", config.Get("alias").Str) // a module that configures nothing uses its caller's
	}
	return providerName(config.Get("module_address").Str, config.Get("alias").Str)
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
	return providerName("", strings.Join(sortedSet(aliases), " "))
}

func providersDiffer(a, b string) bool { return a != b && a != "" && b != "" }

func instancesOf(snapshot state.Snapshot) (all []change) {
	for _, resource := range jsondoc.FromValid(snapshot.Data).Get("resources").List() {
		for _, held := range resource.Get("instances").List() {
			c := newChange("", resource.Get("module").Str(), resource.Get("type").Str(), resource.Get("name").Str())
			c.address = c.resource
			if key := held.Get("index_key"); key != nil {
				c.address += "[" + string(key.Compact()) + "]"
			}
			c.values = held.Get("attributes")
			c.provider = providerInState(cmp.Or(resource.Get("provider").Str(), held.Get("provider").Str()))
			if resource.Get("mode").Str() == "managed" {
				all = append(all, c)
			}
		}
	}
	return all
}
