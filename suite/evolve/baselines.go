package evolve

// sample keeps the best of many random suites.
func (r *search) sample() {
	var suite []*sequence
	for i := 0; i < r.suites() && r.running(); i++ {
		suite = r.fill(suite[:0], r.Size)
		r.evaluate(suite)
	}
}

// greedy fills each slot in turn with the one of so many walks that adds most.
func (r *search) greedy(walks int) []*sequence {
	var suite []*sequence
	for slot := 0; slot < r.Size && r.running(); slot++ {
		suite = append(suite, nil)
		best, highest := r.walk(0), -1
		for i := 0; i < walks && r.running(); i++ {
			suite[slot] = r.walk(i)
			if score := r.evaluate(suite); score > highest {
				best, highest = suite[slot], score
			}
		}
		suite[slot] = best
	}
	return suite
}
