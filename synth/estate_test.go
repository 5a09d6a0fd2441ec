package synth_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// estate is a random graph of stacks. Each has some resources, and outputs of every kind that are made of those and of earlier stacks'.
type estate struct {
	*rand.Rand
	stacks []*randomStack
}

type randomStack struct {
	resources map[string]any
	// texts are the outputs t0, t1 and so on. Object is partly unknown whenever its resource is replaced.
	texts  []string
	object map[string]any
	secret string
	reads  map[int]bool
}

const resourceSlots = 3

func newEstate(seed uint64) *estate {
	e := &estate{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i := range 3 + e.IntN(3) {
		e.stacks = append(e.stacks, &randomStack{resources: map[string]any{}, reads: map[int]bool{}, secret: e.word()})
		e.replaceSource(i)
		e.addOutput(i)
		e.changeObject(i)
		for range resourceSlots {
			e.changeResource(i)
		}
	}
	return e
}

func (e *estate) edit() {
	edits := []func(int){e.replaceSource, e.addOutput, e.changeOutput, e.changeObject, e.changeResource, e.dropResource, e.changeSecret}
	for range 2 + e.IntN(3) {
		edits[e.IntN(len(edits))](min(e.IntN(len(e.stacks)), e.IntN(len(e.stacks))))
	}
}

func (e *estate) word() string { return fmt.Sprint("w", e.IntN(1000)) }

// read returns the outputs of an earlier stack, mostly of the one just before.
func (e *estate) read(i int) (outputs string, from *randomStack) {
	producer := max(e.IntN(i), e.IntN(i))
	e.stacks[i].reads[producer] = true
	return fmt.Sprintf("data.terraform_remote_state.s%d.outputs", producer), e.stacks[producer]
}

// text returns a string that is known, unknown or read.
func (e *estate) text(i int) string {
	if i == 0 || e.IntN(4) == 0 {
		return []string{e.word(), "${terraform_data.source.id}"}[e.IntN(2)]
	}
	outputs, from := e.read(i)
	forms := []string{
		"${%s.object.id}", "${%s.object.name}-x", `${join(",", [for key, item in %s.object.set : key])}`, "${%s.object.list[1]}",
		"${jsonencode(%s.object.map)}", fmt.Sprintf("${%%s.t%d}", len(from.texts)-1), fmt.Sprintf("${%%s.t%d}", e.IntN(len(from.texts))),
	}
	return fmt.Sprintf(forms[e.IntN(len(forms))], outputs)
}

func (e *estate) replaceSource(i int) {
	e.stacks[i].resources["source"] = map[string]any{"triggers_replace": e.word()}
}

// addOutput has the next stack read it at once.
func (e *estate) addOutput(i int) {
	e.stacks[i].texts = append(e.stacks[i].texts, e.text(i))
	if i+1 < len(e.stacks) {
		e.changeResource(i + 1)
	}
}

func (e *estate) changeOutput(i int) { e.stacks[i].texts[e.IntN(len(e.stacks[i].texts))] = e.text(i) }

func (e *estate) changeSecret(i int) { e.stacks[i].secret = e.word() }

func (e *estate) changeObject(i int) {
	e.stacks[i].object = map[string]any{
		"id":    "${terraform_data.source.id}",
		"name":  e.text(i),
		"set":   fmt.Sprintf("${toset([%q, %q, \"kept\"])}", e.word(), e.word()),
		"list":  `${tolist([terraform_data.source.id, "second"])}`,
		"mixed": `${toset([terraform_data.source.id, "m"])}`,
		"map":   `${tomap({a = 1, b = 2.5})}`,
	}
}

func (e *estate) slot() string { return fmt.Sprint("r", e.IntN(resourceSlots)) }

func (e *estate) dropResource(i int) { delete(e.stacks[i].resources, e.slot()) }

func (e *estate) changeResource(i int) {
	argument := []string{"input", "triggers_replace"}[e.IntN(2)]
	body := map[string]any{argument: map[string]any{"a": e.text(i), "b": e.text(i)}}
	if i > 0 && e.IntN(2) == 0 {
		outputs, _ := e.read(i)
		switch part := []string{"object", "object.map", "object.mixed", "secret", ""}[e.IntN(5)]; part {
		case "":
			body["for_each"] = "${" + outputs + ".object.set}"
		default:
			body[argument] = "${" + outputs + "." + part + "}"
		}
	}
	e.stacks[i].resources[e.slot()] = body
}

func (e *estate) write(s *testenv.Sandbox) {
	files := map[string]string{}
	for i, stack := range e.stacks {
		outputs := map[string]any{
			"object": map[string]any{"value": stack.object},
			"secret": map[string]any{"value": "secret-" + stack.secret, "sensitive": true},
		}
		for n, text := range stack.texts {
			outputs[fmt.Sprint("t", n)] = map[string]any{"value": text}
		}
		doc := map[string]any{"resource": map[string]any{"terraform_data": stack.resources}, "output": outputs}
		reads := map[string]any{}
		for producer := range stack.reads {
			path := fmt.Sprintf("../../../terraform.s%d.tfstate", producer)
			reads[fmt.Sprint("s", producer)] = map[string]any{"backend": "local", "config": map[string]any{"path": path}}
			doc["data"] = map[string]any{"terraform_remote_state": reads}
		}
		name := fmt.Sprint("s", i)
		files[name] = name + ".tf.json"
		s.Write(files[name], encode(doc))
	}
	s.Write("cdktf.json", encode(map[string]any{"stacks": files}))
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
