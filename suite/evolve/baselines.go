package evolve

// sample keeps the best of many random suites.
func (r *search) sample() {
	var suite []*sequence
	for i := 0; i < r.suites() && r.running(); i++ {
		suite = r.fill(suite[:0], r.Size)
		r.evaluate(suite)
	}
}

// greedy fills each slot in turn with the candidate that adds most.
func (r *search) greedy(candidates []*sequence) []*sequence {
	var suite []*sequence
	for slot := 0; slot < r.Size && r.running(); slot++ {
		suite = append(suite, nil)
		best, highest := candidates[0], -1
		for i := 0; i < len(candidates) && r.running(); i++ {
			suite[slot] = candidates[i]
			if score := r.evaluate(suite); score > highest {
				best, highest = suite[slot], score
			}
		}
		suite[slot] = best
	}
	return suite
}
