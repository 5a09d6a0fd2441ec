// Package cycle finds stacks that depend on each other.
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
