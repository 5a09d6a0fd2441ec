package config

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Settings returns the body of a skimmed block as Terraform JSON, with its constants worked out and the line of each argument.
func (b *Block) Settings() *jsondoc.Node {
	settings := jsondoc.NewObject()
	set := func(name string, value *Written, line int) {
		setting := value.setting()
		setting.Line = int32(line)
		settings.Set(name, setting)
	}
	if b.Written.JSON() != nil {
		for name, value := range b.Written.Members() {
			set(name, value, value.Position().Line)
		}
		settings.Delete(grammar.Comment)
		return settings
	}
	for _, a := range b.Arguments {
		set(a.Name, a.Written, a.Line)
	}
	for _, nested := range b.Blocks {
		settings.Set(nested.Type, nested.Settings())
	}
	return settings
}

func (w *Written) setting() *jsondoc.Node {
	if value := w.Constant(); value != nil {
		return value
	}
	template := jsondoc.NewString("${" + w.Source() + "}")
	// One member that refers to something leaves the others known.
	object := jsondoc.NewObject()
	for key, member := range w.Members() {
		if key == "" {
			return template
		}
		object.Set(key, member.setting())
	}
	if len(object.Fields) == 0 {
		return template
	}
	return object
}

// Document is what a module sets and reads as Terraform JSON, which is what a schema checks. It shares what was JSON already.
type Document struct {
	*jsondoc.Node
	positions map[*jsondoc.Node]Position
}

// DocumentOf takes skimmed blocks that have been merged. Of two with one address, it keeps the first.
func DocumentOf(blocks []*Block) Document {
	d := Document{Node: jsondoc.NewObject(), positions: map[*jsondoc.Node]Position{}}
	seen := map[string]bool{}
	for _, b := range Apart(blocks...) {
		address := b.Address()
		mayRepeat := len(b.Labels) == 0 || b.Type == grammar.Provider
		switch {
		case b.Type == grammar.Terraform || seen[address] && !mayRepeat:
		case b.Type == grammar.Locals:
			d.addArgument(d.Ensure(grammar.Locals), b.Type, b.Arguments[0])
		default:
			d.addBlock(d.Node, b, mayRepeat)
		}
		seen[address] = true
	}
	return d
}

func (d Document) addBlock(body *jsondoc.Node, b *Block, mayRepeat bool) {
	keys := append([]string{b.Type}, b.Labels...)
	parent := body.Ensure(keys[:len(keys)-1]...)
	last := keys[len(keys)-1]
	own := d.body(b)
	if !mayRepeat || parent.Get(last) == nil && b.Written.JSON() != nil {
		parent.Add(last, own)
		return
	}
	all := jsondoc.NewArray(append(parent.Get(last).List(), own)...)
	d.positions[all] = b.LastSetAt()
	parent.Set(last, all)
}

func (d Document) body(b *Block) *jsondoc.Node {
	body := b.Written.JSON()
	if body == nil {
		body = jsondoc.NewObject()
		for _, a := range b.Arguments {
			d.addArgument(body, b.Type, a)
		}
		for _, nested := range b.Blocks {
			d.addBlock(body, nested, b.Type != grammar.Check || nested.Type != grammar.Data)
		}
	}
	d.positions[body] = b.LastSetAt()
	return body
}

func (d Document) addArgument(body *jsondoc.Node, blockType string, a Argument) {
	if value := a.inJSON(blockType); value != nil {
		d.positions[value] = a.Position
		body.Add(a.Name, value)
	}
}

// inJSON returns nil for an argument that is left out.
func (a Argument) inJSON(blockType string) *jsondoc.Node {
	switch {
	case a.Written.json != nil:
		return a.Written.json.Clone()
	case blockType == grammar.Lifecycle && a.Name == "ignore_changes":
		return nil
	case blockType == grammar.Variable && a.Name == "default":
		return a.Written.Constant()
	case blockType == grammar.Dynamic && a.Name == grammar.Iterator,
		(a.Name == "type" || a.Name == grammar.Provider) && skimmer.top.Blocks[blockType].TextOf(a.Name) == grammar.Bare:
		return jsondoc.NewString(a.Written.Source())
	}
	return jsondoc.NewString("${" + a.Written.Source() + "\n}") // the line break ends a heredoc
}

// PositionOf returns where the most of some keys lead. Among blocks of one type it takes the last that has the next key.
func (d Document) PositionOf(keys []string) (at Position) {
	n := d.Node
	for _, key := range keys {
		next := n.Follow([]string{key})
		if next == nil {
			for _, item := range slices.Backward(n.List()) {
				if position, isBlock := d.positions[item]; isBlock && item.Get(key) != nil {
					return position
				}
			}
			break
		}
		n = next
		if position, isKnown := d.positions[n]; isKnown {
			at = position
		} else if n.Line > 0 {
			at.Line = int(n.Line)
		}
	}
	return at
}
