// Package cycle finds stacks that depend on each other, and ends the work on values that do.
package cycle

// Find returns a path of dependencies that ends where it starts, or nil. Stacks are tried in the order given.
func Find(stacks []string, dependencies func(string) []string) []string {
	finished := map[string]bool{}
	onPath := map[string]int{}
	var path []string
	var search func([]string) []string
	search = func(names []string) []string {
		for _, name := range names {
			if start, ok := onPath[name]; ok {
				return append(path[start:], name)
			}
			if finished[name] {
				continue
			}
			onPath[name] = len(path)
			path = append(path, name)
			if found := search(dependencies(name)); found != nil {
				return found
			}
			delete(onPath, name)
			finished[name] = true
			path = path[:len(path)-1]
		}
		return nil
	}
	return search(stacks)
}

// Once returns the result for a key, which it has work find unless that is known already.
// If work leads back to the key, the answer there is meanwhile, which ends the cycle.
func Once[K comparable, V any](known map[K]V, key K, meanwhile V, work func() V) V {
	result, asked := known[key]
	if !asked {
		known[key] = meanwhile
		result = work()
		known[key] = result
	}
	return result
}
