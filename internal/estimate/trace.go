package estimate

import "slices"

// hit is an episode's first failure of a kind. Later steps cannot undo it, so they do not enter its weight.
type hit struct {
	kind   int
	weight float64
}

// trace is what is kept of an episode.
type trace struct {
	nominal bool
	hits    []hit
	// lost episodes have the weight of the steps until then.
	lost       bool
	lostWeight float64
	steps      int64

	// While adapting, only one way's margin and failures count. Closest is the lowest margin,
	// or -Inf after a failure, and course is what had been drawn by then.
	closest float64
	course
}

func (t *trace) failed(kind int) bool {
	return slices.ContainsFunc(t.hits, func(h hit) bool { return h.kind == kind })
}

// course sums up the disturbances of an episode so far.
type course struct {
	// logRatios has each tilt's likelihood over the nominal.
	logRatios []float64
	// whole is by stretch of the episode, and lately has a row for each of the latest steps.
	whole, lately tally
}

func (c *course) copyFrom(other *course) {
	c.logRatios = append(c.logRatios[:0], other.logRatios...)
	c.whole.copyFrom(&other.whole)
	c.lately.copyFrom(&other.lately)
}

// note takes in a step of the stretch that begins at a cell.
func (c *course) note(row int, step *tally) {
	for i, seen := range step.seen {
		c.whole.seen[row+i] += seen
		c.whole.expected[row+i] += step.expected[i]
	}
	c.lately.push(step)
}

// tally has the cells of a grid. For finite actions, seen counts them and expected sums their
// nominal chances. For real ones, seen sums the scores and expected counts them.
type tally struct{ seen, expected []float64 }

func (t *tally) reset(cells int) { t.seen, t.expected = zeros(t.seen, cells), zeros(t.expected, cells) }

func (t *tally) copyFrom(other *tally) {
	t.seen, t.expected = append(t.seen[:0], other.seen...), append(t.expected[:0], other.expected...)
}

// push drops the first row and appends one.
func (t *tally) push(step *tally) {
	copy(t.seen[copy(t.seen, t.seen[len(step.seen):]):], step.seen)
	copy(t.expected[copy(t.expected, t.expected[len(step.expected):]):], step.expected)
}

func zeros(values []float64, size int) []float64 {
	values = slices.Grow(values[:0], size)[:size]
	clear(values)
	return values
}
