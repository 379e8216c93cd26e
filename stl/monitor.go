package stl

import (
	"fmt"
	"slices"
)

// Monitor judges one trace at a time while it grows, in time linear in its length. It keeps
// only the samples that open windows need, and allocates only until it has room for those.
type Monitor struct {
	root    *term
	clauses []*clause
	batch   batch
	times   []float64
	clock   clock
	// newest has the newest sample's values, by which a repeat is known.
	newest []float64
}

// clock is stored in snapshots.
type clock struct {
	Started bool
	// Origin and Last are the times of the first and the newest sample.
	Origin, Last float64
}

// NewMonitor returns a monitor for samples of width values, among which columns gives the
// place of each of the formula's signals.
func (f *Formula) NewMonitor(width int, columns []int) *Monitor {
	m := &Monitor{root: f.root, batch: batch{stride: 1 + width, columns: columns}, newest: make([]float64, len(columns))}
	m.split(f.root)
	m.Reset()
	return m
}

func (m *Monitor) split(t *term) {
	if t.operator == and || t.operator == or {
		m.split(t.left)
		m.split(t.right)
	} else {
		m.clauses = append(m.clauses, newClause(t))
	}
}

// Reset begins a new trace.
func (m *Monitor) Reset() {
	m.clock = clock{}
	clear(m.newest)
	for _, c := range m.clauses {
		c.reset()
	}
}

// Add takes further samples, each a time followed by its values. Times must rise, but a
// sample may be repeated. Ended says that these are the trace's last.
func (m *Monitor) Add(samples []float64, ended bool) error {
	for stride := m.batch.stride; len(samples) >= stride; {
		count := m.readTimes(samples)
		if count == 0 {
			if !m.repeats(samples) {
				return fmt.Errorf("a sample at time %v follows another at time %v; times must rise through an episode", samples[0], m.clock.Last)
			}
			samples = samples[stride:]
			continue
		}
		m.batch.samples = samples
		for _, c := range m.clauses {
			c.add(m.times, &m.batch)
		}
		newest := samples[(count-1)*stride:]
		for i, column := range m.batch.columns {
			m.newest[i] = newest[1+column]
		}
		m.clock.Last, samples = newest[0], newest[stride:]
	}
	for _, c := range m.clauses {
		c.judge(ticks(m.clock.Last-m.clock.Origin), ended, ended)
	}
	return nil
}

// Truncate ends a trace that could have gone on. An outermost unbounded operator has had all
// its time, but a nested one may have begun at the last sample, so it stays open.
func (m *Monitor) Truncate() {
	for _, c := range m.clauses {
		c.judge(ticks(m.clock.Last-m.clock.Origin), true, false)
	}
}

// readTimes takes the times for as long as they rise, and counts them.
func (m *Monitor) readTimes(samples []float64) int {
	// Arithmetic on so many samples stays in the processor's cache.
	const most = 1024
	last := ticks(m.clock.Last - m.clock.Origin)
	if !m.clock.Started {
		m.clock, last = clock{Started: true, Origin: samples[0]}, -1
	}
	times := slices.Grow(m.times[:0], most)
	for i := range min(len(samples)/m.batch.stride, most) {
		time := ticks(samples[i*m.batch.stride] - m.clock.Origin)
		if rises := time > last; !rises {
			break
		}
		times, last = append(times, time), time
	}
	m.times = times
	return len(times)
}

func (m *Monitor) repeats(sample []float64) bool {
	for i, column := range m.batch.columns {
		if m.newest[i] != sample[1+column] {
			return false
		}
	}
	return ticks(sample[0]-m.clock.Origin) == ticks(m.clock.Last-m.clock.Origin)
}

// Robustness is at least that of every trace which begins with the samples so far, and exact
// once the trace has ended. It never rises, and is infinite while nothing bounds it.
func (m *Monitor) Robustness() float64 {
	bound, _ := join(m.root, m.clauses)
	return bound
}

// join returns a term's bound and the clauses that follow its own.
func join(t *term, clauses []*clause) (float64, []*clause) {
	if t.operator != and && t.operator != or {
		return clauses[0].Bound, clauses[1:]
	}
	left, clauses := join(t.left, clauses)
	right, clauses := join(t.right, clauses)
	if t.operator == and {
		return min(left, right), clauses
	}
	return max(left, right), clauses
}
