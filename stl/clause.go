package stl

// These bound the work per sample. A clause that has to keep at least eager samples is judged
// again only once the new ones are more than one in patience of those.
const eager, patience = 64, 16

// clause is an outermost temporal operator. It is judged at the first sample alone, so it
// folds settled samples into a few numbers and forgets them.
type clause struct {
	*term
	left, right *series
	// all has every series after its operands.
	all   []*series
	times []float64
	progress
}

// progress is stored in snapshots.
type progress struct {
	Fold fold
	// Bound is the robustness as last judged.
	Bound float64
	// Wait counts the samples to let pass before judging again.
	Wait int64
	Done bool
}

// fold sums up samples. Always and eventually are release and until with nothing on the left.
type fold struct {
	// Best is the robustness if the window had no more samples, and Left that of the left side so far.
	Best, Left float64
	// Entered means that the window has a sample.
	Entered bool
}

func newClause(t *term) *clause {
	if !t.operator.isTemporal() {
		t = &term{operator: always, right: t}
	}
	c := &clause{term: t}
	c.left, c.right = c.newSeries(t.left), c.newSeries(t.right)
	return c
}

func (c *clause) newSeries(t *term) *series {
	if t == nil {
		return nil
	}
	s := &series{term: t}
	if !t.operator.isComparison() {
		s.left, s.right = c.newSeries(t.left), c.newSeries(t.right)
	}
	c.all = append(c.all, s)
	return s
}

func (c *clause) seeks() bool { return c.operator == eventually || c.operator == until }

func (c *clause) reset() {
	c.times, c.progress = c.times[:0], progress{Fold: fold{Best: infinity, Left: -infinity}, Bound: infinity}
	if c.seeks() {
		c.Fold = fold{Best: -infinity, Left: infinity}
	}
	for _, s := range c.all {
		s.values, s.settled = s.values[:0], 0
	}
}

func (c *clause) add(times []float64, samples *batch) {
	if c.Done {
		return
	}
	old := len(c.times)
	c.times, c.Wait = append(c.times, times...), c.Wait-int64(len(times))
	for _, s := range c.all {
		if s.operator.isComparison() {
			s.values = resized(s.values, len(c.times))
			samples.compare(s.term, s.values[old:])
		}
	}
}

// judge brings the bound up to date, if that is due. Last is the newest sample's time.
// Nested operators see the trace's end only if it is final.
func (c *clause) judge(last float64, ended, final bool) {
	if c.Done || c.Wait >= 0 && !ended {
		return
	}
	for _, s := range c.all {
		s.update(c.times, final)
	}
	settled := c.right.settled
	if c.left != nil {
		settled = min(settled, c.left.settled)
	}
	c.Fold = c.absorb(c.Fold, 0, settled)
	all := c.absorb(c.Fold, settled, len(c.times))
	filled := last >= c.to || ended && c.to == infinity
	if c.Bound = all.Best; c.seeks() && (!filled || !all.Entered) {
		c.Bound = max(all.Best, all.Left)
	}
	if c.Done = ended || filled && (settled == len(c.times) || c.times[settled] > c.to); c.Done {
		settled = len(c.times)
	}
	c.forget(settled)
	if c.Wait = 0; len(c.times) >= eager {
		c.Wait = int64(len(c.times) / patience)
	}
}

func (c *clause) absorb(f fold, first, end int) fold {
	seeks, right := c.seeks(), c.right.values
	for i := first; i < end && c.times[i] <= c.to; i++ {
		if c.times[i] >= c.from {
			// Most samples change nothing, and a comparison is cheaper than min or max.
			if f.Entered = true; seeks && right[i] > f.Best {
				f.Best = max(f.Best, min(right[i], f.Left))
			} else if !seeks && right[i] < f.Best {
				f.Best = min(f.Best, max(right[i], f.Left))
			}
		}
		switch c.operator {
		case until:
			f.Left = min(f.Left, c.left.values[i])
		case release:
			f.Left = max(f.Left, c.left.values[i])
		}
	}
	return f
}

func (c *clause) forget(count int) {
	if count == 0 {
		return
	}
	c.times = append(c.times[:0], c.times[count:]...)
	for _, s := range c.all {
		s.values, s.settled = append(s.values[:0], s.values[count:]...), max(s.settled-count, 0)
	}
}
