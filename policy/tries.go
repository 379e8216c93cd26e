package policy

import "math"

// Tries counts, roughly and in fixed memory, how often each finite action was lately
// taken after each observation. Its fields are exported only to be saved.
type Tries struct {
	Counts []uint8
	Added  int
}

const triesBits = 18

// NewTries returns empty counts.
func NewTries(actions int) *Tries { return &Tries{Counts: make([]uint8, 1<<triesBits+actions)} }

// Of views the counts of an observation, indexed by action.
func (t *Tries) Of(observation []float32) []uint8 {
	var hash uint64
	for _, value := range observation {
		// Adding zero turns −0 into 0.
		hash = (hash ^ hash>>32 ^ uint64(math.Float32bits(value+0)) + 1) * 0x9e3779b97f4a7c15
	}
	return t.Counts[(hash^hash>>32)*0x9e3779b97f4a7c15>>(64-triesBits):]
}

// Add counts one try.
func (t *Tries) Add(observation []float32, action int) {
	if count := &t.Of(observation)[action]; *count < math.MaxUint8 {
		*count++
	}
	// Fading keeps the table sparse enough for few pairs to share a count.
	if t.Added++; t.Added%(1<<triesBits/8) == 0 {
		for i := range t.Counts {
			t.Counts[i] /= 2
		}
	}
}
