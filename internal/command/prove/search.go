package prove

import "slices"

// position says how many steps each subject has taken towards its newest release.
type position []int

// with returns the position in which one subject is at another step.
func (p position) with(subject, step int) position {
	moved := slices.Clone(p)
	moved[subject] = step
	return moved
}

// search finds how far the subjects can go. It takes it that none passes again after a step that fails.
type search struct {
	top, at position
	// passes is asked about some positions twice.
	passes func(position) (bool, error)
}

// highest returns a position that passes, and from which no subject can take one more step.
// With n steps, one subject that fails costs at most 1 + log2(n) questions, rounded up.
func highest(top position, passes func(position) (bool, error)) (position, error) {
	s := &search{top: top, at: make(position, len(top)), passes: passes}
	var all []int
	for subject := range top {
		all = append(all, subject)
	}
	if err := s.raise(all); err != nil {
		return nil, err
	}
	for {
		if hasRisen, err := s.retry(); err != nil || !hasRisen {
			return s.at, err
		}
	}
}

// try moves to a position if that passes.
func (s *search) try(next position) (bool, error) {
	passes, err := s.passes(next)
	if passes && err == nil {
		s.at = next
	}
	return passes, err
}

// raise takes a group all the way if it can, and else each half of it.
func (s *search) raise(group []int) error {
	next := slices.Clone(s.at)
	for _, subject := range group {
		next[subject] = s.top[subject]
	}
	if passes, err := s.try(next); passes || err != nil {
		return err
	}
	if len(group) == 1 {
		return s.bisect(group[0])
	}
	if err := s.raise(group[:len(group)/2]); err != nil {
		return err
	}
	return s.raise(group[len(group)/2:])
}

func (s *search) bisect(subject int) error {
	for failing := s.top[subject]; failing-s.at[subject] > 1; {
		middle := (s.at[subject] + failing) / 2
		passes, err := s.try(s.at.with(subject, middle))
		if err != nil {
			return err
		}
		if !passes {
			failing = middle
		}
	}
	return nil
}

// retry gives each subject that is held its next step again, which may pass now that later ones have moved.
func (s *search) retry() (hasRisen bool, _ error) {
	for subject := range s.top {
		if s.at[subject] == s.top[subject] {
			continue
		}
		passes, err := s.try(s.at.with(subject, s.at[subject]+1))
		if err != nil {
			return false, err
		}
		if passes {
			return true, s.raise([]int{subject})
		}
	}
	return false, nil
}
