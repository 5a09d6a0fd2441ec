package tf

// Action is an action block, for [New], [ForEach] and [Count]. Args are those of its config block. Only Terraform has actions.
type Action struct {
	Type string
	Args Body
}

func (Action) handle() (e Element) { return }

func (a Action) element(any) *element {
	if len(a.Args) == 0 {
		return untyped(kindAction, a.Type, nil)
	}
	return untyped(kindAction, a.Type, Body{"config": a.Args})
}

// Trigger says when a resource runs some actions.
type Trigger struct {
	// Events are Terraform's, such as "after_create".
	Events []string
	// Condition may be unset.
	Condition Bool
	Actions   []Reference
}

// ActionTrigger adds a trigger to a resource's lifecycle.
func ActionTrigger(t Trigger) Option {
	keys := []string{"events", "condition", "actions"}
	trigger := object(keys, list(encodeAll(t.Events)...), t.Condition.e, list(encodeAll(t.Actions)...))
	return appending("ActionTrigger", "lifecycle.action_trigger", []*expr{trigger}, kindResource)
}
