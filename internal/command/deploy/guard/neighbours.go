package guard

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
)

var beforePlans = []func(Facts) error{ambiguousAddresses, unappliedProducers, remainingConsumers}

// BeforePlans returns the first refusal that concerns several stacks.
func BeforePlans(f Facts) error {
	for _, guard := range beforePlans {
		if err := guard(f); err != nil {
			return err
		}
	}
	return nil
}

// ambiguousAddresses wants a stack's name beside an address that several have, if only in their state.
func ambiguousAddresses(f Facts) error {
	if len(f.Request.Stacks) > 0 || len(f.Graph.Order) < 2 {
		return nil
	}
	var errs []error
	for _, address := range f.Request.Addresses() {
		var owners []string
		for _, s := range f.Graph.Order {
			has, err := f.has(s, address)
			if err != nil {
				return diag.Locate(s.Where(), err)
			}
			if has {
				owners = append(owners, s.Name)
			}
		}
		if len(owners) > 1 {
			errs = append(errs, diag.Errorf("", "several stacks have %s: %s", address, strings.Join(owners, ", ")).
				WithFix("name the stack that is meant, or pass '*' for all"))
		}
	}
	return errors.Join(errs...)
}

func (f Facts) has(s *target.Stack, address string) (bool, error) {
	if s.Config.Declares(addr.TopOf(address)) {
		return true, nil
	}
	if f.InitFailed[s.Name] {
		return false, nil
	}
	snapshot, err := f.StateOf(s.Name)
	return refactor.Holder(snapshot)(addr.TopOf(address)), err
}

// unappliedProducers refuses to apply on top of a stack that is not there.
func unappliedProducers(f Facts) error {
	if f.Request.Action != request.Apply || f.Request.IgnoreMissing {
		return nil
	}
	var errs []error
	for _, s := range f.Graph.Order {
		for _, e := range f.Graph.Producers(s.Name) {
			if e.IsGuess || e.Producer.Chosen {
				continue
			}
			snapshot, err := f.StateOf(e.Producer.Name)
			if err == nil && snapshot.Empty() {
				err = f.orIgnore("stack %s depends on stack %s, which is not applied yet", s, e.Producer)
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// remainingConsumers refuses to destroy a stack that another still needs.
func remainingConsumers(f Facts) error {
	if f.Request.Action != request.Destroy || f.Request.IgnoreMissing {
		return nil
	}
	var errs []error
	for _, s := range f.Stacks {
		if s.Unreadable != nil {
			const message = "stack %s cannot be read, so it may still need what would be destroyed"
			errs = append(errs, s.Unreadable, diag.Errorf("", message, s.Name).
				WithFix("mend it, or pass --ignore-missing-stack-dependencies"))
		}
	}
	for _, s := range f.Graph.Order {
		for _, e := range f.Graph.Consumers(s.Name) {
			if e.Consumer.Chosen {
				continue
			}
			message := "stack %s is still needed by stack %s"
			if e.IsGuess {
				message = "stack %s may still be needed by stack %s, which reads a state that cannot be told apart from its own"
			}
			snapshot, err := f.StateOf(e.Consumer.Name)
			if err == nil && !snapshot.Empty() {
				err = f.orIgnore(message, s, e.Consumer)
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (f Facts) orIgnore(message string, chosen, other *target.Stack) error {
	fix := fmt.Sprintf("%s both, or", f.Request.Action)
	if f.Request.IsNarrowed() {
		fix = fmt.Sprintf("to %s this part all the same,", f.Request.Action)
	}
	return diag.Errorf("", message, chosen.Name, other.Name).WithFix("%s pass --ignore-missing-stack-dependencies", fix)
}
