// Package cycle finds stacks that depend on each other.
package cycle

// Find returns a path of dependencies that ends where it starts, or nil. Stacks are tried in the order given.
func Find(stacks []string, dependencies func(string) []string) []string {
	finished := map[string]bool{}
	onPath := map[string]int{}
	var path []string
	var visit func(string) []string
	visit = func(name string) []string {
		if start, ok := onPath[name]; ok {
			return append(path[start:], name)
		}
		if finished[name] {
			return nil
		}
		onPath[name] = len(path)
		path = append(path, name)
		for _, dependency := range dependencies(name) {
			if found := visit(dependency); found != nil {
				return found
			}
		}
		delete(onPath, name)
		finished[name] = true
		path = path[:len(path)-1]
		return nil
	}
	for _, name := range stacks {
		if found := visit(name); found != nil {
			return found
		}
	}
	return nil
}
