package compress

import (
	"math"

	"github.com/gauntlet/gauntlet/distance"
)

const (
	// cachedDistances bounds the table's memory, at four bytes each.
	cachedDistances = 32 << 20
	// measuringCost is about how much dearer a distance is to measure than to look up.
	measuringCost = 8
)

// behaviour stands for the inputs that have one profile.
type behaviour struct {
	profile      distance.Profile
	first, cases int
}

// table has the distances between a suite's behaviours, which are often far fewer than its cases.
type table struct {
	measure    distance.Measure
	behaviours []behaviour
	// of gives each input's behaviour.
	of      []int
	rows    [][]float32
	scratch []float32
	cached  int
}

func newTable(inputs []input, measure distance.Measure) *table {
	t, known := &table{measure: measure}, map[string]int{}
	for i, in := range inputs {
		id := distance.Key(in.profile)
		if _, ok := known[id]; !ok {
			known[id], t.behaviours = len(t.behaviours), append(t.behaviours, behaviour{profile: in.profile, first: i})
		}
		t.of = append(t.of, known[id])
		t.behaviours[known[id]].cases++
	}
	t.rows, t.scratch = make([][]float32, len(t.behaviours)), make([]float32, len(t.behaviours))
	return t
}

// row has the distances from behaviour a. It is valid until the next call.
func (t *table) row(a int) []float32 {
	if t.rows[a] != nil {
		return t.rows[a]
	}
	row := t.scratch
	if t.cached += len(row); t.cached <= cachedDistances {
		row = make([]float32, len(row))
	}
	for b := range row {
		row[b] = float32(t.between(a, b))
	}
	if t.cached <= cachedDistances {
		t.rows[a] = row
	}
	return row
}

// between rounds as the rows do, so that no result depends on what is cached.
func (t *table) between(a, b int) float64 {
	switch {
	case t.rows[a] != nil:
		return float64(t.rows[a][b])
	case t.rows[b] != nil:
		return float64(t.rows[b][a])
	}
	return float64(float32(t.measure.Between(t.behaviours[min(a, b)].profile, t.behaviours[max(a, b)].profile)))
}

func (t *table) cachesAll() bool { return len(t.rows) <= cachedDistances/len(t.rows) }

// rowCost is the work of one row, in look-ups.
func (t *table) rowCost() int {
	if t.cachesAll() {
		return len(t.rows)
	}
	return measuringCost * len(t.rows)
}

// Score says how well some cases stand for a suite.
type Score struct {
	// Radius is the largest distance from an original to the nearest case kept, and Mean the mean.
	Radius float64 `json:"radius"`
	Mean   float64 `json:"mean_distance"`
}

// coverage has, for each behaviour, the nearest of the inputs kept and the distance to it.
type coverage struct {
	Score
	nearest []int
	gap     []float64
}

func (t *table) cover(kept []input) coverage {
	c := coverage{nearest: make([]int, len(t.behaviours)), gap: make([]float64, len(t.behaviours))}
	for b, behaviour := range t.behaviours {
		c.gap[b] = math.Inf(1)
		for k := range kept {
			if d := t.measure.Between(kept[k].profile, behaviour.profile); d < c.gap[b] {
				c.nearest[b], c.gap[b] = k, d
			}
		}
		c.Radius, c.Mean = max(c.Radius, c.gap[b]), c.Mean+c.gap[b]*float64(behaviour.cases)/float64(len(t.of))
	}
	return c
}
