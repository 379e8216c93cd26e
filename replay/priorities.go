package replay

import (
	"encoding/gob"
	"math"
	"math/bits"
	"math/rand/v2"
)

// Priorities draws a [Buffer]'s rows by how surprising they last were: prioritised
// experience replay (Schaul et al., 2016), in its proportional form.
type Priorities struct {
	exponent, correction float64
	// tree is a binary heap of sums whose second half holds the priorities.
	tree    []float64
	highest float64
}

// NewPriorities draws a row in proportion to its error raised to exponent (α), and
// undoes the share correction (β) of the bias which that brings.
func NewPriorities(capacity int, exponent, correction float64) *Priorities {
	leaves := 1 << bits.Len(uint(capacity-1))
	return &Priorities{exponent: exponent, correction: correction, tree: make([]float64, 2*leaves), highest: 1}
}

func (p *Priorities) leaves() int { return len(p.tree) / 2 }

// Add gives a new row the highest priority yet, so that it is soon drawn.
func (p *Priorities) Add(index int) { p.set(index, p.highest) }

// Update sets a row's priority from its latest error.
func (p *Priorities) Update(index int, err float32) {
	// The floor keeps every row in play.
	const floor = 1e-4
	priority := math.Pow(math.Abs(float64(err))+floor, p.exponent)
	p.highest = max(p.highest, priority)
	p.set(index, priority)
}

func (p *Priorities) set(index int, priority float64) {
	node := p.leaves() + index
	p.tree[node] = priority
	for node /= 2; node > 0; node /= 2 {
		p.tree[node] = p.tree[2*node] + p.tree[2*node+1]
	}
}

// Sample fills indices, one from each equal share of the total priority, and their
// importance weights, the largest of which is 1.
func (p *Priorities) Sample(indices []int, weights []float32, random *rand.Rand) {
	share, lowest := p.tree[1]/float64(len(indices)), math.Inf(1)
	for i := range indices {
		remaining, node := (float64(i)+random.Float64())*share, 1
		for node < p.leaves() {
			// Rounding must not lead to the empty rows on the right.
			if node *= 2; remaining >= p.tree[node] && p.tree[node+1] > 0 {
				remaining -= p.tree[node]
				node++
			}
		}
		indices[i], lowest = node-p.leaves(), min(lowest, p.tree[node])
	}
	for i, index := range indices {
		weights[i] = float32(math.Pow(lowest/p.tree[p.leaves()+index], p.correction))
	}
}

// Save writes the priorities.
func (p *Priorities) Save(encoder *gob.Encoder) error {
	if err := encoder.Encode(p.highest); err != nil {
		return err
	}
	return saveChunks(encoder, p.tree)
}

// Load reads what priorities of the same capacity saved.
func (p *Priorities) Load(decoder *gob.Decoder) error {
	if err := decoder.Decode(&p.highest); err != nil {
		return err
	}
	return loadChunks(decoder, p.tree)
}
