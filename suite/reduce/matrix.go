package reduce

import (
	"encoding/binary"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/suite/labels"
)

// vectorIndex numbers the distinct label vectors, of which there are far fewer than steps.
type vectorIndex struct {
	vectors []labels.Vector
	// steps holds the numbers of each sequence's vectors.
	steps [][]int32
}

func indexVectors(sequences [][]labels.Vector) *vectorIndex {
	index, known, key := &vectorIndex{steps: make([][]int32, len(sequences))}, map[string]int32{}, []byte{}
	for i, sequence := range sequences {
		for _, vector := range sequence {
			key = key[:0]
			for _, word := range vector {
				key = binary.LittleEndian.AppendUint64(key, word)
			}
			number, ok := known[string(key)]
			if !ok {
				number = int32(len(index.vectors))
				known[string(key)], index.vectors = number, append(index.vectors, vector)
			}
			index.steps[i] = append(index.steps[i], number)
		}
	}
	return index
}

// costs holds in row b, column a how badly sequence a represents b.
type costs [][]float32

func newSquare(n int) [][]float32 {
	return slices.Collect(slices.Chunk(make([]float32, n*n), n))
}

// dissimilarities is [labels.Dissimilarity] for every pair.
func (x *vectorIndex) dissimilarities() costs {
	d, nearest := newSquare(len(x.steps)), make([]int32, len(x.vectors))
	var own []labels.Vector
	for a, steps := range x.steps {
		own = own[:0]
		for _, number := range slices.Compact(slices.Sorted(slices.Values(steps))) {
			own = append(own, x.vectors[number])
		}
		for number, vector := range x.vectors {
			nearest[number] = int32(labels.Nearest(own, vector))
		}
		for b, steps := range x.steps {
			sum := int32(0)
			for _, number := range steps {
				sum += nearest[number]
			}
			d[b][a] = float32(sum)
		}
	}
	return d
}

// median counts values, which are whole and few, to spare a sorted copy.
func (d costs) median() float64 {
	var counts []int
	for _, row := range d {
		counts = append(counts, make([]int, max(0, int(slices.Max(row))+1-len(counts)))...)
		for _, cost := range row {
			counts[int(cost)]++
		}
	}
	at := func(rank int) (value int) {
		for ; rank >= counts[value]; value++ {
			rank -= counts[value]
		}
		return value
	}
	cells := len(d) * len(d)
	return float64(at((cells-1)/2)+at(cells/2)) / 2
}

// fit takes representatives in the order in which they lower the total cost most, for a case or
// for a step. If they leave some of a budget, other sequences follow by the same rule.
func (d costs) fit(representatives, lengths []int, budget Budget) (picks []Pick) {
	least, gain := make([]float32, len(d)), make([]float64, len(d))
	for b, row := range d {
		least[b] = slices.Max(row)
		for a, cost := range row {
			gain[a] += float64(least[b] - cost)
		}
	}
	groups, taken, steps := [][]int{representatives}, make([]bool, len(d)), 0
	if budget != (Budget{}) {
		groups = append(groups, numeric.UpTo(len(d)))
	}
	for _, group := range groups {
		for {
			room, places := budget.left(len(picks), steps)
			best, most := -1, -1.0
			for _, a := range group {
				rate := gain[a]
				if budget.Steps > 0 {
					rate /= float64(lengths[a])
				}
				if !taken[a] && places > 0 && lengths[a] <= room && rate > most {
					best, most = a, rate
				}
			}
			if best < 0 {
				break
			}
			picks, taken[best], steps = append(picks, Pick{Sequence: best, Steps: lengths[best]}), true, steps+lengths[best]
			for b, row := range d {
				if now := row[best]; now < least[b] {
					for a, cost := range row {
						if cost < least[b] {
							gain[a] -= float64(least[b] - max(cost, now))
						}
					}
					least[b] = now
				}
			}
		}
	}
	return picks
}
