package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

// Module returns the file of a module's class.
func (l Library) Module(m cdktf.Module, config *summary.Module) []byte {
	var class moduleClass
	inputs, outputs := cdktf.ModuleMembers(config)
	mayBeLeftOut := " = {}"
	for _, input := range inputs {
		class.input(input)
		if input.Required {
			mayBeLeftOut = ""
		}
	}
	for _, output := range outputs {
		fmt.Fprintf(&class.accessors, "%s  get %s(): string { return this.getString(%s); }\n",
			comment("  ", output.Description, false), property(output.Accessor), quoted(output.Key))
	}
	location := "source: " + quoted(m.Source)
	if m.Constraint != "" {
		location += ", version: " + quoted(m.Constraint)
	}
	name := m.Class()
	declaration := "export class " + name
	export := ""
	if slices.Contains(globals, name) {
		declaration = "class $" + name
		export = fmt.Sprintf("export { $%s as %[1]s };\n", name)
	}
	return fmt.Appendf(nil, moduleTemplate, Header, quoted(l.Package), name, &class.arguments, mayBeLeftOut, location,
		&class.assignments, &class.accessors, declaration, export)
}

// moduleClass is the parts of a module's file.
type moduleClass struct {
	arguments, assignments, accessors strings.Builder
}

func (c *moduleClass) input(m cdktf.ModuleMember) {
	typed := collectionType(m.Value)
	mark, held := "?", " | undefined"
	if m.Required {
		mark, held = "", ""
	}
	accepted := typed
	given := "config[" + quoted(m.Name) + "]"
	if m.Inherited {
		// A config that leaves it out still has the method.
		accepted += " | Function"
		given = fmt.Sprintf(`typeof %s === "function" ? undefined : %[1]s`, given)
	}
	fmt.Fprintf(&c.arguments, "%s  readonly %s%s: %s;\n", comment("  ", m.Description, m.Deprecated), property(m.Name), mark, accepted)
	fmt.Fprintf(&c.assignments, "    this.$inputs[%s] = %s;\n", quoted(m.Key), given)
	fmt.Fprintf(&c.accessors, "  get %s(): %s { return this.$inputs[%s]; }\n  set %[1]s(value: %[2]s) { this.$inputs[%[3]s] = value; }\n",
		property(m.Accessor), typed+held, quoted(m.Key))
}

// noHCL is in runtime.ts too.
const noHCL = `"tfsynth's bindings write JSON only: test with Testing.synth, and get HCL from 'tfsynth export'"`

const moduleTemplate = `%[1]simport * as cdktf from %[2]s;
import type * as constructs from "constructs";
export interface %[3]sConfig extends cdktf.TerraformModuleUserConfig {
%[4]s}
%[9]s extends cdktf.TerraformModule {
  private readonly $inputs: { [name: string]: any } = {};
  constructor(scope: constructs.Construct, id: string, config: %[3]sConfig%[5]s) {
    super(scope, id, { ...config, %[6]s });
%[7]s  }
%[8]s  protected override synthesizeAttributes(): { [name: string]: any } { return this.$inputs; }
  protected override synthesizeHclAttributes(): { [name: string]: any } { throw new Error(` + noHCL + `); }
}
%[10]s`
